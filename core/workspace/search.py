"""Finding experiments by what was written of them, and by when."""

import re
from collections.abc import Mapping
from datetime import date

import pandas as pd

# What a question has besides its subject, as in "what did we learn about checkout last quarter?"
FILLER = re.compile(
    r"\b(?:what|which|how|did|do|does|have|has|was|were|we|our|i|learn(?:ed|t)?|know|find|found|try|tried|run|ran"
    r"|test(?:s|ed)?|experiments?|about|on|in|of|for|from|during|the|an?)\b|[?]"
)
UNITS = {"month": "M", "quarter": "Q", "year": "Y"}
PERIOD_CODE = re.compile(r"20\d\d(?:Q[1-4]|-(?:0[1-9]|1[0-2]))?")


def recent_periods(today: date) -> dict[str, pd.Period]:
    """By name, from "this month" to "last year"."""
    steps = {"this": 0, "last": 1}
    return {
        f"{word} {unit}": pd.Period(today, code) - back for unit, code in UNITS.items() for word, back in steps.items()
    }


def period_of(code: str) -> pd.Period | None:
    """A year, a quarter or a month, as a link has it: 2026, 2026Q4 or 2026-12."""
    return pd.Period(code) if PERIOD_CODE.fullmatch(code) else None


def period_labels(today: date, first: date | None) -> dict[str, str]:
    """By code: the recent periods, and then the earlier quarters back to the `first` day of any experiment."""
    labels = {str(period): name.capitalize() for name, period in recent_periods(today).items()}
    earlier = pd.period_range(max(first, date(2000, 1, 1)), pd.Period(today, "Q") - 2, freq="Q")[::-1] if first else []
    return labels | {str(quarter): f"Q{quarter.quarter} {quarter.year}" for quarter in earlier}


def understood(words: str, today: date) -> tuple[str, pd.Period | None]:
    """A question's subject, and the period that it names."""
    words, named = words.casefold(), None
    for name, period in recent_periods(today).items():
        if name in words:
            words, named = words.replace(name, " "), period
    if found := re.search(r"\bq([1-4]) (20\d\d)\b", words):
        words, named = words.replace(found[0], " "), period_of(f"{found[2]}Q{found[1]}")
    return " ".join(FILLER.sub(" ", words).split()), named


def having(texts: pd.Series, words: str) -> pd.Series:
    """Marks the lower-case `texts` that hold every one of the `words`."""
    matches = pd.Series(True, texts.index)
    for word in words.lower().split():
        matches &= texts.str.contains(word, regex=False)
    return matches


def spans(experiments: pd.DataFrame, notes: pd.DataFrame, updated: Mapping[str, pd.Timestamp]) -> pd.DataFrame:
    """The `start` and `end` of each time that an `experiment` ran, was decided or got a note.

    Args:
        experiments: The experiments table.
        notes: Each with its `experiment` and the time that it was made `at`.
        updated: When each was last imported, which stands in for the days of one that has no dates.
    """
    names, last = experiments["experiment"], experiments["last_date"]
    ran = pd.DataFrame(
        {"experiment": names, "start": last - pd.to_timedelta(experiments["days"] - 1, "D"), "end": last}
    )
    moments = [
        (names[last.isna()], names[last.isna()].map(updated)),
        (names, experiments["decided_at"]),
        (notes["experiment"], notes["at"]),
    ]
    days = ((own, pd.to_datetime(at, utc=True).dt.tz_localize(None)) for own, at in moments)
    return pd.concat([ran, *(pd.DataFrame({"experiment": own, "start": at, "end": at}) for own, at in days)]).dropna()
