"""Plan: how long will a test take?"""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core import Plan, wording
from core.analysis.portfolio.insights import fitted_metric
from core.domain.definitions import LONGEST_PLAN
from core.models import MODELS
from core.present.charts.figure import BLUE, GREY
from core.present.charts.lines import lines
from core.workspace.board import Board
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.shell.navigation import enter
from pages.widgets.charts import show_chart
from pages.widgets.heading import heading
from pages.widgets.plan.inputs import plan_inputs
from pages.widgets.plan.saving import save_button, upcoming_plans
from pages.widgets.settings_form import settings_button

LIKELY = 0.8


def answer(plan: Plan, lift: float, needed: int | None, open_ended: pd.Series) -> None:
    if plan.margin:
        aim = f"{LIKELY:.0%} chance of showing that a harmless change loses under {wording.percent(plan.margin)}"
    else:
        aim = f"{LIKELY:.0%} chance of finding a true lift of {wording.lift(lift)}"
    if needed:
        st.subheader(f"Allow {wording.plural(needed, 'day')} for an {aim}.", anchor=False)
        unplanned = open_ended.index[open_ended >= LIKELY]
        takes = wording.plural(unplanned[0], "day") if len(unplanned) else "over a year"
        notes = [f"That is with the length planned from the start. Open-ended, it takes {takes}."]
    else:
        st.subheader(f"Even a year does not give an {aim}.", anchor=False)
        notes = [f"Try more traffic, fewer variants or {'a wider margin' if plan.margin else 'a bolder change'}."]
    if plan.prior:
        typical = MODELS[plan.model].format(plan.prior.typical)
        notes.append(
            f"It allows for the prior in use, of {typical} with a strength of {wording.count(plan.prior.strength)}."
        )
    if plan.variance_left < 1:
        notes.append(f"History leaves {plan.variance_left:.0%} of the variance.")
    st.caption(escape_markdown(" ".join(notes)))


def figures(board: Board, plan: Plan, chance: float, days: int) -> None:
    within = f"in {wording.plural(days, 'day')}"
    usual = wording.EMPTY
    if spreads := board.results.spreads:
        spread = spreads[plan.metric if plan.metric and plan.metric in spreads else fitted_metric(board.results)]
        usual = wording.rough(plan.chances_like(spread, days)["ship"].iloc[-1])
    history = "the simulated sample" if board.is_sample else "your portfolio"
    tiles = {
        f"Chance {within}": (wording.rough(chance), "That of a Ship verdict by the end of a plan of that length."),
        f"Smallest lift {within}": (
            wording.lift(plan.smallest_lift(days, LIKELY)),
            f"A true lift this large has an {LIKELY:.0%} chance of a Ship verdict in that time.",
        ),
        "Usual chance of a winner": (
            usual,
            f"The chance of a Ship verdict {within} if the variants' true lifts are like those in {history}. "
            f"It needs {plan.settings.min_portfolio:.0f} healthy experiments.",
        ),
    }
    with st.grid(3, min_column_width=200):
        for label, (value, tip) in tiles.items():
            st.metric(label, escape_markdown(value), help=tip, border=True)


def chances_chart(planned: pd.Series, open_ended: pd.Series) -> None:
    curves = {f"Planned for {wording.plural(len(planned), 'day')}": planned, "Open-ended": open_ended}
    points = pd.concat(curves, names=["name", "x"]).rename("y").reset_index()
    points["text"], colours = points["y"].map(wording.rough), dict(zip(curves, (BLUE, GREY), strict=True))
    with st.card("Chance of a Ship verdict by each day"):
        show_chart(lines(points, colours, "Days", "Chance", y_format="%", rule=LIKELY, limits=(0, 1), height=300))
        st.caption("Simulated under the dashboard's own verdict rule, looking every day. One variant has the lift.")


def ship_by_day(plan: Plan, lift: float, days: int) -> pd.Series:
    return plan.chances(lift, days).set_index("day")["ship"]


enter()
board = session.board()
actions = heading("Plan")
left, right = st.columns([3, 8], gap="medium")
try:
    with left, st.container(border=True):
        plan, lift, days = plan_inputs(board, session.settings())
    open_ended = ship_by_day(replace(plan, planned_days=0), lift, LONGEST_PLAN)
except ValueError as error:
    right.info(escape_markdown(error), icon=":material/info:")
else:
    needed, plan = plan.days_needed(lift, LIKELY), replace(plan, planned_days=days)
    with actions:
        save_button(plan, needed or days)
    with right:
        planned = ship_by_day(plan, lift, days)
        answer(plan, lift, needed, open_ended)
        figures(board, plan, planned.iloc[-1], days)
        chances_chart(planned, open_ended.loc[: max(days, round(1.6 * (needed or LONGEST_PLAN)))])
with actions:
    settings_button()
with right:
    upcoming_plans()
