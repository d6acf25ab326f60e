"""Experiment: what should I do, and why?"""

import pandas as pd
import streamlit as st

from core.wording import quoted
from pages.parts.address import newly_asked, publish, recall
from pages.parts.experiment_view import experiment_view
from pages.parts.frame import heading, settings_button
from pages.parts.navigation import enter
from pages.parts.share import share_button
from pages.parts.shared import decisions
from pages.parts.state import board, confirm_splits
from pages.parts.team import decision_form
from pages.parts.text import inert

enter()
data = board()
actions = heading("Experiment", data)
linked = newly_asked("experiment")
if (absent := recall("experiment", data.names)) and linked:
    st.warning(f"There is no experiment called {inert(quoted(absent))} here. It may be in a file that was never saved.")
    st.session_state["experiment"] = None
name = st.selectbox(
    "Experiment",
    data.names,
    key="experiment",
    persist_state="session",
    label_visibility="collapsed",
    placeholder="Choose an experiment",
    icon=":material/search:",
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
    for made in [] if data.is_sample else decisions().query("experiment == @name").itertuples():
        what = f"Shipped {quoted(made.variant)}" if made.decision == "shipped" else "Stopped"
        st.info(inert(f"{what} on {made.at.day} {made.at:%b %Y}. {made.note}"), icon=":material/gavel:")
experiment_view(one, confirm_splits)
