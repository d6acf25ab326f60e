"""What was done about an experiment: the record of it, and the form that makes one."""

from typing import Any

import pandas as pd
import streamlit as st

from core import Results
from core.wording import day, quoted
from core.workspace.saved import Decision
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown


def decision_notice(visit: Visit, experiment: str) -> None:
    if made := _standing(visit, experiment):
        what = f"Shipped {quoted(made.variant)}" if made.decision == Decision.SHIPPED else "Stopped"
        st.info(escape_markdown(f"{what} on {day(made.at)}. {made.note}"), icon=":material/gavel:")


def decision_button(visit: Visit, one: Results) -> None:
    """For those who can save: record, change or undo the decision on `one` experiment."""
    if not visit.can_save:
        return
    experiment = one.experiments["experiment"].iloc[0]
    made = _standing(visit, experiment)
    revision = visit.workspace.saved(visit.who).revision  # a new key after each write closes the popover
    label = "Change the decision" if made else "Record a decision"
    with st.popover(label, icon=":material/gavel:", key=f"decision:{revision}:{experiment}"):
        if visit.is_shared(experiment):
            _form(visit, one, made)
        elif visit.workspace.is_local:
            st.write("Decisions are kept with saved data. Upload your own results first, on the Data screen.")
        else:
            st.write("Decisions are kept with saved data. Save this experiment's file first, on the Data screen.")


def _standing(visit: Visit, experiment: str) -> Any:
    decisions = visit.decisions()
    return next(decisions[decisions["experiment"] == experiment].itertuples(), None)


def _form(visit: Visit, one: Results, made: Any) -> None:
    experiment, winner = one.experiments[["experiment", "winner"]].iloc[0]
    outcomes = [*one.variants["variant"].unique(), None]  # the variant that was shipped, if any
    labels = ["Stopped, and shipped nothing" if variant is None else f"Shipped {variant}" for variant in outcomes]
    likeliest = made.variant if made else winner
    if pd.isna(likeliest) or likeliest not in outcomes:
        likeliest = None
    with st.form(f"decide:{experiment}", border=False, width=320):
        chosen = st.selectbox("What did you do?", range(len(outcomes)), outcomes.index(likeliest), labels.__getitem__)
        note = st.text_area("Note", made.note if made else "", max_chars=1000, placeholder="Why, and when")
        with st.container(horizontal=True):
            record = st.form_submit_button("Record", type="primary")
            undo = made and st.form_submit_button("Undo the decision", icon=":material/undo:")
    with session.saving():
        if record:
            visit.decide(experiment, outcomes[chosen], note or "")
            st.rerun()
        if undo:
            visit.undo_decision(experiment)
            st.rerun()
