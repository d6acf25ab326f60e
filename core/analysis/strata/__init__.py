"""What days and segments say that totals cannot: extra noise, a drifting lift, an outage, a changed split."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...batch import Batch
from ...domain.design import Arm
from ...domain.settings import Settings
from ...models import Sums
from ..observations import Observation
from .calendar import Calendar, last_days, read_calendar
from .contrasts import contrast
from .drift import Drift, find_drift
from .grid import Grid, grids
from .like_for_like import LikeForLike, compare_like_for_like
from .noise import DailyNoise, measure_noise
from .outage import Outage, find_outages
from .split_history import SplitHistory, trace_split

SEGMENT_GAP = 3  # standard errors; fair randomising gives every variant the same mix, so less is no evidence


@dataclass(frozen=True, eq=False)
class Strata(Batch):
    """One row an arm. An arm without days or segments has each field's default."""

    calendar: Calendar
    drift: Drift
    noise: DailyNoise
    outage: Outage
    like_for_like: LikeForLike
    split: SplitHistory


def study_strata(arms: Arm, observations: Observation, totals: Sums, settings: Settings) -> Strata:
    strata = Strata.blank(len(arms))
    strata.split.steady_visitors[:] = totals.visitors
    days, segments = observations.daily(), observations[observations.in_segment]
    period_ends = last_days(days, len(arms))
    with np.errstate(all="ignore"):  # a day without traffic or events carries no weight
        for grid in grids(arms, totals, days, days.time):
            strata[grid.arm_rows] = _study_days(grid, period_ends[grid.arm_rows], settings)
        for grid in grids(arms, totals, segments, pd.factorize(segments.segment)[0]):
            rows = grid.arm_rows
            found = compare_like_for_like(contrast(grid, are_days=False), strata.noise[rows])
            wider = found.gap > np.fmax(strata.like_for_like.gap[rows], SEGMENT_GAP)
            strata.like_for_like[rows[wider]] = replace(found, by_segment=wider)[wider]
    return strata


def _study_days(grid: Grid, period_ends: np.ndarray, settings: Settings) -> Strata:
    contrasts = contrast(grid, are_days=True)
    drift = find_drift(contrasts, settings)
    noise = measure_noise(contrasts, drift, settings)
    return Strata(
        calendar=read_calendar(grid, period_ends),
        drift=drift,
        noise=noise,
        outage=find_outages(contrasts, settings),
        like_for_like=compare_like_for_like(contrasts, noise),
        split=trace_split(grid, settings),
    )
