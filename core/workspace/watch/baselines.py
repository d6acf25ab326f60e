"""A live source has no last import to go back to, so its news is judged against a reading from about a week ago."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Self

import pandas as pd

from ...analysis.portfolio.news import RECENT
from ...domain.counts import Counts, times


@dataclass(frozen=True, eq=False)
class Baseline:
    """Two readings take turns, so that the one in use is one to two weeks old."""

    newer: Counts
    since: datetime
    older: Counts | None = None

    def after(self, reading: Counts, at: datetime) -> Self:
        return replace(self, newer=reading, since=at, older=self.newer) if at - self.since >= RECENT else self

    @cached_property
    def counts(self) -> Counts:
        """In the app's first week, the first reading without its last week of days."""
        if self.older:
            return self.older
        table = self.newer.table
        time = pd.Series(times(table))
        last = time.groupby(table["experiment"].where(table["date"].isna(), "")).transform("max")
        return Counts(table[~(time > last - RECENT.days)].reset_index(drop=True))
