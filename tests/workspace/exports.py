"""One simulated test, exported in many ways. Day 1 is 1 December 2025."""

from datetime import date, timedelta
from random import Random

VARIANTS = "AB"


def counted(days, variant, segment=""):
    """The visitors and the conversions."""
    draws = [Random(f"{day} {variant} {segment}") for day in days]
    return sum(draw.randint(950, 1050) for draw in draws), sum(draw.randint(45, 55) for draw in draws)


def visitors(days, segments=("",)):
    return sum(counted(days, variant, segment)[0] for variant in VARIANTS for segment in segments)


def written(day, spelling="%Y-%m-%d"):
    return f"{date(2025, 12, 1) + timedelta(day - 1):{spelling}}"


def table(rows, named=True):
    rows = [{"experiment": "t", **row} if named else row for row in rows]
    return "".join(",".join(map(str, cells)) + "\n" for cells in [rows[0], *(row.values() for row in rows)])


def daily(days, *, named=True, spelling="%Y-%m-%d", running=False, shares=None, segments=("",), variants=VARIANTS):
    """`shares` has the part of a day's figures that the export caught, where that is not all."""

    def row(day, variant, segment):
        figures = counted(range(1, day + 1) if running else [day], variant, segment)
        size, total = (int(each * (shares or {}).get(day, 1)) for each in figures)
        keys = {"date": written(day, spelling), "variant": variant} | ({"device": segment} if segment else {})
        return keys | {"visitors": size, "conversions": total}

    return table((row(day, variant, segment) for day in days for variant in variants for segment in segments), named)


def weekly(starts, since=1):
    def row(start, variant):
        size, total = counted(range(max(start, since), start + 7), variant)
        return {"week": written(start), "variant": variant, "visitors": size, "conversions": total}

    return table(row(start, variant) for start in starts for variant in VARIANTS)


def totals(days, *, named=True):
    columns = ("variant", "visitors", "conversions")
    return table((dict(zip(columns, (each, *counted(days, each)), strict=True)) for each in VARIANTS), named)


def one_variant(days, variant):
    rows = ((written(day), *counted([day], variant)) for day in days)
    return table((dict(zip(("date", "visitors", "conversions"), row, strict=True)) for row in rows), named=False)
