"""Plan: how long will a test take?"""

from typing import Any

import pandas as pd
import streamlit as st

from core import Plan, wording
from core.analysis.portfolio.insights import baselines, fitted_metric
from core.analysis.portfolio.planning import MOST_DAYS
from core.present.charts.figure import BLUE, GREY
from core.present.charts.lines import lines
from pages.parts.frame import heading, settings_button, show
from pages.parts.navigation import enter
from pages.parts.state import board, settings
from pages.parts.text import inert

LIKELY = 0.8

enter()
data = board()
with heading("Plan"):
    settings_button()
controls = baselines(data.results)


def copy_past() -> None:
    if (name := st.session_state["past"]) is not None:
        control = controls.loc[name]
        st.session_state["rate"] = min(max(float(f"{100 * control['base_rate']:.3g}"), 0.001), 99.9)
        if (daily := control["daily_visitors"]) >= 1:
            st.session_state["daily"] = min(round(daily), 10**9)


inputs, answer = st.columns([1, 3], gap="medium")
with inputs, st.container(border=True):
    kept: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}
    hint = "Choose a sample experiment" if data.is_sample else "Choose an experiment"
    st.selectbox(
        "Start from a past experiment", controls.index, None, key="past", placeholder=hint, on_change=copy_past
    )
    rate = st.number_input("Conversion rate today (%)", 0.001, 99.9, 5.0, 0.5, "%g", key="rate", **kept) / 100
    daily = st.number_input("Visitors a day, in all", 1, 10**9, 2200, 100, key="daily", **kept)
    variants = st.number_input("Variants, with control", 2, 20, 2, key="variants", **kept)
    tip = "+10% turns a 5.0% rate into 5.5%. Use a minus sign if lower is better."
    lift = st.number_input("Lift worth finding (%)", -99.0, 1000.0, 10.0, 1.0, "%g", key="lift", help=tip, **kept) / 100
    days = st.number_input("Days you can spare", 1, MOST_DAYS, 28, key="days", **kept)

plan = Plan(base_rate=rate, daily_visitors=daily, variants=variants, settings=settings())
with answer:
    try:
        chances = plan.chances(lift).set_index("day")
    except ValueError as error:
        st.info(inert(error), icon=":material/info:")
        st.stop()
    likely = chances.index[chances["ship"] >= LIKELY].min()
    found = f"{LIKELY:.0%} chance of finding a true lift of {wording.lift(lift)}"
    if pd.notna(likely):
        st.subheader(f"Allow {wording.plural(likely, 'day')} for an {found}.", anchor=False)
    else:
        st.subheader(f"Even a year does not give an {found}.", anchor=False)
        st.caption("Try more visitors, fewer variants or a bolder change.")

    within = f"in {wording.plural(days, 'day')}"
    smallest = plan.smallest_lift(days, LIKELY, "lower" if lift < 0 else "higher")
    spreads = data.results.spreads
    usual = plan.chances_like(spreads[fitted_metric(data.results)], days)["ship"].iloc[-1] if spreads else None
    history = "the simulated sample" if data.is_sample else "your portfolio"
    with st.grid(3, min_column_width=200):
        st.metric(
            f"Decision {within}",
            inert(wording.rough(chances.loc[days, "decision"])),
            help="The chance of any call. Ship: {ship}. Stop: {stop}.".format(**chances.loc[days].map(wording.rough)),
            border=True,
        )
        st.metric(
            f"Smallest lift {within}",
            wording.lift(smallest),
            help=f"A true lift this large has an {LIKELY:.0%} chance of a Ship verdict in that time.",
            border=True,
        )
        st.metric(
            "Usual chance of a winner",
            wording.EMPTY if usual is None else inert(wording.rough(usual)),
            help=f"The chance of a Ship verdict {within} if the variants' true lifts are like those in {history}. "
            f"It needs {settings().min_portfolio:.0f} healthy experiments.",
            border=True,
        )
    names = {"ship": "The winner is found", "decision": "Any decision"}
    until = max(days, MOST_DAYS if pd.isna(likely) else round(1.6 * likely))
    points = chances.loc[:until].reset_index(names="x").melt("x", list(names), "name", "y")
    points = points.assign(name=points["name"].map(names), text=points["y"].map(wording.rough))
    with st.card("Chance of a decision by each day"):
        colours = dict(zip(names.values(), (BLUE, GREY), strict=True))
        show(lines(points, colours, "Days", "Chance", y_format="%", rule=LIKELY, limits=(0, 1), height=300))
        st.caption("Simulated under the dashboard's own verdict rule, looking every day. One variant has the lift.")
