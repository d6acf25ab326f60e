"""What the cards of saved data sets, live sources and data files have in common."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import Counts
from core.wording import plural
from pages.shell.markdown import escape_markdown
from pages.widgets.data.problems import problem_table

MOST_NOTES = 30


def card_heading(name: str, caption: str, badge: str = "") -> DeltaGenerator:
    """Returns the place for the card's buttons. `caption` and `badge` are Markdown."""
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        with st.container(gap=None, width="content"):
            st.markdown(f"**{escape_markdown(name)}** {badge}", width="content")
            st.caption(caption, width="content")
        return st.container(horizontal=True, width="content")


def experiments_in(counts: Counts) -> str:
    return plural(counts.table["experiment"].nunique(), "experiment")


def how_it_was_read(counts: Counts, key: str) -> None:
    """The reader's notes and problems, folded away unless something was left out."""
    problems = counts.problems
    if not counts.notes and problems.empty:
        return
    panel = st.expander(
        f"How it was read: {plural(len(problems), 'problem')}" if len(problems) else "How it was read",
        expanded=bool(problems["left_out"].any()),
        icon=":material/warning:" if len(problems) else None,
        type="compact",
        key=f"read:{key}",
        on_change="rerun",
    )
    if panel.open:
        with panel:
            st.markdown("\n".join(f"- {escape_markdown(note)}" for note in counts.notes[:MOST_NOTES]))
            if len(problems):
                problem_table(problems)
