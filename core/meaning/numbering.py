"""Numbers for the experiments, metrics, variants and arms that the rows of a counts table belong to."""

from functools import cached_property

import numpy as np
import pandas as pd

from ..batch import NONE
from ..domain.counts import times
from ..inference.groups import Array


class Numbering:
    """Each array has one value a row. Metrics, variants and arms are counted across the whole portfolio."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.experiment = pd.factorize(table["experiment"])[0]
        self.metric = _within(self.experiment, table["metric"])
        self.variant = _within(self.experiment, table["variant"])
        self.arm = np.unique(self.metric * (self.variant.max() + 1) + self.variant, return_inverse=True)[1]
        self.time = times(table)

    @cached_property
    def _oldest_first(self) -> Array:
        return np.argsort(self.time, kind="stable")

    def a_row_of_each(self, number: Array) -> Array:
        rows = np.empty(number.max() + 1, int)
        rows[number] = np.arange(len(number))
        return rows

    def texts(self, column: str, rows: Array) -> Array:
        """A column's texts on these rows, with None for a blank. Equal texts are one object."""
        codes, distinct = pd.factorize(self.table[column].array.take(rows, allow_fill=True))
        return np.array([*distinct.tolist(), None], object)[codes]

    def latest_text(self, column: str, number: Array) -> Array:
        """For each number, the last text that any of its rows gives."""
        return self.texts(column, self._latest(column, number))

    def latest_value(self, column: str, number: Array) -> Array:
        return np.append(self.table[column].to_numpy(), np.nan)[self._latest(column, number)]

    def _latest(self, column: str, number: Array) -> Array:
        rows, filled = np.full(number.max() + 1, NONE), self.table[column].notna().to_numpy()
        if filled.any():
            given = self._oldest_first[filled[self._oldest_first]]
            rows[number[given]] = given
        return rows


def _within(experiment: Array, names: pd.Series) -> Array:
    """Number each experiment's names in order of appearance, experiment by experiment."""
    codes, distinct = pd.factorize(names)
    seen, pairs = pd.factorize(experiment * len(distinct) + codes)
    rank = np.empty(len(pairs), int)
    rank[np.argsort(pairs // len(distinct), kind="stable")] = np.arange(len(pairs))
    return rank[seen]
