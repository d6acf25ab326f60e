"""Sufficient statistics in a form that adds up over days and segments, whatever the model."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ..batch import Batch, Each
from ..inference.groups import Array


@dataclass(frozen=True, eq=False)
class Sums(Batch):
    size: Each[float]  # visitors, exposure or time
    total: Each[float]  # conversions, events or the sum of values
    squares: Each[float]  # what the model keeps of the `sd` column; NaN without one
    visitors: Each[float]
    nonzero: Each[float]  # people whose value is not zero
    order_count: Each[float]  # the orders behind a total of money
    crossovers: Each[float]
    shift: Each[float]  # what allowing for people's history adds to the total
    squares_left: Each[float]  # `squares` once it is allowed for; NaN without history
    origin: Each[float]  # not a sum: a value near the arm's mean, about which `squares` keeps its digits

    def mapped(self, function: Callable[[Array], Array], origin: Array | None = None) -> Self:
        """Apply a linear function to every sum. One that changes the rows needs their new `origin`."""
        sums = {field.name: function(getattr(self, field.name)) for field in fields(self) if field.name != "origin"}
        return type(self)(**sums, origin=self.origin if origin is None else origin)

    def added_up(self, into: Array, origin: Array) -> Self:
        """The totals of the rows that `into` gives the same number. `origin` has one value for each number."""
        return self.mapped(lambda values: np.bincount(into, values, len(origin)), origin)

    @property
    def rate(self) -> Array:
        """Total over size. NaN where there was no traffic."""
        return self.total / np.where(self.size > 0, self.size, np.nan)
