"""How often experiments win, and how much of what they measure is real."""

import pandas as pd
import streamlit as st

from core import programme, true_lifts, wording
from core.analysis.portfolio.insights import fitted_metric
from core.present.charts.bars import bars
from core.present.charts.figure import BLUE, GREY
from core.present.charts.lines import lines
from core.present.labels import TERMS
from core.wording import EMPTY, lift, plural
from core.workspace.board import Board
from pages.shell.markdown import escape_markdown
from pages.widgets.charts import show_chart
from pages.widgets.tables import show_table


def programme_overview(board: Board) -> None:
    results = board.results
    whole = programme(results).iloc[0]
    headline = f"{whole['winners']:,.0f} of {plural(whole['usable'], 'healthy experiment')} have a winner."
    if whole["open"]:
        headline += f" {whole['open']:,.0f} of them are still undecided."
    st.subheader(headline, anchor=False)
    figures = {
        "Win rate": (_share(whole["win_rate"]), "Winners, out of the healthy experiments with enough data."),
        "Measured gain": (lift(whole["claimed"]), "The average lift that the winners showed, in the good direction."),
        "Gain to expect": (lift(whole["realistic"]), TERMS["realistic_lift"]),
        "Likely false winners": (
            _roughly(whole["false_winners"]),
            "How many of today's Ship calls are likely to be no better than control.",
        ),
    }
    with st.grid(4, min_column_width=160):
        for label, (value, tip) in figures.items():
            st.metric(label, escape_markdown(value), help=tip, border=True)

    if results.spreads:
        _true_lifts(board)
    else:
        st.info(
            f"The gain to expect, false winners and the spread of true lifts need {results.settings.min_portfolio:.0f} "
            f"healthy experiments with enough data. You have {whole['usable']:,.0f}.",
            icon=":material/info:",
        )
    with st.grid(2, min_column_width=420):
        if len(owners := programme(results, "owner")):
            with st.card("By owner", height="stretch"):
                show_table(_record(owners.sort_values("winners", ascending=False), "Owner"), "Results by owner")
        if len(months := programme(results, "month")) > 1:
            with st.card("By month of last data", height="stretch"):
                _by_month(months)


def _share(value: float) -> str:
    return EMPTY if pd.isna(value) else f"{value:.0%}"


def _roughly(count: float) -> str:
    if pd.isna(count):
        return EMPTY
    return "Under 1" if count < 0.95 else f"About {count:,.0f}"


def _record(groups: pd.DataFrame, label: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            label: groups.index.astype("str"),
            "Tests": groups["usable"].map(wording.count),
            "Winners": groups["winners"].map(wording.count),
            "Win rate": groups["win_rate"].map(_share),
            "Measured": groups["claimed"].map(lift),
            "Expect": groups["realistic"].map(lift),
        }
    )


def _by_month(months: pd.DataFrame) -> None:
    names = {"claimed": "Measured gain", "realistic": "Gain to expect"}
    points = months.assign(x=months.index.to_timestamp()).melt("x", list(names), "name", "y").dropna()
    if points["x"].nunique() > 1:
        points = points.assign(name=points["name"].map(names), text=points["y"].map(lift))
        colours = {names["claimed"]: GREY, names["realistic"]: BLUE}
        show_chart(lines(points, colours, "Month", "Gain", y_format="+%", rule=0, height=170))
    show_table(_record(months.set_axis(months.index.strftime("%b %Y")), "Month"), "Results by month")


def _true_lifts(board: Board) -> None:
    bands, metric = true_lifts(board.results), fitted_metric(board.results)
    small, large = map(wording.percent, bands["upper"][:2])
    labels = [f"Under {small}", f"{small} to {large}", f"Over {large}"]
    with st.card("How large lifts really are", help="Noise makes measured lifts look larger than the true ones."):
        where = escape_markdown(wording.quoted(metric)) if metric else "each primary metric"
        st.caption(f"Share of variants by the size of their lift, up or down, on {where}.")
        with st.grid(2, min_column_width=300, gap="large"):
            for column, title in {"measured": "As measured", "true": "With the noise taken out"}.items():
                with st.container(gap="xsmall"):
                    st.markdown(f"**{title}**")
                    shades = [GREY if column == "measured" else BLUE] * len(labels)
                    shares = bands[column]
                    show_chart(bars(labels, shares, shares.map(_share), title, colours=shades, full=1))
