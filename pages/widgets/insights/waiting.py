"""What running experiments lose by showing worse variants."""

import pandas as pd
import streamlit as st

from core import waiting_costs, wording
from core.analysis.portfolio.waiting import uncosted
from core.present.charts.bars import bars
from core.present.charts.figure import VERDICT_COLOURS
from core.present.labels import LABELS
from core.present.money import UNCOSTED, left_out, money
from core.workspace.board import Board
from core.workspace.visit import Visit
from pages.shell.markdown import escape_markdown
from pages.widgets.charts import show_chart
from pages.widgets.insights.worth import worth_button
from pages.widgets.tables import paged_experiment_table

MOST_DRAWN = 10


def cost_of_waiting(visit: Visit, board: Board) -> None:
    costs, currency = waiting_costs(board.results), board.results.settings.currency
    causes = left_out(uncosted(board.results), UNCOSTED)
    if costs.empty:
        st.info(f"No experiment is running at a cost. Left out: {causes}.", icon=":material/info:")
        return
    priced = costs.dropna(subset="daily_money")
    if len(priced):
        drawn, column, title = priced, "daily_money", "Money lost a day"
        texts = drawn[column].map(lambda amount: money(amount, currency))
        total = money(priced["daily_money"].sum(), currency)
        headline = f"Waiting costs about {total} a day in {wording.plural(len(priced), 'experiment')}."
    else:
        column, unit = ("daily_cost", "a day") if costs["daily_cost"].count() else ("cost_per_1000", "for every 1,000")
        drawn = costs.dropna(subset=column)
        metric = drawn["metric"].value_counts().index[0]  # different metrics' units do not share an axis
        drawn, title = drawn[drawn["metric"] == metric], f"{wording.clipped(metric)} lost {unit}"
        texts, name = drawn[column].map(wording.count), wording.quoted(drawn["experiment"].iloc[0])
        headline = f"On {wording.quoted(metric)}, {name} loses most by running: about {texts.iloc[0]} {unit}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(escape_markdown(headline), anchor=False, width="stretch")
        worth_button(visit, costs["metric"], is_needed=priced.empty)
    st.caption(" ".join(_notes(costs, causes)))
    with st.card(escape_markdown(title)):
        top = drawn.head(MOST_DRAWN)
        colours = top["verdict"].map(VERDICT_COLOURS)
        show_chart(bars(top["experiment"], top[column], texts.head(MOST_DRAWN), title, colours=colours))
    paged_experiment_table(_table(costs, currency), "waiting", "Experiments by the cost of waiting")


def _notes(costs: pd.DataFrame, causes: str) -> list[str]:
    undated = costs["daily_cost"].isna().sum()
    unpriced = costs["daily_money"].isna().sum() - undated
    notes = {
        "A running experiment shows worse variants to some visitors, at the last week's traffic.": True,
        f"No cost a day for {undated:,} without dates.": undated,
        f"No money for {unpriced:,} without a worth.": unpriced,
        f"Left out: {causes}.": causes,
    }
    return [note for note, applies in notes.items() if applies]


def _table(costs: pd.DataFrame, currency: str | None) -> pd.DataFrame:
    table = {"Experiment": costs["experiment"], "Verdict": costs["verdict"].map(LABELS), "Metric": costs["metric"]}
    if costs["daily_money"].count():
        table["Cost a day"] = costs["daily_money"].map(lambda amount: money(amount, currency))
    if costs["daily_cost"].count():
        table["Lost a day"] = costs["daily_cost"].map(wording.count)
    return pd.DataFrame(table | {"Per 1,000": costs["cost_per_1000"].map(wording.count)})
