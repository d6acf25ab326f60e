"""What the Portfolio says above its table: what has changed, what was left out, and splits to confirm."""

import pandas as pd
import streamlit as st

from core import changes, wording
from core.present.labels import LABELS
from pages.parts.frame import experiment_table
from pages.parts.shared import previous
from pages.parts.state import Board, common_board, confirm_splits
from pages.parts.uploads import uploaded

KINDS = {"new_winner": "new winner", "withdrawn": "withdrawn call", "newly_broken": "newly broken test"}


def left_out(board: Board) -> None:
    problems = (uploaded() if board.is_sample else board.results).problems
    if lost := len(problems.loc[problems["left_out"], ["file", "experiment"]].drop_duplicates()):
        with st.container(horizontal=True, vertical_alignment="center"):
            what = "file or experiment was" if lost == 1 else "files or experiments were"
            st.markdown(f":orange[:material/warning:] **{lost:,} {what} left out.**", width="content")
            st.page_link(
                "pages/data.py", label="See why, and fix it", icon=":material/arrow_forward:", icon_position="right"
            )


def what_changed(board: Board) -> None:
    if board.is_sample or (before := previous()) is None:
        return
    changed = changes(common_board(before).results, board.results)
    tally = [wording.plural(count, KINDS[kind]) for kind, count in changed["change"].value_counts().items()]
    if not tally:
        st.caption(":material/history: No new winner, withdrawn call or newly broken test since the previous version.")
        return
    with st.expander(
        f"**Since the previous version:** {', '.join(tally)}", icon=":material/history:", expanded=len(changed) <= 3
    ):
        table = {
            "Experiment": changed["experiment"],
            "Change": changed["change"].map(KINDS).str.capitalize(),
            "Was": changed["verdict_before"].map(LABELS),
            "Verdict": changed["verdict"].map(LABELS),
        }
        experiment_table(changed.assign(**table)[list(table)], changed["experiment"], "changed", "What changed")


def splits_to_confirm(board: Board, shown: pd.DataFrame) -> None:
    """Offer to confirm, in one click, the filtered experiments whose split matches a usual plan."""
    split = board.results.splits
    split = split[split["usual"] & ~split["any_split"] & split["experiment"].isin(shown["experiment"])]
    if split.empty:
        return
    plans = split.groupby("experiment")["suggested"].agg(
        lambda shares: wording.plan(shares.sort_values(ascending=False))
    )
    with st.container(border=True):
        st.markdown(
            "**Were these splits planned?** Confirm only a split that you set up. Lost traffic looks just the same."
        )
        with st.container(horizontal=True):
            for plan, count in plans.value_counts().head(6).items():
                names = plans.index[plans == plan]
                label = f"Confirm {plan} for {wording.plural(count, 'experiment')}"
                st.button(label, on_click=lambda names=names: confirm_splits(board.results.only(*names)))
