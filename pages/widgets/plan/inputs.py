"""What is known of the test to come. The address holds all of it."""

from math import isnan
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from core import Plan, Settings
from core.analysis.portfolio.baselines import baselines
from core.domain.definitions import LONGEST_PLAN
from core.domain.metric import Goal
from core.meaning.statements import fold
from core.models import MODELS, Model
from core.present.definitions import FIELDS
from core.workspace.board import Board
from pages.shell import address
from pages.widgets import controls

LOWEST_RATE, HIGHEST_RATE = 0.001, 99.9  # per cent
LOWEST, HIGHEST, MOST_VISITORS = 1e-9, 1e12, 10**9
COPIED = ["past", "measure", "kind", "rate", "sd", "left", "better"]


class Asked(NamedTuple):
    plan: Plan
    lift: float  # the true one that it should find
    days: int  # that can be spared


def plan_inputs(board: Board, settings: Settings) -> Asked:
    """Raises ValueError, once all the inputs are shown, if no test could be like that."""
    past = baselines(board.results)
    if (fall := address.number("lift", 0.0, -99.0, 0.0)) < 0:  # a link may give the direction by a minus sign
        address.change(lift=-fall, better=Goal.LOWER)
    source = _past_experiment(board, past[past["decides"].astype(bool)].set_index("experiment", drop=False))
    metric, model, usual = _metric(past.drop_duplicates(["metric", "model"]), settings)
    base_rate, sd = _baseline(model)
    per_day = f"{model.unit_title} a day, in all"
    daily = controls.number(per_day, "daily", 2200, 1, MOST_VISITORS, clears=["past"], step=100)
    if source is not None and isnan(source["daily_visitors"]):
        st.warning(
            "That experiment has no dates, so this figure is not its own. Type the right one.", icon=":material/edit:"
        )

    with st.grid(2, min_column_width=110):
        variants = controls.number("Variants", "variants", 2, 2, 20, clears=["shares"], help="With control.")
        tip = "A share for each variant, the control's first, such as 90/10."
        split = controls.text("Split", "shares", placeholder="Even", help=tip).strip() or None
        margin = address.number("loss", 0.0, 0.0, 99.0)
        tip = "10% turns a 5.0% rate into 5.5%, or into 4.5% where lower is better."
        look: dict[str, Any] = {"step": 1.0, "format": "%g"}
        gain = controls.number("Gain to find (%)", "lift", 10.0, 0.0, 1000.0, help=tip, disabled=margin > 0, **look)
        goal = controls.select("Better is", "better", FIELDS["goal"].choices, usual)
    days = controls.number("Days you can spare", "days", 28, 1, LONGEST_PLAN)
    with st.expander("Margin and history", expanded=bool(address.texts(["loss", "left"]))):
        controls.number("Not worse than (%)", "loss", 0.0, 0.0, 99.0, help=FIELDS["own_margin"].meaning, **look)
        tip = "What people did before a test explains some of the noise. A past experiment shows how much is left."
        left = controls.number("Variance left after history (%)", "left", 100.0, 1.0, 100.0, help=tip, **look)

    plan = Plan(
        base_rate=base_rate,
        daily_visitors=daily,
        variants=variants,
        split=split,
        model=model.name,
        sd=sd,
        variance_left=left / 100,
        metric=metric or None,
        goal=goal,
        margin=round(margin / 100, 9) or None,
        settings=settings,
    )
    return Asked(plan, 0 if margin else gain / 100 * (-1 if goal == Goal.LOWER else 1), days)


def _past_experiment(board: Board, past: pd.DataFrame) -> pd.Series | None:
    """Choosing one copies its deciding metric's figures."""

    def choose(name: str | None) -> None:
        address.change(**({} if name is None else _figures_of(past.loc[name])) | {"past": name})

    names = controls.as_labels([name for name in board.names if name in past.index])
    chosen = address.choice("past", names)
    prompt = "Choose a sample experiment" if board.is_sample else "Choose an experiment"
    controls.picker("Start from a past experiment", "past", names, chosen, choose, placeholder=prompt)
    return None if chosen is None else past.loc[chosen]


def _metric(newest: pd.DataFrame, settings: Settings) -> tuple[str, Model, Goal]:
    """Its name if it has one, its model, and its usual direction. At first it is one that has a prior, if any has."""
    known = {(row.metric, row.model): row for _, row in newest.sort_values("metric").iterrows()}
    labels = {("", code): f"Any: {model.title.lower()}" for code, model in MODELS.items()}
    labels = {key: key[0] for key in known} | labels
    believed = set(map(fold, settings.priors))
    first = next(
        (key for key in known if fold(key[0]) in believed and MODELS[key[1]].is_proportion), ("", "conversion")
    )
    chosen = address.text("measure"), address.text("kind")

    def choose(key: tuple[str, str]) -> None:
        blank = dict.fromkeys(COPIED) | {"kind": key[1]}
        address.change(**_figures_of(known[key]) if key in known else blank)

    name, code = chosen = chosen if chosen in labels else first
    tip = "One of yours brings its prior, its direction and its newest experiment's figures."
    controls.picker(FIELDS["primary"].label, "measure", labels, chosen, choose, help=tip)
    usual = Goal.LOWER if MODELS[code].direction < 0 else Goal.HIGHER
    return name, MODELS[code], Goal(known[chosen].goal) if chosen in known else usual


def _baseline(model: Model) -> tuple[float, float | None]:
    look: dict[str, Any] = {"clears": ["past"], "step": 0.5, "format": "%g"}
    if model.is_proportion:
        look["clears"] = ["past", "sd"]
        value = controls.number(f"{model.title} today (%)", "rate", 5.0, LOWEST_RATE, HIGHEST_RATE, **look) / 100
    else:
        value = controls.number(f"{model.title} today", "rate", 5.0, LOWEST, HIGHEST, **look)
    if model.counts_events and not address.number("sd", 0.0, LOWEST, HIGHEST):
        return value, None
    tip = "Between visitors, or between a ratio's orders. For revenue per visitor it is often 5 times the mean."
    look["clears"] = ["past"]
    return value, controls.number("Standard deviation", "sd", 25.0, LOWEST, HIGHEST, help=tip, **look)


def _figures_of(baseline: pd.Series) -> dict[str, object]:
    """As parameters of the address."""

    def rounded(value: float, low: float, high: float) -> float | None:
        return None if isnan(value) else min(max(float(f"{value:.3g}"), low), high)

    is_share, daily = MODELS[baseline["model"]].is_proportion, baseline["daily_visitors"]
    rate = (
        (100 * baseline["base_rate"], LOWEST_RATE, HIGHEST_RATE)
        if is_share
        else (baseline["base_rate"], LOWEST, HIGHEST)
    )
    return {
        "past": baseline["experiment"],
        "measure": baseline["metric"],
        "kind": baseline["model"],
        "better": baseline["goal"],
        "rate": rounded(*rate),
        "sd": rounded(baseline["sd"], LOWEST, HIGHEST),
        "left": rounded(100 * baseline["variance_left"], 1, 100) if baseline["variance_left"] < 1 else None,
    } | ({} if isnan(daily) else {"daily": min(max(round(daily), 1), MOST_VISITORS)})
