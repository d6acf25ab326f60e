"""The rows of several readings, end to end, with a number for each thing that they name."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
import pandas as pd

from ...batch import NONE
from ...domain.counts import times
from ...models import MODELS
from ..cells import any_in, fold, group, repeats, total_in

SIZES = list(dict.fromkeys(model.size_column for model in MODELS.values()))
ADDED_UP = sorted(
    {name for model in MODELS.values() for name in model.columns} | {"nonzero", "crossovers", "order_count"}
)


@dataclass(frozen=True, eq=False)
class Pile:
    """Each array has one value a row. Two spellings of a name get one number."""

    table: pd.DataFrame
    part: np.ndarray  # which reading the row is from; it never falls
    experiment: np.ndarray
    metric: np.ndarray  # counted across experiments, as is the variant
    variant: np.ndarray
    experiment_names: pd.Index  # folded

    @classmethod
    def of(cls, table: pd.DataFrame, part: np.ndarray) -> Self:
        experiment, names = numbered(table["experiment"])
        metric, variant = (group(experiment, numbered(table[name])[0]) for name in ("metric", "variant"))
        return cls(with_periods_dated(table), part, experiment, metric, variant, names)

    def without_namesakes(self) -> Self:
        """A variant may join or stop, but with under two in common a later experiment only shares the name."""
        appearance = group(self.experiment, self.part)
        seen_before = ~repeats(group(self.variant, self.part)) & repeats(self.variant)
        begins = total_in(appearance, seen_before) < 2
        current = self.part >= self.part[self.last_row(self.experiment, begins)[self.experiment]]
        if current.all():
            return self
        return self.of(self.table[current].reset_index(drop=True), self.part[current])

    @cached_property
    def time(self) -> np.ndarray:
        """In days, or NaN."""
        return times(self.table)

    @cached_property
    def day(self) -> np.ndarray:
        """One number for each metric and time."""
        return group(self.metric, pd.factorize(self.time, use_na_sentinel=False)[0])

    @cached_property
    def appearance(self) -> np.ndarray:
        """One number for each metric and part, counted from 0 in order."""
        return pd.factorize(group(self.metric, self.part))[0]

    @cached_property
    def size(self) -> np.ndarray:
        """Visitors, or whatever stands in their place."""
        return reduce(pd.Series.fillna, (self.table[name] for name in SIZES)).fillna(0).to_numpy()

    @cached_property
    def slice(self) -> np.ndarray:
        """0 where the row has none, as in `sliced_by`."""
        return numbered(self.table["slice"])[0]

    @cached_property
    def sliced_by(self) -> np.ndarray:
        return numbered(self.table["sliced_by"])[0]

    @cached_property
    def is_one_slice(self) -> np.ndarray:
        """Marks the rows whose part has only their slice of the metric."""
        if not (sliced := self.slice > 0).any():
            return sliced
        return sliced & ~any_in(
            self.appearance, self.slice != self.slice[self.last_row(self.appearance)][self.appearance]
        )

    def experiment_named(self, names: pd.Series) -> np.ndarray:
        return self.experiment_names.get_indexer(fold(pd.Index(names.fillna(""))))

    def last_row(self, key: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """For each number in `key`, its last row among those marked, or NONE."""
        rows, last = np.arange(len(key)) if among is None else np.flatnonzero(among), np.full(key.max() + 1, NONE)
        last[key[rows]] = rows
        return last

    def is_latest(self, key: np.ndarray) -> np.ndarray:
        """Marks the rows from the last part that has their key."""
        return self.part == self.part[self.last_row(key)][key]


def with_periods_dated(table: pd.DataFrame) -> pd.DataFrame:
    """A period's totals take their place in time by its first day."""
    starts = table["period_start"]
    return table.assign(date=table["date"].fillna(starts)) if starts.notna().any() else table


def numbered(names: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """A number for each name, which is 0 for none, and the folded names that those stand for."""
    codes, spellings = pd.factorize(names)
    merged, folded = pd.factorize(fold(pd.Index(spellings)).insert(0, ""))
    return merged[codes + 1], folded
