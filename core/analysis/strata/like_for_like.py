"""The Mantel–Haenszel comparison within days or segments, which a changing or lopsided split cannot bias."""

from dataclasses import dataclass

import numpy as np

from ...batch import Batch, Each
from .contrasts import Contrasts
from .noise import DailyNoise

STEP_GAP = 2  # standard errors; steps in running totals are too rough to overrule the totals by less


@dataclass(frozen=True, eq=False)
class LikeForLike(Batch):
    lift: Each[float] = np.nan
    score: Each[float] = np.nan  # standard errors ahead of control, in the good direction
    beyond_totals: Each[float] = np.nan  # how many of those the comparison of the totals lacks
    by_segment: Each[bool] = False  # otherwise by day

    @property
    def gap(self) -> Each[float]:
        return np.abs(self.beyond_totals)


def compare_like_for_like(contrasts: Contrasts, noise: DailyNoise) -> LikeForLike:
    grid, series = contrasts.grid, contrasts.grid.series
    rate = series.sum(grid.sums.total) / series.sum(grid.sums.size)
    pooled_difference = rate - rate[grid.arms.control]
    variance = series.sum(contrasts.variant_variance + contrasts.control_variance)
    error = np.sqrt(variance * np.fmax(noise.inflation, noise.dispersion)) / contrasts.weight

    sign = grid.arms.metric.sign * grid.model.direction
    score, gap = sign * contrasts.difference / error, sign * (contrasts.difference - pooled_difference) / error
    return LikeForLike(
        lift=contrasts.ratio**grid.model.direction - 1,
        score=np.where(contrasts.from_steps & (np.abs(gap) < STEP_GAP), np.nan, score),
        beyond_totals=gap,
        by_segment=np.zeros(len(gap), bool),
    )
