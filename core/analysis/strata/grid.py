"""Each arm's sums in every stratum, which is a day or a segment, that its metric has."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...domain.design import Arm
from ...inference.groups import Array, Groups
from ...models import Model, Sums
from ..observations import Observation


@dataclass(frozen=True, eq=False)
class Grid:
    """The arms of one model, with a row for each arm and stratum. Rows are sorted by arm, then by stratum."""

    model: Model
    arms: Arm
    arm_rows: Array  # where `arms` stand in the portfolio
    totals: Sums  # by arm
    series: Groups  # each arm's rows
    cell: Array  # by row: a number that the arms of one metric share in one stratum
    key: Array  # by row: the stratum's time, or its segment's number
    sums: Sums  # by row

    @cached_property
    def is_control(self) -> Array:
        return self.arms.variant.is_control[self.series.of]

    @cached_property
    def control(self) -> Array:
        """For each row, its control's row in the same stratum."""
        of_cell = np.empty(self.cell.max() + 1, int)
        of_cell[self.cell[self.is_control]] = np.flatnonzero(self.is_control)
        return of_cell[self.cell]

    def across_variants(self, values: Array) -> Array:
        """For each row, the sum over all variants in its stratum."""
        return np.bincount(self.cell, values)[self.cell]

    def per_metric(self, values: Array) -> Array:
        """For each arm, the sum over its metric's arms."""
        return self.arms.by_metric.sum(values)[self.arms.by_metric.of]


def grids(arms: Arm, totals: Sums, observations: Observation, key: Array) -> Iterator[Grid]:
    """A grid for each model among the observations. `key` says which stratum each of them is in."""
    for model, own_arms in arms.by_model:
        own = np.isin(observations.arm, own_arms)
        if own.any():
            yield _grid(model, arms, totals, observations if own.all() else observations[own], key[own])


def _grid(model: Model, arms: Arm, totals: Sums, observations: Observation, key: Array) -> Grid:
    keys, key_id = np.unique(key, return_inverse=True)
    cells, cell = np.unique(arms.metric.id[observations.arm] * len(keys) + key_id, return_inverse=True)
    metric_of_cell, key_of_cell = np.divmod(cells, len(keys))

    first_cell = np.searchsorted(metric_of_cell, arms.metric.id)
    lengths = np.searchsorted(metric_of_cell, arms.metric.id, "right") - first_cell
    row_minus_cell = np.cumsum(lengths) - lengths - first_cell
    arm_of_row = np.repeat(np.arange(len(arms)), lengths)
    cell_of_row = np.arange(len(arm_of_row)) - row_minus_cell[arm_of_row]

    arm_rows = np.flatnonzero(lengths)
    return Grid(
        model=model,
        arms=arms[arm_rows],
        arm_rows=arm_rows,
        totals=totals[arm_rows],
        series=Groups(arm_of_row),
        cell=cell_of_row,
        key=keys[key_of_cell[cell_of_row]],
        sums=observations.sums.added_up(row_minus_cell[observations.arm] + cell, totals.origin[arm_of_row]),
    )
