"""Plan: how long will a test take?"""

import pandas as pd
import streamlit as st

from core import Plan, wording
from core.analysis.portfolio.insights import baselines, fitted_metric
from core.analysis.portfolio.planning import MOST_DAYS
from core.domain.metric import Goal
from core.present.charts.figure import BLUE, GREY
from core.present.charts.lines import lines
from core.workspace.board import Board
from pages.shell import address, session
from pages.shell.markdown import escape_markdown
from pages.shell.navigation import enter
from pages.widgets import controls
from pages.widgets.charts import show_chart
from pages.widgets.heading import heading
from pages.widgets.settings_form import settings_button

LIKELY = 0.8
LOWEST_RATE, HIGHEST_RATE = 0.001, 99.9  # per cent
MOST_VISITORS = 10**9


def past_experiment(board: Board) -> None:
    """Choosing one copies its rate and, if it is dated, its traffic."""
    past = baselines(board.results)

    def copy(name: str | None) -> None:
        copied: dict[str, float] = {}
        if name is not None:
            rate, daily = past.loc[name, ["base_rate", "daily_visitors"]]
            copied["rate"] = min(max(float(f"{100 * rate:.3g}"), LOWEST_RATE), HIGHEST_RATE)
            if daily >= 1:
                copied["daily"] = min(round(daily), MOST_VISITORS)
        address.change(past=name, **copied)

    names = controls.as_labels(past.index.tolist())
    prompt = "Choose a sample experiment" if board.is_sample else "Choose an experiment"
    label = "Start from a past experiment"
    controls.picker(label, "past", names, address.choice("past", names), copy, placeholder=prompt)


def days_needed(chances: pd.DataFrame, lift: float) -> int | None:
    """Say by which day a winner is likely to be found, and return that day."""
    days = chances.index[chances["ship"] >= LIKELY]
    aim = f"{LIKELY:.0%} chance of finding a true lift of {wording.lift(lift)}"
    if days.empty:
        st.subheader(f"Even a year does not give an {aim}.", anchor=False)
        st.caption("Try more visitors, fewer variants or a bolder change.")
        return None
    st.subheader(f"Allow {wording.plural(days.min(), 'day')} for an {aim}.", anchor=False)
    return days.min()


def figures(board: Board, plan: Plan, chances: pd.DataFrame, lift: float, days: int) -> None:
    within = f"in {wording.plural(days, 'day')}"
    by_then = chances.loc[days].map(wording.rough)
    smallest = plan.smallest_lift(days, LIKELY, Goal.LOWER if lift < 0 else Goal.HIGHER)
    usual = wording.EMPTY
    if spreads := board.results.spreads:
        usual = wording.rough(plan.chances_like(spreads[fitted_metric(board.results)], days)["ship"].iloc[-1])
    history = "the simulated sample" if board.is_sample else "your portfolio"
    with st.grid(3, min_column_width=200):
        st.metric(
            f"Decision {within}",
            escape_markdown(by_then["decision"]),
            help=f"The chance of any call. Ship: {by_then['ship']}. Stop: {by_then['stop']}.",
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
            escape_markdown(usual),
            help=f"The chance of a Ship verdict {within} if the variants' true lifts are like those in {history}. "
            f"It needs {plan.settings.min_portfolio:.0f} healthy experiments.",
            border=True,
        )


def chances_chart(chances: pd.DataFrame) -> None:
    names = {"ship": "The winner is found", "decision": "Any decision"}
    points = chances.reset_index(names="x").melt("x", list(names), "name", "y")
    points = points.assign(name=points["name"].map(names), text=points["y"].map(wording.rough))
    colours = {names["ship"]: BLUE, names["decision"]: GREY}
    with st.card("Chance of a decision by each day"):
        show_chart(lines(points, colours, "Days", "Chance", y_format="%", rule=LIKELY, limits=(0, 1), height=300))
        st.caption("Simulated under the dashboard's own verdict rule, looking every day. One variant has the lift.")


enter()
board = session.board()
with heading("Plan"):
    settings_button()

inputs, answer = st.columns([1, 3], gap="medium")
with inputs, st.container(border=True):
    past_experiment(board)
    rate = controls.number(
        "Conversion rate today (%)", "rate", 5.0, LOWEST_RATE, HIGHEST_RATE, clears=["past"], step=0.5, format="%g"
    )
    daily = controls.number("Visitors a day, in all", "daily", 2200, 1, MOST_VISITORS, clears=["past"], step=100)
    variants = controls.number("Variants, with control", "variants", 2, 2, 20)
    tip = "+10% turns a 5.0% rate into 5.5%. Use a minus sign if lower is better."
    lift = controls.number("Lift worth finding (%)", "lift", 10.0, -99.0, 1000.0, step=1.0, format="%g", help=tip) / 100
    days = controls.number("Days you can spare", "days", 28, 1, MOST_DAYS)

plan = Plan(base_rate=rate / 100, daily_visitors=daily, variants=variants, settings=session.settings())
with answer:
    try:
        chances = plan.chances(lift).set_index("day")
    except ValueError as error:
        st.info(escape_markdown(error), icon=":material/info:")
        st.stop()
    needed = days_needed(chances, lift)
    figures(board, plan, chances, lift, days)
    last_day = max(days, round(1.6 * needed)) if needed else MOST_DAYS
    chances_chart(chances.loc[:last_day])
