"""Yearly values in words, with the assumption that they rest on."""

from math import isfinite, isnan
from typing import Any, NamedTuple

import pandas as pd

from .. import wording
from ..analysis.money import daily_units
from ..analysis.portfolio.ledger import Unvalued
from ..analysis.portfolio.waiting import Uncosted
from ..analysis.results import Results
from ..domain.verdict import Verdict
from ..models import MODELS

ASSUMPTION = "A yearly value assumes that the lift holds for a year on all of its test's traffic."
UNVALUED = {
    Unvalued.ABSENT: "archived or no longer in the data",
    Unvalued.CONTROL: "control was shipped",
    Unvalued.BROKEN: "data to check",
    Unvalued.TOO_LITTLE: "too little data",
    Unvalued.NO_WORTH: "no worth is set",
    Unvalued.NO_DAYS: "no dates",
    Unvalued.NO_ODDS: "no lift to value",
}
UNCOSTED = {
    Uncosted.DECIDED: "decided",
    Uncosted.ENDED: "ended",
    Uncosted.BROKEN: "data to check",
    Uncosted.TOO_LITTLE: "too little data",
    Uncosted.GUARDRAIL: "may hurt a guardrail",
}


class Worth(NamedTuple):
    """The challenger's yearly value."""

    amount: str
    likely: str
    assumption: str


def money(amount: float, currency: str | None, *, exact: bool = False) -> str:
    """To three figures, or `exact`. A symbol touches the number, and a code such as EUR stands apart."""
    if not isfinite(amount):
        return wording.EMPTY
    size = abs(amount) if exact else float(f"{abs(amount):.3g}")
    digits = f"{size:,.12g}" if exact else f"{size:,.{0 if size >= 10 or not size else 2}f}"
    unit = f"{currency}\N{NO-BREAK SPACE}" if currency and currency[-1].isalpha() else currency or ""
    return f"{'−' if amount < 0 else ''}{unit}{digits}"


def money_range(lower: float, upper: float, currency: str | None) -> str:
    return wording.EMPTY if isnan(lower + upper) else f"{money(lower, currency)} to {money(upper, currency)}"


def worth_of(one: Results) -> Worth | None:
    """None where the experiment has no value, or one that would contradict its verdict."""
    it, currency = next(one.experiments.itertuples()), one.settings.currency
    if isnan(it.yearly_value) or it.verdict == Verdict.NEEDS_ANSWER or it.guardrail:
        return None
    variants = one.variants
    arm = next(variants[variants["metric"].eq(it.valued_metric) & variants["variant"].eq(it.challenger)].itertuples())
    return Worth(
        money(it.yearly_value, currency), money_range(it.yearly_lower, it.yearly_upper, currency), _assumption(one, arm)
    )


def worth_notes(one: Results) -> list[str]:
    """Sentences for a report."""
    if not (worth := worth_of(one)):
        return []
    variant = wording.quoted(one.experiments["challenger"].iloc[0])
    return [f"{variant} is worth about {worth.amount} a year ({worth.likely}). {worth.assumption}"]


def money_note(experiments: pd.DataFrame) -> list[str]:
    """The assumption, if any of these experiments has a value."""
    return [ASSUMPTION] if experiments["yearly_value"].notna().any() else []


def left_out(causes: pd.Series, words: dict[Any, str]) -> str:
    """Such as "3 (no dates), 1 (ended)"."""
    return ", ".join(f"{count:,} ({words[cause]})" for cause, count in causes.value_counts().items())


def _assumption(one: Results, arm: Any) -> str:
    model, measured = MODELS[arm.model], one.measured
    if arm.few_in_control or isnan(arm.lift):
        change = f"a change of {model.format_difference(arm.difference)}"
    elif isnan(arm.realistic_lift):
        change = f"the measured {wording.lift(arm.lift)}"
    else:
        change = f"the expected {wording.lift(arm.realistic_lift)}"
    units = (model.unit_title if model.direction > 0 else model.total_title).lower()
    traffic = f"{wording.count(daily_units(measured)[arm.Index])} {units} a day"
    worth = money(measured.arms.metric.worth[arm.Index], one.settings.currency, exact=True)
    metric = wording.quoted(arm.metric)
    return f"This assumes that {change} on {metric} holds for a year at {traffic}, with one unit worth {worth}."
