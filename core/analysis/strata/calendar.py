"""How long each arm has run, and how fast it gains traffic."""

from dataclasses import dataclass

import numpy as np

from ...batch import Batch, Each
from .grid import Grid

WEEK = 7


@dataclass(frozen=True, eq=False)
class Calendar(Batch):
    days: Each[float] = np.nan
    last_time: Each[float] = np.nan
    pace: Each[float] = np.nan  # size gained each day, over the last week
    busiest_day: Each[float] = np.nan  # the most size gained on one day


def read_calendar(grid: Grid) -> Calendar:
    series, time, metric = grid.series, grid.key, grid.arms.metric
    last = time[series.last]
    days = np.floor(last - time[series.first]) + 1
    since_start = metric.cumulative & ~metric.dated  # a running total on day 20 covers 20 days
    days = np.where(since_start, np.maximum(days, np.floor(last)), days)
    lone_snapshot = metric.cumulative & metric.dated & (series.sizes == 1)
    days = np.where(lone_snapshot, np.nan, days)

    recent = time > last[series.of] - WEEK
    recent_days = np.fmin(last - series.max(np.where(recent, np.nan, time)), days)
    pace = series.sum(grid.sums.size * recent) / recent_days
    return Calendar(days=days, last_time=last, pace=pace, busiest_day=series.max(grid.sums.size))
