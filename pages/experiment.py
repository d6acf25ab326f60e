"""Experiment: what should I do, and why?"""

import pandas as pd
import streamlit as st

from core.wording import day, quoted
from pages.parts.address import newly_asked, publish, recall
from pages.parts.experiment_view import experiment_view
from pages.parts.frame import heading, settings_button
from pages.parts.navigation import enter
from pages.parts.share import share_button
from pages.parts.state import board, confirm_splits
from pages.parts.team import decision_form
from pages.parts.text import inert

MOST_LISTED = 100


def _jump() -> None:
    if len(found := board().found(st.session_state["find"])) and st.session_state["find"]:
        st.session_state["experiment"] = found["experiment"].iloc[0]


def _near(name: str | None, names: list[str]) -> list[str]:
    """The names around this one, which is always among them."""
    names = names if name is None or name in names else [name, *names]
    start = max(names.index(name) - MOST_LISTED // 2, 0) if name else 0
    return names[start : start + MOST_LISTED]


enter()
data = board()
actions = heading("Experiment", data)
linked = newly_asked("experiment")
if (absent := recall("experiment", data.names)) and linked:
    st.warning(f"There is no experiment called {inert(quoted(absent))} here. It may be in a file that was never saved.")
    st.session_state["experiment"] = None
with st.container(horizontal=True):
    picker, names = st.container(), data.names
    if len(names) > MOST_LISTED:  # a list of thousands would slow the browser on every click
        words = st.text_input(
            "Find",
            key="find",
            type="search",
            live=True,
            placeholder=f"Find among all {len(names):,}",
            label_visibility="collapsed",
            width=260,
            on_change=_jump,
        )
        names = _near(st.session_state.get("experiment"), data.found(words)["experiment"].tolist())
    name = picker.selectbox(
        "Experiment",
        names,
        key="experiment",
        persist_state="session",
        label_visibility="collapsed",
        placeholder="Choose an experiment",
        filter_mode="contains",
    )
if name is None:
    st.stop()
publish(experiment=name)

one = data.results.only(name)
with actions:
    if not data.is_sample:
        winner = one.experiments["winner"].iloc[0]
        decision_form(name, one.variants["variant"].unique().tolist(), None if pd.isna(winner) else winner)
    share_button(lambda: one, "this experiment")
    settings_button()
with st.container():
    for made in data.decisions().query("experiment == @name").itertuples():
        what = f"Shipped {quoted(made.variant)}" if made.decision == "shipped" else "Stopped"
        st.info(inert(f"{what} on {day(made.at)}. {made.note}"), icon=":material/gavel:")
experiment_view(one, confirm_splits)
