"""What the days had shown of the noise by each day, so that later days never rewrite an earlier figure."""

from dataclasses import replace

import numpy as np

from ...domain.settings import Settings
from ...inference.groups import Array, Groups
from .contrasts import contrast
from .drift import find_drift
from .grid import Grid
from .noise import DailyNoise, measure_noise

EVERY_DAY_UNTIL = 120  # after that the noise is measured afresh whenever the days have grown by a twentieth
MOST_ROWS = 500_000  # worked on at once


def noise_as_of_each_day(grid: Grid, settings: Settings) -> DailyNoise:
    """One row for each of the grid's."""
    series = grid.series
    day = np.arange(len(series.of)) - series.first[series.of] + 1
    checkpoints = np.unique(np.r_[1:EVERY_DAY_UNTIL, np.ceil(EVERY_DAY_UNTIL * 1.05 ** np.arange(200))])
    afresh = np.isin(day, checkpoints) | (day == series.sizes[series.of])
    ends = np.flatnonzero(afresh)
    ends = ends[np.argsort(grid.cell[ends], kind="stable")]

    noise, cells = DailyNoise.blank(len(day)), Groups(grid.cell[ends])
    part = (np.cumsum(cells.sum(day[ends])) // MOST_ROWS)[cells.of]
    with np.errstate(all="ignore"):
        for own in np.split(ends, Groups(part).first[1:]):
            contrasts = contrast(_histories(grid, own, day[own]), are_days=True)
            noise[own] = measure_noise(contrasts, find_drift(contrasts, settings), settings)
    return noise[np.maximum.accumulate(np.where(afresh, np.arange(len(day)), 0))]


def _histories(grid: Grid, ends: Array, lengths: Array) -> Grid:
    """A grid in which the days up to each of these rows are an arm of their own."""
    arm = grid.series.of[ends]
    series = Groups(np.repeat(np.arange(len(ends)), lengths))
    day = np.arange(len(series.of)) - series.first[series.of]
    rows = grid.series.first[arm][series.of] + day
    arms = grid.arms[arm].regrouped(grid.cell[ends])
    days_of_metric = lengths[arms.by_metric.first]
    first_cell = (np.cumsum(days_of_metric) - days_of_metric)[arms.by_metric.of]
    return replace(
        grid,
        arms=arms,
        arm_rows=grid.arm_rows[arm],
        totals=grid.sums[rows].added_up(series.of, grid.totals.origin[arm]),
        series=series,
        cell=first_cell[series.of] + day,
        key=grid.key[rows],
        sums=grid.sums[rows],
    )
