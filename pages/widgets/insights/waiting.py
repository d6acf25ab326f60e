"""What running experiments lose by showing worse variants."""

import pandas as pd
import streamlit as st

from core import waiting_costs, wording
from core.present.charts.bars import bars
from core.present.charts.figure import VERDICT_COLOURS
from core.present.labels import LABELS
from core.workspace.board import Board
from pages.shell.markdown import escape_markdown
from pages.widgets.charts import show_chart
from pages.widgets.tables import experiment_table

MOST_LISTED, MOST_DRAWN = 100, 10


def cost_of_waiting(board: Board) -> None:
    costs = waiting_costs(board.results)
    costs = costs[costs["experiment"].isin(board.undecided["experiment"])]
    if costs.empty:
        st.info(
            "No conversion experiment is running with enough healthy data to cost anything.", icon=":material/info:"
        )
        return
    is_dated = costs["daily_cost"].notna().any()
    if is_dated:
        column, unit, basis = "daily_cost", "a day", "Costs are at the last week's traffic."
    else:
        column, unit = "cost_per_1000", "for every 1,000 visitors"
        basis = "With dated rows, this becomes a cost for each day."
    top = costs.dropna(subset=column).head(MOST_DRAWN)
    amounts = top[column].map(wording.count)
    name = escape_markdown(wording.quoted(top["experiment"].iloc[0]))
    st.subheader(f"{name} costs most to leave running: about {amounts.iloc[0]} conversions {unit}.", anchor=False)
    st.caption(f"A running experiment shows worse variants to some visitors. Act on the decided ones first. {basis}")
    with st.grid(2, min_column_width=460):
        _table(costs.head(MOST_LISTED), is_dated)
        with st.card(f"Conversions lost {unit}", height="stretch"):
            colours = top["verdict"].map(VERDICT_COLOURS)
            show_chart(bars(top["experiment"], top[column], amounts, "Conversions lost", colours=colours))


def _table(costs: pd.DataFrame, is_dated: bool) -> None:
    table = pd.DataFrame({"Experiment": costs["experiment"], "Verdict": costs["verdict"].map(LABELS)})
    if is_dated:
        table["Lost a day"] = costs["daily_cost"].map(wording.count)
    table["Per 1,000"] = costs["cost_per_1000"].map(wording.count)
    height = 400 if len(table) > 11 else "content"
    experiment_table(table, "waiting", "Experiments by the cost of waiting", height=height)
