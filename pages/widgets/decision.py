"""What was done about an experiment: the record of it, and the form that makes one."""

from typing import Any

import pandas as pd
import streamlit as st

from core import Results
from core.present.record import decided
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.shell.state import state
from pages.widgets.times import local_day


def decision_notice(visit: Visit, experiment: str) -> None:
    if made := visit.decision_on(experiment):
        sentence = decided(made.variant, made.at, made.by, made.note, local_day)
        st.info(escape_markdown(sentence), icon=":material/gavel:")


def decision_button(visit: Visit, one: Results) -> None:
    """For those who can save: record, change or undo the decision on `one` experiment."""
    if not visit.can_save:
        return
    experiment = one.experiments["experiment"].iloc[0]
    made = visit.decision_on(experiment)
    # A new key closes it after the visitor's own decision. Another editor's must not wipe what they have typed.
    key = f"decision {state().decisions_recorded} {experiment}"
    with st.popover("Change the decision" if made else "Record a decision", icon=":material/gavel:", key=key):
        if visit.is_shared(experiment):
            _form(one, made, key)
        elif visit.workspace.is_local:
            st.write("Decisions are kept with saved data. Upload your own results first, on the Data screen.")
        else:
            st.write("Decisions are kept with saved data. Save this experiment's file first.")


def _form(one: Results, made: Any, key: str) -> None:
    experiment, winner = one.experiments[["experiment", "winner"]].iloc[0]
    outcomes = [*one.variants["variant"].unique(), None]  # the variant that was shipped, if any
    labels = ["Stopped, and shipped nothing" if variant is None else f"Shipped {variant}" for variant in outcomes]
    likeliest = made.variant if made else winner
    if pd.isna(likeliest) or likeliest not in outcomes:
        likeliest = None

    def record() -> None:
        shipped, note = outcomes[st.session_state[f"{key} outcome"]], st.session_state[f"{key} note"]
        with session.saving():
            session.visit().decide(experiment, shipped, note or "", seen=made and made.id)
            state().decisions_recorded += 1

    def undo() -> None:
        with session.saving():
            session.visit().undo_decision(experiment, seen=made.id)
            state().decisions_recorded += 1

    with st.form(f"{key} form", border=False, width=320):
        chosen = outcomes.index(likeliest)
        st.selectbox("What did you do?", range(len(outcomes)), chosen, labels.__getitem__, f"{key} outcome")
        st.text_area(
            "Note",
            made.note if made else "",
            max_chars=1000,
            key=f"{key} note",
            placeholder="Why? Every report will carry this.",
        )
        with st.container(horizontal=True):
            st.form_submit_button("Record", type="primary", on_click=record)
            if made:
                st.form_submit_button("Undo the decision", icon=":material/undo:", on_click=undo)
