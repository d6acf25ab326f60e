"""The live sources that cannot be read, or that have stopped getting new days."""

from collections.abc import Iterator, Mapping
from datetime import date

import pandas as pd

from ...analysis.portfolio.news import OPEN, Change
from ...analysis.results import Results
from ...domain.counts import Counts
from ...meaning.statements import fold
from ...present.news import Item
from ...wording import day
from ..feed import Fetched


def subject_of(source: str) -> str:
    """No experiment's folded name starts with a space."""
    return f" {fold(source)}"


def stale_sources(live: Mapping[str, Fetched[Counts]], results: Results, today: date) -> Iterator[Item]:
    """A source whose tests all have their verdict or their decision is expected to go quiet."""
    rows = results.experiments
    awaited = rows["experiment"][rows["verdict"].isin(OPEN) & rows["decision"].isna()]
    for name, source in live.items():
        if source.error:
            yield Item(subject_of(name), Change.STALE_SOURCE, name, f"Its figures are old or missing. {source.error}")
        elif source.value and source.value.table["experiment"].isin(awaited).any():
            table = source.value.table
            dates = table["period_end"].fillna(table["date"]).dropna().drop_duplicates().nlargest(2).tolist()
            # The next row is due a step after the last, which for weekly rows is a week.
            if dates and (pd.Timestamp(today) - dates[0] - (dates[0] - dates[-1])).days > results.settings.stale_days:
                yield Item(
                    subject_of(name), Change.STALE_SOURCE, name, f"It has had nothing new since {day(dates[0])}."
                )
