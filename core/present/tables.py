"""Results as tables of text for people to read, the same on screens, in reports and in the terminal."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .. import wording
from ..analysis.health import CHECKS
from ..analysis.results import Results
from ..domain.metric import Goal, Role
from ..domain.verdict import Verdict
from ..models import MODELS
from ..wording import EMPTY
from .counting import metric_titles
from .labels import LABELS, VERDICTS, to_do
from .money import money
from .plans import call_due, has_and_needs
from .shown import effects, risk, shown

ROLE_ORDER = {Role.PRIMARY: 1, Role.GUARDRAIL: 2, Role.SECONDARY: 3}


def decisions_first(experiments: pd.DataFrame) -> pd.DataFrame:
    """By verdict and, within one, the best supported gain first."""
    urgency = experiments["verdict"].map(list(VERDICTS).index).to_numpy(float)
    sure_gain = np.where(experiments["goal"] == Goal.LOWER, -experiments["lift_upper"], experiments["lift_lower"])
    return experiments.iloc[
        np.lexsort((-sure_gain.astype(float), experiments["few_in_control"].to_numpy(bool), urgency))
    ]


ORDERS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "Decisions first": lambda rows: rows,
    "Largest lift": lambda rows: rows.sort_values(["few_in_control", "lift"], ascending=[True, False]),
    "Smallest lift": lambda rows: rows.sort_values(["few_in_control", "lift"]),
    "Surest leader": lambda rows: rows.sort_values("p_best", ascending=False, kind="stable"),
    "Soonest decision": lambda rows: rows.sort_values(["days_to_call", "days_left_low"]),
    "Most valuable": lambda rows: rows.sort_values("yearly_value", ascending=False, kind="stable"),
    "Name": lambda rows: rows.sort_values("experiment", key=lambda names: names.str.lower()),
    "Owner": lambda rows: rows.sort_values("owner", kind="stable"),
}
# The order that a click on a column's heading asks for.
ORDER_OF = {"Experiment": "Name", "Verdict": "Decisions first", "Chance best": "Surest leader", "Owner": "Owner"}
ORDER_OF |= {"Lift": "Largest lift", "Likely range": "Largest lift", "Call due": "Soonest decision"}
ORDER_OF |= {"A year": "Most valuable"}


def headline(experiments: pd.DataFrame) -> str:
    total, decided = wording.plural(len(experiments), "experiment"), experiments["decision"].notna()
    parts = [to_do(experiments["verdict"][~decided]), f"{decided.sum():,} decided" if decided.any() else ""]
    told = ", ".join(filter(None, parts))
    return f"{total}: {told}." if told else f"{total}."


def health(flags: str) -> str:
    return ", ".join(CHECKS[code].title for code in flags.split(";")) if flags else "OK"


def portfolio(experiments: pd.DataFrame, currency: str | None = None) -> pd.DataFrame:
    """One row an experiment. Lift is that of the winner, or else of the best variant other than control."""
    rows = shown(experiments)
    each = list(rows.itertuples())
    table = pd.DataFrame(
        {
            "Experiment": rows["experiment"],
            "Verdict": rows["verdict"].map(LABELS),
            "Leader": rows["leader"].fillna(EMPTY).map(lambda name: wording.clipped(name, 22)),
            "Chance best": rows["p_best"].map(wording.chance),
            "Lift": effects(rows),
            "Likely range": list(map(wording.span, rows["lift_lower"], rows["lift_upper"])),
            "Expect": rows["realistic_lift"].map(wording.lift),
            "A year": rows["yearly_value"].map(lambda amount: money(amount, currency)),
            "Has / needs": list(map(has_and_needs, each)),
            "Call due": list(map(call_due, each)),
            "Health and notes": list(map(_notes, each)),
            "Owner": rows["owner"].fillna(""),
        },
        rows.index,
    )
    return _without_empty(table, "Expect", "A year", "Has / needs", "Call due", "Owner")


def _notes(it: Any) -> str:
    """Whatever keeps a row from being read at face value."""
    notes = [
        health(it.flags) if it.flags else "",
        f"{'Hurts' if it.verdict == Verdict.KEEP_CONTROL else 'May hurt'} {it.guardrail}" if it.guardrail else "",
        "Lower is better" if it.goal == Goal.LOWER else "",
        "" if np.isnan(it.margin) else f"Margin of {wording.percent(it.margin)}",
    ]
    return " · ".join(filter(None, notes)) or "OK"


def variants(one: Results, metric: str) -> pd.DataFrame:
    """One row a variant, for one metric of one experiment."""
    rows = shown(one.variants[one.variants["metric"] == metric])
    model = MODELS[rows["model"].iloc[0]]
    resolution = (rows["estimate_upper"] - rows["estimate_lower"]).min() / 2
    observed, lower, upper = (
        rows[name].map(lambda value: model.format(value, resolution))
        for name in ("observed", "estimate_lower", "estimate_upper")
    )
    needs_label = rows["is_control"] & rows["variant"].str.lower().ne("control")
    counted = {model.size_title: rows["sample_size"].map(wording.count)}
    if model.total_title:
        counted[model.total_title] = rows["total"].map(wording.count)
    table = pd.DataFrame(
        {
            "Variant": rows["variant"].mask(needs_label, rows["variant"] + " (control)"),
            **counted,
            "Observed": observed,
            "True value": (lower + " to " + upper).where(rows["estimate_lower"].notna(), EMPTY),
            "Chance best": rows["p_best"].map(wording.chance),
            "Beats control": rows["p_beat_control"].map(wording.chance),
            "Lift": effects(rows),
            "Likely range": likely_ranges(one, rows),
            "Expect": rows["realistic_lift"].map(wording.lift),
            "A year": rows["yearly_value"].map(lambda amount: money(amount, one.settings.currency)),
            "Risk": [risk(row.expected_loss, row.estimate, model) for row in rows.itertuples()],
        }
    )
    return _without_empty(table, "Expect", "A year")


def likely_ranges(one: Results, rows: pd.DataFrame) -> list[str]:
    """For shown rows of the variants table: the interval of the lift, or of the difference that stands in for it."""

    def likely(row: Any) -> str:
        if np.isnan(row.difference):
            return wording.span(row.lift_lower, row.lift_upper)
        return " to ".join(map(MODELS[row.model].format_difference, one.difference_interval(row.Index)))

    return [likely(row) for row in rows.itertuples()]


def scorecard(one: Results) -> pd.DataFrame:
    """Every metric against every variant. The first three columns describe the metric; the rest are variants."""
    rows = shown(one.variants)
    marks = _marks(one, rows)
    cells = [
        MODELS[row.model].format(row.observed) if effect == EMPTY else effect + mark
        for row, effect, mark in zip(rows.itertuples(), effects(rows), marks, strict=True)
    ]
    metrics = rows.drop_duplicates("metric")
    guessed = np.where(one.measured.arms.metric.goal_guessed[metrics.index], " (a guess)", "")
    goals = metrics["goal"].str.title() + guessed
    about = {
        "Metric": metrics["metric"].map(metric_titles(one)),
        "Role": metrics["role"].str.title(),
        "Better is": goals,
    }
    names = [f"“{name}”" for name in rows["variant"].unique()]
    by_variant = pd.DataFrame(np.reshape(cells, (len(metrics), -1)), metrics.index, names)
    return pd.DataFrame(about).join(by_variant).loc[metrics["role"].map(ROLE_ORDER).sort_values(kind="stable").index]


def _marks(one: Results, rows: pd.DataFrame) -> np.ndarray:
    """A clear result is called better or worse only where someone has said which way is which."""
    significance, metric = one.measured.significance[rows.index], one.measured.arms.metric[rows.index]
    clear, rose = significance.better | significance.worse, significance.better == (metric.sign > 0)
    likely_worse = 1 - rows["p_beat_control"].to_numpy() >= one.settings.guardrail_bar
    cases = {
        "  ✓ within margin": significance.better & (significance.slack != 0),
        "  ✗ beyond margin": significance.worse & (significance.slack != 0),
        "  ↑ higher": clear & metric.goal_guessed & rose,
        "  ↓ lower": clear & metric.goal_guessed,
        "  ✓ better": significance.better,
        "  ✗ worse": significance.worse,
        "  ! likely worse": metric.is_guardrail & ~metric.goal_unknown & likely_worse,
    }
    return np.select(list(cases.values()), list(cases), "")


def problems(found: pd.DataFrame) -> pd.DataFrame:
    return found[["file", "line", "column", "problem", "fix"]].astype("str").fillna("").rename(columns=str.title)


def _without_empty(table: pd.DataFrame, *optional: str) -> pd.DataFrame:
    return table.drop(columns=[name for name in optional if table[name].isin(["", EMPTY]).all()])
