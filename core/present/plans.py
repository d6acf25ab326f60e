"""Where an experiment stands in its plan, in words. Each function takes its row of the experiments table."""

from math import floor, inf, isnan
from typing import Any

import pandas as pd

from .. import wording
from ..domain.verdict import Verdict


def is_running(it: Any) -> bool:
    """It awaits a call, and nobody has recorded a decision."""
    return it.verdict in (Verdict.KEEP_RUNNING, Verdict.TOO_EARLY) and pd.isna(it.decision)


def has(chance: float) -> str:
    """A chance that stands beside its bar, with the digits that it takes to tell them apart."""
    return wording.bar(chance, floor) if 0.99 < chance < 1 - 1e-7 else wording.chance(chance)


def has_and_needs(it: Any) -> str:
    """Empty unless it is running. One that is too early has no chance to show."""
    if not is_running(it):
        return ""
    return f"{wording.EMPTY if it.too_little else has(it.chance)} / {wording.bar(it.needed)}"


def call_due(it: Any) -> str:
    """The plan's last day, or else the day by which a call has an even chance. Empty unless it is running."""
    if not is_running(it):
        return ""
    if isnan(it.days):
        return "Needs dates"
    if isnan(it.days_to_call):
        return "Needs a plan"
    if it.days_to_call == inf:
        return "Over a year"
    when = f"day {it.days + it.days_to_call:.0f}" if pd.isna(it.call_date) else f"{it.call_date.day} {it.call_date:%b}"
    return f"~{when}" if isnan(it.planned_days) else f"By {when}"


def outlook(it: Any) -> str:
    """The same as a sentence, for one that is running."""
    if isnan(it.days):
        return "With dated rows, it gets a date." if isnan(it.planned_days) else "Its plan needs dated rows to apply."
    if isnan(it.days_to_call):
        return "No date can be forecast. A planned length gives it one."
    if it.days_to_call == inf:
        return "A call is unlikely within a year at this traffic."
    day = it.days + it.days_to_call
    when = f"day {day:.0f}" if pd.isna(it.call_date) else wording.day(it.call_date)
    if isnan(it.planned_days):
        return f"A call has an even chance by {when} at this traffic."
    return f"It gets its final call on {when}, after {wording.plural(it.days_to_call, 'more day')}."


def plan_facts(it: Any) -> list[str]:
    """Phrases for what is stated of it, other than its hypothesis, owner and link."""
    found = [] if isnan(it.planned_days) else [f"planned for {wording.plural(it.planned_days, 'day')}"]
    if not isnan(it.margin):
        found.append(f"a loss under {wording.percent(it.margin)} will do")
    return found + ([f"tagged {wording.clipped(it.tags, 120)}"] if pd.notna(it.tags) and it.tags else [])


def plan_notes(it: Any) -> list[str]:
    """Sentences for a report."""
    notes = [
        f"{name.title()}: {text}" for name in ("hypothesis", "owner", "link") if _is_text(text := getattr(it, name))
    ]
    if phrases := ", ".join(plan_facts(it)):
        notes.append(f"{phrases[0].upper()}{phrases[1:]}.")
    if is_running(it) and not it.too_little:
        notes.append(f"It has {has(it.chance)} and needs {wording.bar(it.needed)} today. {outlook(it)}")
    elif is_running(it):
        notes.append(outlook(it))
    return notes


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value)
