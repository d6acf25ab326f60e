"""Open questions, each with its answers as buttons and what each would mean."""

from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import Results
from core.present.questions import Asked, gathered
from core.wording import listed, plural
from core.workspace.board import Board
from core.workspace.defining import Audience, Reach
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets.definitions import reach_note
from pages.widgets.verdicts import QUESTION

MOST_NAMED = 2
ANSWER_WIDTH = 260


def portfolio_questions(board: Board) -> None:
    """Those that hold up the most experiments. The rest come up as these are answered."""
    audience = Audience(session.visit())
    for asked in board.questions:
        names = listed(asked.experiments, MOST_NAMED)
        which = names if len(asked.experiments) <= MOST_NAMED else plural(len(asked.experiments), "experiment")
        _card(asked, f"It concerns {which}.", audience)
    if more := board.question_count - len(board.questions):
        st.caption(f"{plural(more, 'more question')} will show here as these are answered.")


def experiment_questions(board: Board, one: Results, in_verdict: DeltaGenerator) -> None:
    """A lone question that holds up the call is in the verdict's own words already, so only its answers are added."""
    audience, questions = Audience(session.visit()), gathered(one)
    for asked in questions:
        others = board.metric(asked.metric)["experiments"] - 1
        scope = f"The answer also holds for {plural(others, 'other experiment')} with this metric." if others else ""
        if asked.blocking and len(questions) == 1:
            with in_verdict, st.container(gap="xsmall"):
                _answers(asked, width=ANSWER_WIDTH * len(asked.outcomes))
                st.caption(f"{escape_markdown(asked.question.detail)} {scope} {_where_it_goes(asked, audience)}")
        else:
            _card(asked, scope, audience)


def _card(asked: Asked, scope: str, audience: Audience) -> None:
    with st.container(border=True):
        words, answers = st.columns(2, gap="medium", vertical_alignment="center")
        with words, st.container(gap="xxsmall"):
            st.markdown(f"{QUESTION.coloured()} **{escape_markdown(asked.question.text)}**")
            st.markdown(escape_markdown(f"{asked.question.detail} {scope}"))
            st.caption(_where_it_goes(asked, audience))
        with answers:
            _answers(asked)


def _answers(asked: Asked, width: int | Literal["stretch"] = "stretch") -> None:
    question = asked.question
    with st.grid(len(question.answers), min_column_width=140, width=width):
        for answer, outcome in zip(question.answers, asked.outcomes, strict=True):
            with st.container(gap="xxsmall"):
                key = f"answer {question.cause} {answer.label} {asked.metric}"
                st.button(answer.label, key, on_click=session.define, args=[answer.changes], width="stretch", wrap=True)
                st.markdown(f":small[Then: {escape_markdown(outcome)}]", text_alignment="center")


def _where_it_goes(asked: Asked, audience: Audience) -> str:
    reach = audience.reach("metrics", asked.metric)
    note = reach_note(reach, "Your answer")
    return f"{note} You can change it on Metrics." if reach is Reach.SAVED else note
