"""A counts table boiled down to a few numbers for each arm, on which a file is compared with what is saved."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from ...domain.counts import stated_lengths
from ...meaning.numbering import Numbering
from ...models import MODELS
from ...reading.cells import any_in, firsts, fold, group
from ...reading.combining.periods import TIMES, WEEK, period_lengths
from ...reading.combining.pile import numbered, with_periods_dated

ARM = ["experiment", "metric", "variant"]
KIND = ["model", "cumulative", "by_date", "has_periods", "segments", "slices", "sliced_by"]


class Outline:
    """A `size` is visitors or their like. A `total` is conversions or their like, and empty for an average.

    Args:
        table: Gives the counts table. It is not called unless single rows matter, or `arms` is not given.
        arms: What `arms` would work out, where that is known.
    """

    def __init__(self, table: Callable[[], pd.DataFrame], arms: pd.DataFrame | None = None) -> None:
        self._get_table, self._known = table, arms

    @cached_property
    def arms(self) -> pd.DataFrame:
        """One row for each arm.

        Its columns are the names (metric and variant folded), `model`, `cumulative` and `by_date`; the `first` and
        `last` time, the `end` of the last row, the `period` of the first in days, and whether it `has_periods` of
        several days that a file stated; `size` and `total` for all days; `first_size`, `last_size` and `last_total`
        for one time; its `segments`, unless it has overall rows, and its `slices`, each folded and one a line; and
        what it is `sliced_by`.
        """
        return self._arms if self._known is None else self._known

    def followed_by(self, file: "Outline", ids: Mapping[str, int]) -> pd.DataFrame | None:
        """The `arms` once the `file` is saved, if it only brings new experiments and later days of the same kind."""
        saved = self.arms
        codes, names = pd.factorize(file.arms["experiment"])
        numbers = pd.array([str(ids[name]) for name in names.tolist()], "str")
        new = file.arms.assign(experiment=numbers.take(codes))
        both = pd.concat([saved[ARM], new[ARM]])
        experiment, *others = (pd.factorize(both[name])[0] for name in ARM)
        place, count = firsts(key := group(experiment, *others))[key[len(saved) :]], len(saved)
        known, touched = place < count, np.isin(experiment[:count], experiment[count:])
        has_the_same_arms = known.sum() == touched.sum() == np.isin(experiment[count:], experiment[:count]).sum()
        if not has_the_same_arms or len(numbers.unique()) < len(numbers):
            return None
        now, was = new[known].reset_index(drop=True), saved.take(place[known]).reset_index(drop=True)
        stays_daily = (was["period"] == 1) & ((was["first"] < was["last"]) | (now["first"] - was["last"] < WEEK))
        goes_on = stays_daily & (now["first"] >= was["end"]) & (now["period"] == 1) & ~now["has_periods"]
        if not (goes_on.all() and now[KIND].equals(was[KIND])):
            return None
        sums = {name: now[name] + was[name].where(~now["cumulative"], 0) for name in ("size", "total")}
        continued = now.assign(first=was["first"], first_size=was["first_size"], **sums)
        return pd.concat([saved[~touched], continued, new[~known]], ignore_index=True)

    def within(self, slices: Mapping[str, str]) -> "Outline":
        """With only this one slice of each of these experiments."""
        table = self._table
        wanted, (codes, names) = table["experiment"].map(slices), numbered(table["slice"])
        kept = table[wanted.isna().to_numpy() | (names.take(codes) == wanted.to_numpy())].reset_index(drop=True)
        return Outline(lambda: kept)

    def rows_of(self, arms: pd.DataFrame, start: pd.Series, end: pd.Series) -> pd.DataFrame:
        """The `size`, `total` and `length` of these arms, by `place` and each `time` from `start` to `end`."""
        spans = arms[ARM].assign(start=start, end=end, place=arms.index)[start <= end]
        if spans.empty:
            return pd.DataFrame({"place": np.arange(0)} | dict.fromkeys(["time", "size", "total", "length"], np.nan))
        rows = self._rows[self._rows["time"].between(start.min(), end.max())]
        rows = rows.merge(spans.merge(self._arms[ARM].reset_index(names="arm")))
        rows = rows[rows["time"].between(rows["start"], rows["end"])]
        return rows.groupby(["place", "time"], as_index=False).agg({"size": "sum", "total": "sum", "length": "max"})

    @cached_property
    def _table(self) -> pd.DataFrame:
        """Without the parts that metrics are made from, which add nothing to a comparison and are never named."""
        table = self._get_table()
        return with_periods_dated(table[~table["is_part"]].reset_index(drop=True) if table["is_part"].any() else table)

    @cached_property
    def _arms(self) -> pd.DataFrame:
        rows, table = self._rows, self._table
        arm, time = rows["arm"].to_numpy(), rows["time"].to_numpy()
        first, last, end = (
            _reduced(function, arm, values)
            for function, values in ((np.fmin, time), (np.fmax, time), (np.fmax, time + rows["length"].to_numpy()))
        )
        opening, closing = (self._sums(np.isnan(time) | (time == times[arm])) for times in (first, last))
        starts = firsts(arm)
        names = table[[*ARM, "model", "cumulative", "date", "sliced_by"]].take(rows.index[starts])
        names = names.reset_index(drop=True)
        return names.drop(columns="date").assign(
            metric=_folded(names["metric"]),
            variant=_folded(names["variant"]),
            label=names["variant"],
            by_date=names["date"].notna(),
            first=first,
            last=last,
            end=end,
            period=rows["length"].to_numpy()[starts],
            has_periods=np.bincount(arm, stated_lengths(table)[rows.index] > 1) > 0,
            first_size=opening["size"],
            last_size=closing["size"],
            last_total=closing["total"],
            segments=self._lines("segment"),
            slices=self._lines("slice"),
            sliced_by=names["sliced_by"].fillna(""),
            **{name: np.where(names["cumulative"], closing[name], sums) for name, sums in self._sums(True).items()},
        )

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
        length = np.where(table["cumulative"], 1, period_lengths(numbering.arm, numbering.time, table[TIMES]))
        rows = pd.DataFrame(
            {"arm": numbering.arm, "time": numbering.time, "length": length, "size": size, "total": total}
        )
        return rows if overall.all() else rows[overall | ~any_in(numbering.metric, overall)]

    def _sums(self, among: np.ndarray | bool) -> dict[str, np.ndarray]:
        return {name: np.bincount(self._rows["arm"], self._rows[name].to_numpy() * among) for name in ("size", "total")}

    def _lines(self, column: str) -> pd.Series:
        arm, (codes, names) = self._rows["arm"], numbered(self._table[column])
        named = pd.DataFrame({"arm": arm, "name": codes[arm.index]})[codes[arm.index] > 0].drop_duplicates()
        named = named.assign(name=names.take(named["name"]) + "\n").sort_values("name")
        return named.groupby("arm")["name"].sum().reindex(range(arm.max() + 1), fill_value="").astype("str")


def _reduced(function: np.ufunc, arm: np.ndarray, values: np.ndarray) -> np.ndarray:
    result = np.full(arm.max() + 1, np.nan)
    function.at(result, arm, values)
    return result


def _folded(names: pd.Series) -> pd.Index:
    codes, distinct = pd.factorize(names)
    return fold(pd.Index(distinct)).take(codes)
