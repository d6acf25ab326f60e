"""What the Portfolio says above its table: what was left out, what has changed, and splits to confirm."""

import pandas as pd
import streamlit as st

from core import wording
from core.present.labels import LABELS
from core.workspace.board import Board
from core.workspace.visit import Visit
from pages.shell import session
from pages.widgets.tables import experiment_table

KINDS = {"new_winner": "new winner", "withdrawn": "withdrawn call", "newly_broken": "newly broken test"}
MOST_PLANS = 6


def left_out(board: Board) -> None:
    problems = board.results.problems
    lost = len(problems.loc[problems["left_out"], ["file", "experiment"]].drop_duplicates())
    if not lost:
        return
    what = wording.plural(lost, "file or experiment was", "files or experiments were")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":orange[:material/warning:] **{what} left out.**", width="content")
        st.page_link(
            "pages/data.py", label="See why, and fix it", icon=":material/arrow_forward:", icon_position="right"
        )


def what_changed(visit: Visit) -> None:
    changed = visit.changes()
    if changed is None:
        return
    if changed.empty:
        st.caption(":material/history: No new winner, withdrawn call or newly broken test with the last import.")
        return
    tally = ", ".join(wording.plural(count, KINDS[kind]) for kind, count in changed["change"].value_counts().items())
    table = pd.DataFrame(
        {
            "Experiment": changed["experiment"],
            "Change": changed["change"].map(KINDS).str.capitalize(),
            "Was": changed["verdict_before"].map(LABELS),
            "Verdict": changed["verdict"].map(LABELS),
        }
    )
    with st.expander(f"**With the last import:** {tally}", icon=":material/history:", expanded=len(table) <= 3):
        experiment_table(table, "changed", "What changed")


def splits_to_confirm(board: Board, shown: pd.DataFrame) -> None:
    """Offer to confirm, in one click, the `shown` experiments whose split matches a usual plan."""
    splits = board.results.splits
    splits = splits[splits["usual"] & ~splits["any_split"] & splits["experiment"].isin(shown["experiment"])]
    if splits.empty:
        return
    plans = splits.groupby("experiment")["suggested"].agg(lambda shares: wording.plan(sorted(shares, reverse=True)))

    def confirm(plan: str) -> None:
        session.confirm_splits(board.results.only(*plans.index[plans == plan]))

    with st.container(border=True):
        st.markdown(
            "**Were these splits planned?** Confirm only a split that you set up. Lost traffic looks just the same."
        )
        with st.container(horizontal=True):
            for plan, count in plans.value_counts().head(MOST_PLANS).items():
                st.button(f"Confirm {plan} for {wording.plural(count, 'experiment')}", on_click=confirm, args=[plan])
