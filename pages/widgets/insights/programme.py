"""How often experiments win, and how much of what they measure is real."""

from typing import Any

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
from pages.widgets import controls
from pages.widgets.charts import show_chart
from pages.widgets.tables import show_table

ALL = ""
NOT_IN_RATE = {"broken": "with data to check", "too_little": "with too little data"}
NOT_IN_GAINS = {
    "stopped": "recorded as stopped",
    "not_worse": "that had only to be no worse",
    "in_points": "with too little in control for a percentage",
}


def programme_overview(board: Board) -> None:
    """Gains are only ever averaged within one metric."""
    results = board.results
    by_metric = programme(results, "metric").sort_values(["winners", "usable"], ascending=False)
    metric = by_metric.index[0]
    if len(by_metric) > 1:
        labels = {ALL: "All deciding metrics"} | controls.as_labels(by_metric.index.tolist())
        look: dict[str, Any] = {"width": 320, "label_visibility": "collapsed", "icon": ":material/straighten:"}
        metric = controls.select("Deciding metric", "decided_by", labels, ALL, **look)
    whole = programme(results, metric=metric or None).iloc[0]
    _headline(whole)
    _figures(whole, metric or by_metric.index[0], by_metric)
    if not metric:
        with st.card("By deciding metric"):
            show_table(_record(by_metric.query("usable > 0"), "Metric", gains=True), "Results by deciding metric")

    if results.spreads:
        _true_lifts(board)
    else:
        st.info(
            f"The gain to expect, false winners and the spread of true lifts need {results.settings.min_portfolio:.0f} "
            f"healthy experiments with enough data. You have {by_metric['usable'].sum():,.0f}.",
            icon=":material/info:",
        )
    with st.grid(2, min_column_width=420):
        if (owners := programme(results, "owner", metric or None)).index.notna().any():
            with st.card("By owner", height="stretch"):
                owners = owners.sort_values("winners", ascending=False)
                show_table(_record(owners, "Owner", gains=bool(metric)), "Results by owner")
        if len(months := programme(results, "month", metric or None)) > 1:
            with st.card("By month of last data", height="stretch"):
                _by_month(months, gains=bool(metric))


def _headline(whole: pd.Series) -> None:
    headline = f"{whole['winners']:,.0f} of {plural(whole['usable'], 'healthy experiment')} have a winner."
    if whole["open"]:
        headline += f" {whole['open']:,.0f} of the others are still undecided."
    st.subheader(headline, anchor=False)
    notes = ["Decided experiments count too."]
    for opening, words in {"Left out": NOT_IN_RATE, "Winners left out of the gains": NOT_IN_GAINS}.items():
        if told := ", ".join(f"{whole[name]:,.0f} {phrase}" for name, phrase in words.items() if whole[name]):
            notes.append(f"{opening}: {told}.")
    if 0 < whole["shrunk"] < whole["averaged"]:
        notes.append(f"Only {whole['shrunk']:,.0f} of {whole['averaged']:,.0f} winners have a gain to expect.")
    st.caption(" ".join(notes))


def _figures(whole: pd.Series, metric: str, by_metric: pd.DataFrame) -> None:
    gains, name = by_metric.loc[metric], escape_markdown(wording.clipped(metric, 24))
    figures = {
        "Win rate": (_share(whole["win_rate"]), "Winners, out of the healthy experiments with enough data."),
        f"Measured gain in {name}": (
            lift(gains["claimed"]),
            f"The plain average of the lifts of {plural(gains['averaged'], 'winner')}, in the good direction.",
        ),
        f"Gain to expect in {name}": (lift(gains["realistic"]), TERMS["realistic_lift"]),
        "Likely false winners": (
            _roughly(whole["false_winners"]),
            "How many of today's Ship calls are likely to be no better than control.",
        ),
    }
    with st.grid(4, min_column_width=160):
        for label, (value, tip) in figures.items():
            st.metric(label, escape_markdown(value), help=tip, border=True)


def _share(value: float) -> str:
    return EMPTY if pd.isna(value) else f"{value:.0%}"


def _roughly(count: float) -> str:
    if pd.isna(count):
        return EMPTY
    return "Under 1" if count < 0.95 else f"About {count:,.0f}"


def _record(groups: pd.DataFrame, label: str, *, gains: bool) -> pd.DataFrame:
    table = {
        label: groups.index.astype("str").fillna("Not given"),
        "Tests": groups["usable"].map(wording.count),
        "Winners": groups["winners"].map(wording.count),
        "Win rate": groups["win_rate"].map(_share),
    }
    averages = {"Measured": groups["claimed"].map(lift), "Expect": groups["realistic"].map(lift)}
    return pd.DataFrame(table | averages if gains else table)


def _by_month(months: pd.DataFrame, *, gains: bool) -> None:
    names = {"claimed": "Measured gain", "realistic": "Gain to expect"}
    points = months.assign(x=months.index.to_timestamp()).melt("x", list(names), "name", "y").dropna()
    if gains and points["x"].nunique() > 1:
        points = points.assign(name=points["name"].map(names), text=points["y"].map(lift))
        colours = {names["claimed"]: GREY, names["realistic"]: BLUE}
        show_chart(lines(points, colours, "Month", "Gain", y_format="+%", rule=0, height=170))
    show_table(_record(months.set_axis(months.index.strftime("%b %Y")), "Month", gains=gains), "Results by month")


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
