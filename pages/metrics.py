"""Metrics: what does each one mean, and which of that is only a guess?"""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.models import MODELS
from core.present.counting import Countings
from core.present.definitions import described, described_own, goal_in_use, role_in_use
from core.wording import clipped, plural
from core.workspace import catalogue, defining
from core.workspace.board import Board
from core.workspace.defining import Audience, Reach
from core.workspace.definitions import NAMED_IN, Layers
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.shell.navigation import enter
from pages.widgets import controls
from pages.widgets.counting import counting_button, new_ratios
from pages.widgets.definitions import Inputs, metric_card, reach_note
from pages.widgets.heading import heading
from pages.widgets.tables import experiment_table
from pages.widgets.verdicts import QUESTION

METRICS_A_PAGE = 10
MOST_LISTED, MOST_UNUSED = 100, 10


def headline(metrics: pd.DataFrame) -> str:
    total, guessed = len(metrics), catalogue.guessed(metrics).sum()
    if not guessed:
        return f"{plural(total, 'metric')}, with nothing left to a guess."
    if guessed == total:
        return f"{plural(total, 'metric')}, {'each ' if total > 1 else ''}with a guessed role or direction."
    return f"{plural(total, 'metric')}, {guessed:,} with a guessed role or direction."


def download_button(layers: Layers) -> None:
    tip = "Every definition and setting in this view. As settings.toml in the app's repository, it holds for everybody."
    st.download_button(
        "Settings file",
        layers.current.to_toml,
        "settings.toml",
        "application/toml",
        help=tip,
        on_click="ignore",
        icon=":material/download:",
    )


def where_changes_go(reach: Reach) -> None:
    note = reach_note(reach, "A change")
    if reach is Reach.NO_DATABASE:
        note += " To keep it for everybody, download the settings file and add it to the app's repository."
    st.caption(f":material/{'save' if reach is Reach.SAVED else 'link'}: {note}")


def metric_row(metric: Any, layers: Layers, columns: int, *, is_private: bool) -> None:
    inputs = Inputs(layers, ("metrics", metric.metric))
    counted = Countings(layers.current).phrase(metric.metric)
    kind = counted if inputs.value("per") else ", ".join(filter(None, [MODELS[metric.model].title, counted]))
    caption = f"{escape_markdown(kind)} · {plural(metric.experiments, 'experiment')}"
    notes = [
        f"This {noun} is not used in {plural(overridden, 'experiment')} whose file or definitions give one."
        for field, noun, overridden in (("role", "role", metric.role_own), ("goal", "direction", metric.goal_own))
        if overridden and inputs.value(field)
    ]
    if is_private:
        notes.append("It is in a file that is not saved, so a change is a what-if.")
    if metric.not_as_defined:
        notes.append(
            f"Counted in full in {plural(metric.not_as_defined, 'experiment')}, until its rows are read again."
        )
    counting = partial(counting_button, inputs, metric)
    with metric_card(metric.metric, caption, badges=badge(metric), notes=notes, inputs=columns, below=counting):
        inputs.choice("role", role_in_use(metric))
        inputs.choice("goal", goal_in_use(metric))
        inputs.margin(applies=metric.guardrail > 0)
        inputs.worth()
        if metric.may_repeat or inputs.value("repeats") is not None:
            inputs.choice("repeats", "Not known")
        if metric.may_return or inputs.value("returning") is not None:
            inputs.choice("returning", "Not known")


def badge(metric: Any) -> str:
    if metric.is_asked:
        return QUESTION.badge("Open question")
    return ":orange-badge[Guessed]" if metric.role_guessed or metric.goal_guessed else ""


def own_definitions(board: Board, layers: Layers) -> None:
    own = board.defined_experiments
    if not own:
        return
    st.subheader(plural(len(own), "experiment has its own definitions", "experiments have their own"), anchor=False)
    first = f"The first {MOST_LISTED} are listed. " if len(own) > MOST_LISTED else ""
    st.caption(f"{first}Click a row, then Definitions, to change them.")
    names = own[:MOST_LISTED]
    phrases = ["; ".join(described_own(layers.said("experiments", name))) for name in names]
    experiment_table(pd.DataFrame({"Experiment": names, "Definitions": phrases}), "own", "Experiments' own definitions")


def unused_definitions(visit: Visit) -> None:
    unused = defining.unused(visit) if visit.can_save else {}
    entries = [(kind, name) for kind, by_name in unused.items() for name in by_name]
    if not entries:
        return
    with st.expander(f"{plural(len(entries), 'saved definition')} of what is no longer in the data"):
        st.caption("Each applies again if its metric or experiment comes back.")
        for kind, name in entries[:MOST_UNUSED]:
            with st.container(horizontal=True, vertical_alignment="center"):
                said = "; ".join(described({kind: {name: unused[kind][name]}}))
                st.markdown(f"**{NAMED_IN[kind].title()}:** {escape_markdown(clipped(said, 200))}")
                st.button("Remove", f"forget {kind} {name}", on_click=forget, args=[kind, name], size="small")


def forget(kind: str, name: str) -> None:
    with session.saving():
        defining.forget(session.visit(), kind, name)


enter()
visit, board = session.visit(), session.board()
layers, audience, metrics = visit.layers, Audience(visit), board.metrics
with heading("Metrics", board):
    with st.popover(escape_markdown(layers.current.currency or "Currency"), icon=":material/payments:"):
        Inputs(layers, ()).currency()
    download_button(layers)
st.subheader(headline(metrics), anchor=False)
with st.container(gap="xxsmall"):
    st.markdown(
        "The **primary** metric decides. A **guardrail** can stop a winner. A **secondary** one is only watched."
    )
    where_changes_go(audience.at_best)

with st.container():
    new_ratios(board)
    if len(metrics) > METRICS_A_PAGE:
        words = controls.search("Search", "find_metric", clears=["metric_page"], placeholder="Search metrics")
        metrics = catalogue.search(metrics, words)
    if metrics.empty:
        st.info("No metric matches this search.")
with st.container(gap="xsmall"):
    columns = 5 if metrics["may_repeat"].any() else 4
    for metric in controls.paged(metrics, "metric_page", METRICS_A_PAGE):
        is_private = audience.at_best is Reach.SAVED and not audience.is_everybody("metrics", metric.metric)
        metric_row(metric, layers, columns, is_private=is_private)
with st.container():
    own_definitions(board, layers)
unused_definitions(visit)
