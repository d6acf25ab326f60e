"""Consecutive runs of an array, such as the variants of each experiment, reduced all at once."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray  # any shape and type; the families accept plain numbers too


class Groups:
    """The runs of equal values in `labels`. `of[row]` is the number of the row's run."""

    def __init__(self, labels: Array) -> None:
        begins = np.ones(len(labels), bool)
        begins[1:] = labels[1:] != labels[:-1]
        self.first = np.flatnonzero(begins)
        self.sizes = np.diff(self.first, append=len(labels))
        self.last = self.first + self.sizes - 1
        self.of = np.cumsum(begins) - 1

    def __len__(self) -> int:
        return len(self.first)

    def rows_of(self, runs: Array) -> Array:
        """The rows of each of these runs in turn."""
        sizes = self.sizes[runs]
        return np.repeat(self.first[runs] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.first, axis=-1, dtype=float)

    def max(self, values: Array) -> Array:
        """The largest value of each run, passing over NaN."""
        return np.fmax.reduceat(values, self.first)

    def min(self, values: Array) -> Array:
        return np.fmin.reduceat(values, self.first)

    def any(self, values: Array) -> Array:
        return np.logical_or.reduceat(values, self.first)

    def all(self, values: Array) -> Array:
        return np.logical_and.reduceat(values, self.first)

    def argmax(self, values: Array) -> Array:
        """The row of each run's first largest value. NaN counts as the smallest."""
        values = np.where(np.isnan(values), -np.inf, values)
        return self.min(np.where(values == self.max(values)[self.of], np.arange(len(values)), len(values)))

    def cumsum(self, values: Array) -> Array:
        """Running totals within each run. No run's rounding error reaches the next."""
        totals = np.empty(len(values))
        for _, rows in self.by_size():
            totals[rows] = values[rows].cumsum(axis=0)
        return totals

    def by_size(self) -> Iterator[tuple[Array, Array]]:
        """For each length of run: those runs, and their rows as a matrix with one run a column."""
        for size in np.unique(self.sizes):
            runs = np.flatnonzero(self.sizes == size)
            yield runs, self.first[runs] + np.arange(size)[:, None]
