"""How numbers and names are written, the same on every screen and in every report."""

import math
from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache

EMPTY = "–"


def chance(p: float) -> str:
    """Never 0% or 100%."""
    if math.isnan(p):
        return EMPTY
    if p > 0.999:
        return ">99.9%"
    return "<0.1%" if p < 0.001 else f"{short_of_the_bar(p):.1%}"


def short_of_the_bar(p: float) -> float:
    """A high chance, cut to a tenth of a point, so that no rounding can take it across a bar such as 98%."""
    return math.floor(p * 1000 + 1e-6) / 1000 if 0.89 < p <= 0.999 else p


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
    if math.isnan(change):
        return EMPTY
    size, sign = abs(change) * 100, "−" if change < 0 else "+"
    if 0.095 <= size < 100:
        return f"{sign}{size:.1f}%"
    return f"{sign}{size:,.{0 if size >= 100 else 2 if size >= 0.0095 else 3}f}%" if size else "0%"


def span(lower: float, upper: float) -> str:
    return EMPTY if math.isnan(lower + upper) else f"{lift(lower)} to {lift(upper)}"


def number(value: float, resolution: float = math.nan) -> str:
    """Three significant digits, or as many as it takes to show a difference of `resolution`."""
    if not math.isfinite(value):
        return EMPTY
    scale = min(abs(value) / 100, resolution / 10) if resolution > 0 else abs(value) / 100
    digits = min(max(-math.floor(math.log10(scale)), 0), 12) if scale else 0
    return f"{value:,.{digits}f}".replace("-", "−")


def count(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value % 1 == 0 else number(value)


@lru_cache(maxsize=1024)
def clipped(name: str, most: int = 60) -> str:
    """Long names often differ only at the end, so the middle goes."""
    return name if len(name) <= most else f"{name[: most - most // 3 - 1]}…{name[-(most // 3) :]}"


@lru_cache(maxsize=1024)
def quoted(name: str) -> str:
    """A name or a cell, on one line and short enough for a sentence."""
    line = " ".join(name.split()) if len(name) < 1000 else " ".join(f"{name[:200]} {name[-200:]}".split())
    return f"“{clipped(line)}”"


def plan(shares: Iterable[float]) -> str:
    """A traffic split, such as 90/10."""
    parts = [f"{share * 100:.0f}" for share in shares]
    return "/".join(parts) if len(parts) <= 8 else "/".join(parts[:7]) + "/…"


def plural(amount: float, noun: str, nouns: str = "") -> str:
    return f"{amount:,.0f} {noun if round(amount) == 1 else nouns or noun + 's'}"


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def listed(names: Iterable[object], most: int = 6) -> str:
    """Quoted names as a phrase: “a”, “b” and 3 more."""
    parts = [quoted(str(name)) for name in names]
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
