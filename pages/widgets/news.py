"""What the Portfolio says above its table: what was left out, what has changed, and splits to confirm."""

import pandas as pd
import streamlit as st

from core import wording
from core.present.news import tally
from core.workspace.board import Board
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets.tables import experiment_table

MOST_IN_THE_OPEN = 3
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
    if not (news := visit.news()):
        if visit.ledger.previous is not None:
            st.caption(":material/history: No news with the last import.")
        return
    is_open = len(news) <= MOST_IN_THE_OPEN
    panel = st.expander(f"**What changed:** {tally(news)}", is_open, icon=":material/history:")
    with panel:
        for source in (it for it in news if it.is_source):
            st.markdown(
                f":orange[:material/cloud_off:] **{escape_markdown(source.name)}** {escape_markdown(source.text)}"
            )
        if rows := [(it.name, it.title, it.text) for it in news if not it.is_source]:
            table = pd.DataFrame(rows, columns=["Experiment", "Change", "What happened"])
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
