"""How numbers, names and verdicts are written, the same on every screen and in every report."""

import math
from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache

# In the order that a manager should see them.
VERDICTS = {
    "ship": ("Ship", "A variant beats control at the decision bar."),
    "check_data": ("Check data", "Something in the data is broken, so the numbers cannot be trusted yet."),
    "keep_control": ("Keep control", "Every variant is worse, or unlikely to win by enough to matter."),
    "no_difference": ("No difference", "Any difference is too small to matter. Either choice is fine."),
    "keep_running": ("Keep running", "There is no clear answer yet."),
    "too_early": ("Too early", "There is too little data to say anything."),
    "inconclusive": ("Inconclusive", "The experiment ended without a clear answer."),
}
LABELS = {code: label for code, (label, _) in VERDICTS.items()}

CALLS = {
    "check_data": "Check the data first",
    "no_difference": "Either choice is fine",
    "too_early": "Too early to tell",
}

TERMS = {
    "leader": "The variant most likely to be the best.",
    "p_best": "The chance that this variant is truly the best of all, given the data so far.",
    "p_beat_control": "The chance that this variant is truly better than control.",
    "lift": "The change from control, as a share of control. +10% turns a 5.0% rate into 5.5%.",
    "realistic_lift": "Winners look better than they are. This is the lift to expect, judging by the portfolio.",
    "risk": "What you would lose, on average, by choosing this variant now rather than the true best.",
    "time_left": "By the first figure a decision has one chance in four, and by the second three in four.",
    "health": "Checks on the data itself, such as whether traffic was split as planned.",
}

MODELS = {
    "conversion": "Conversion rate",
    "rate": "Events per unit of exposure",
    "wait": "Mean wait",
    "mean": "Mean per visitor",
}
SIZES = {"conversion": "Visitors", "rate": "Exposure", "wait": "Total time", "mean": "Visitors"}
EMPTY = "–"


def chance(p: float) -> str:
    """Never 0% or 100%, and never rounded up across a bar such as 99.5%."""
    if p != p:
        return EMPTY
    if p > 0.999:
        return ">99.9%"
    return "<0.1%" if p < 0.001 else f"{math.floor(p * 1000 + 1e-6) / 10 if p > 0.99 else p * 100:.1f}%"


@lru_cache(maxsize=256)
def bar(p: float, rounding: Callable[[float], int] = math.ceil) -> str:
    """A chance close to 1, to two figures of what is left: 99.84%, 99.995%."""
    scale = 10 ** (1 - math.floor(math.log10(max(1 - p, 1e-8))))
    return f"{min(rounding(round(p * scale, 6)), scale - 1) / scale * 100:.10g}%"


def rough(p: float) -> str:
    """A simulated chance, which is good only to the nearest point."""
    return ">99%" if p > 0.99 else "<1%" if p < 0.01 else f"{p:.0%}"


@lru_cache(maxsize=256)
def percent(share: float) -> str:
    """A setting, as short as it can be written."""
    return f"{share * 100:.5g}%"


def lift(change: float) -> str:
    if change != change:
        return EMPTY
    size, sign = abs(change) * 100, "−" if change < 0 else "+"
    if 0.095 <= size < 100:
        return f"{sign}{size:.1f}%"
    return f"{sign}{size:,.{0 if size >= 100 else 2 if size >= 0.0095 else 3}f}%" if size else "0%"


def span(lower: float, upper: float) -> str:
    return EMPTY if lower != lower or upper != upper else f"{lift(lower)} to {lift(upper)}"


def number(value: float, resolution: float = math.nan) -> str:
    """Three significant digits, or as many as it takes to show a difference of `resolution`."""
    if not math.isfinite(value):
        return EMPTY
    scale = min(abs(value) / 100, resolution / 10) if resolution > 0 else abs(value) / 100
    digits = min(max(-math.floor(math.log10(scale)), 0), 12) if scale else 0
    return f"{value:,.{digits}f}".replace("-", "−")


def count(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value % 1 == 0 else number(value)


def amount(value: float, model: str, resolution: float = math.nan) -> str:
    """A value in its metric's own units."""
    return (
        number(value * 100, resolution * 100) + "%"
        if model == "conversion" and value == value
        else number(value, resolution)
    )


def gap(value: float, model: str, signed: bool = True) -> str:
    """A difference in a metric's own units: points, for a conversion rate."""
    if value != value:
        return EMPTY
    text = number(value * 100) + " pts" if model == "conversion" else number(value)
    return "+" + text if signed and value >= 0 else text


def risk(loss: float, estimate: float, model: str) -> str:
    """Expected loss as a share of the variant's own value, where that is positive."""
    if not estimate > 0 or loss > estimate * 10:
        return gap(loss, model, signed=False)
    return "<0.01%" if loss < estimate * 1e-4 else lift(loss / estimate).lstrip("+")


def change(relative: float, difference: float, model: str) -> str:
    """A lift or, where there is none to show, the plain difference."""
    return lift(relative) if relative == relative else gap(difference, model)


@lru_cache(maxsize=1024)
def clipped(name: str, most: int = 60) -> str:
    """Long names often differ only at the end, so the middle goes."""
    return name if len(name) <= most else f"{name[: most - most // 3 - 1]}…{name[-(most // 3) :]}"


@lru_cache(maxsize=1024)
def quoted(name: str) -> str:
    return f"“{clipped(name)}”"


def call(verdict: str, winner: str, control: str) -> str:
    """The decision in a few words. Every reason opens with it."""
    if verdict in ("ship", "keep_control"):
        return f"Ship {quoted(winner)}" if verdict == "ship" else f"Keep {quoted(control)}"
    return CALLS.get(verdict) or LABELS[verdict]


def plan(shares: Iterable[float]) -> str:
    """A traffic split, such as 90/10."""
    parts = [f"{share * 100:.0f}" for share in shares]
    return "/".join(parts) if len(parts) <= 8 else "/".join(parts[:7]) + "/…"


def plural(amount: float, noun: str, nouns: str = "") -> str:
    return f"{amount:,.0f} {noun if round(amount) == 1 else nouns or noun + 's'}"


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"
