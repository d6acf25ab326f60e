"""How long each arm has run, and how fast it gains traffic."""

from dataclasses import dataclass

import numpy as np

from ...batch import Batch, Each
from ...inference.groups import Array
from ..observations import Observation
from .grid import Grid

WEEK = 7


@dataclass(frozen=True, eq=False)
class Calendar(Batch):
    days: Each[float] = np.nan
    last_time: Each[float] = np.nan
    pace: Each[float] = np.nan  # size gained each day, over the last week
    busiest_day: Each[float] = np.nan  # the most size gained on one day


def last_days(days: Observation, arms: int) -> Array:
    """For each arm, the last day of its stated periods of several days, or NaN."""
    last, long = np.full(arms, np.nan), days.length > 1
    np.fmax.at(last, days.arm[long], days.time[long] + days.length[long] - 1)
    return last


def read_calendar(grid: Grid, period_ends: Array) -> Calendar:
    series, time, metric = grid.series, grid.key, grid.arms.metric
    last = np.fmax(time[series.last], period_ends)
    days = np.floor(last - time[series.first]) + 1
    since_start = metric.cumulative & ~metric.dated  # a running total on day 20 covers 20 days
    days = np.where(since_start, np.maximum(days, np.floor(last)), days)
    lone_snapshot = metric.cumulative & metric.dated & (series.sizes == 1)
    days = np.where(lone_snapshot, np.nan, days)

    recent = (time > last[series.of] - WEEK) | (time == time[series.last][series.of])
    recent_days = np.fmin(last - series.max(np.where(recent, np.nan, time)), days)
    recent_days = np.where(np.isnan(period_ends), recent_days, last - series.min(np.where(recent, time, np.nan)) + 1)
    pace = series.sum(grid.sums.size * recent) / recent_days
    return Calendar(days=days, last_time=last, pace=pace, busiest_day=series.max(grid.sums.size))
