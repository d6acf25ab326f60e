"""The rows of the counts table as sums that add up, with running totals undone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..batch import NONE, Batch, Each
from ..domain.counts import stated_lengths
from ..domain.design import Arm
from ..inference.groups import Array
from ..models import Sums


@dataclass(frozen=True, eq=False)
class Observation(Batch):
    """One arm on one day, in one segment."""

    arm: Each[int]  # its row among the arms
    time: Each[float]  # days since 1970 or since the start; NaN without either
    length: Each[float]  # the days from `time` on that it covers, where its file says so
    segment: Each[str | None]
    in_segment: Each[bool]
    overall: Each[bool]  # it counts towards the arm's totals: it is an overall row, or its metric has none
    largest: Each[float]  # the largest value of one person
    sums: Sums

    def daily(self) -> "Observation":
        return self[self.overall & ~np.isnan(self.time)]


def observe(table: pd.DataFrame, arm: Array, time: Array, arms: Arm) -> Observation:
    """`arm` and `time` give each row of the table its place."""
    segment_id, segments = pd.factorize(table["segment"])
    in_segment, metric = segment_id != NONE, arms.metric.id[arm]
    sums = _sums(table, arm, arms)
    if (running := arms.metric.cumulative[arm]).any():
        sums = _steps(sums, _row_before(running, arm, segment_id, time))
    return Observation(
        arm=arm,
        time=time,
        length=stated_lengths(table),
        segment=np.array([*segments.tolist(), None], object)[segment_id],
        in_segment=in_segment,
        overall=~in_segment | (np.bincount(metric, ~in_segment) == 0)[metric],
        largest=table["largest"].to_numpy(),
        sums=sums,
    )


def totals(observations: Observation, arms: Arm) -> Sums:
    """Each arm's sums over all its days and segments."""
    origin = np.zeros(len(arms))
    origin[observations.arm] = observations.sums.origin
    overall = observations if observations.overall.all() else observations[observations.overall]
    return overall.sums.added_up(overall.arm, origin)


def _sums(table: pd.DataFrame, arm: Array, arms: Arm) -> Sums:
    columns = {name: column.to_numpy() for name, column in table.items() if column.dtype == float}
    origin, has_mean = np.zeros(len(arms)), ~np.isnan(columns["mean"])
    origin[arm[has_mean]] = columns["mean"][has_mean]
    origin = origin[arm]

    size, total, squares = np.empty((3, len(table)))
    has_history, squares_left = ~np.isnan(columns["sd_after_history"]), np.full(len(table), np.nan)
    for model, own_arms in arms.by_model:
        rows = slice(None) if len(own_arms) == len(arms) else np.isin(arm, own_arms)
        own = {name: values[rows] for name, values in columns.items()}
        size[rows] = own[model.size_column]
        total[rows], squares[rows] = model.total_and_squares(own, origin[rows])
        if has_history[rows].any():
            squares_left[rows] = model.squares_left(own, total[rows], origin[rows])
    nobody = columns["visitors"] == 0
    return Sums(
        size=size,
        total=total,
        squares=squares,
        visitors=columns["visitors"],
        nonzero=columns["nonzero"],
        order_count=columns["order_count"],
        crossovers=np.nan_to_num(columns["crossovers"]),
        shift=np.where(has_history & ~nobody, columns["history_shift"], 0),
        squares_left=np.where(nobody, 0, np.where(has_history, squares_left, np.nan)),
        origin=origin,
    )


def _row_before(running: Array, arm: Array, segment_id: Array, time: Array) -> Array:
    """For each running total, the row that holds the one before it."""
    rows = np.flatnonzero(running)
    rows = rows[np.lexsort((time[rows], segment_id[rows], arm[rows]))]
    earlier, later = rows[:-1], rows[1:]
    same_series = (arm[earlier] == arm[later]) & (segment_id[earlier] == segment_id[later])
    before = np.full(len(arm), NONE)
    before[later[same_series]] = earlier[same_series]
    return before


def _steps(sums: Sums, before: Array) -> Sums:
    return sums.mapped(lambda values: values - np.where(before == NONE, 0, values[before]))
