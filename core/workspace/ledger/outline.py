"""A counts table boiled down to a few numbers for each arm, on which a file is compared with what is saved."""

from functools import cached_property

import numpy as np
import pandas as pd

from ...meaning.numbering import Numbering
from ...meaning.statements import fold
from ...models import MODELS
from ...reading.cells import any_in, firsts
from ...reading.combining.periods import period_lengths


class Outline:
    """A `size` is visitors or their like. A `total` is conversions or their like, and empty for an average."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    @cached_property
    def arms(self) -> pd.DataFrame:
        """One row for each `arm`.

        Its columns are the names (metric and variant folded), `model`, `cumulative` and `by_date`; the `first` and
        `last` time, and the `period` of a row in days; `size` and `total` for all days; `first_size`, `last_size` and
        `last_total` for one time; and its `segments`, which are empty if it has overall rows.
        """
        rows, table = self._rows, self._table
        by_arm = rows.groupby("arm")
        first, last = by_arm["time"].min(), by_arm["time"].max()
        opening, closing = (self._sums(self._on(times)) for times in (first, last))
        starts = firsts(rows["arm"].to_numpy())
        names = table[["experiment", "metric", "variant", "model", "cumulative", "date"]].take(rows.index[starts])
        names = names.set_index(first.index)
        periods = period_lengths(rows["arm"].to_numpy(), rows["time"].to_numpy(), table["date"].take(rows.index))
        arms = names.drop(columns="date").assign(
            metric=_folded(names["metric"]),
            variant=_folded(names["variant"]),
            label=names["variant"],
            by_date=names["date"].notna(),
            first=first,
            last=last,
            period=np.where(names["cumulative"], 1, periods[starts]),
            first_size=opening["size"],
            last_size=closing["size"],
            last_total=closing["total"],
            segments=self._segments().reindex(first.index, fill_value=frozenset()),
        )
        return arms.join(self._sums(rows).mask(names["cumulative"], closing, axis="index")).reset_index()

    def days_of(self, arms: pd.Series, start: pd.Series, end: pd.Series) -> pd.DataFrame:
        """The `size` and `total` of each of these arms, by its `place` among them and the `time` between its bounds."""
        rows = self._rows[self._rows["time"].between(start.min(), end.max())]
        spans = pd.DataFrame({"arm": arms, "start": start, "end": end, "place": arms.index})
        rows = rows.merge(spans)
        rows = rows[rows["time"].between(rows["start"], rows["end"])]
        return rows.groupby(["place", "time"])[["size", "total"]].sum()

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """The rows that count towards the totals: the overall ones, or the segments of a metric that has none."""
        table, numbering = self._table, Numbering(self._table)
        overall = table["segment"].isna().to_numpy()
        size, total = np.zeros((2, len(table)))
        for name in table["model"].unique():
            model, own = MODELS[name], table["model"].eq(name).to_numpy()
            size[own], values = (table[column].fillna(0).to_numpy()[own] for column in model.columns)
            total[own] = np.nan if model.is_average else values
        rows = pd.DataFrame({"arm": numbering.arm, "time": numbering.time, "size": size, "total": total})
        return rows if overall.all() else rows[overall | ~any_in(numbering.metric, overall)]

    def _on(self, times: pd.Series) -> pd.DataFrame:
        """The rows at each arm's one of these `times`, and those that have no time."""
        rows = self._rows
        return rows[rows["time"].isna() | (rows["time"] == times.to_numpy()[rows["arm"]])]

    def _segments(self) -> pd.Series:
        rows = self._rows[self._table["segment"].notna().to_numpy()[self._rows.index]]
        named = rows[["arm"]].assign(segment=self._table["segment"].array.take(rows.index)).drop_duplicates()
        return _folded(named["segment"]).astype(object).groupby(named["arm"]).agg(frozenset)

    @staticmethod
    def _sums(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.groupby("arm")[["size", "total"]].sum(min_count=1)


def _folded(names: pd.Series) -> pd.Series:
    return names.map({name: fold(name) for name in names.unique()})
