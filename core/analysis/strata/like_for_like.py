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
    gap: Each[float] = np.nan  # standard errors between this comparison and that of the totals
    by_segment: Each[bool] = False  # otherwise by day


def compare_like_for_like(contrasts: Contrasts, noise: DailyNoise) -> LikeForLike:
    grid, series = contrasts.grid, contrasts.grid.series
    rate = series.sum(grid.sums.total) / series.sum(grid.sums.size)
    pooled_difference = rate - rate[grid.arms.control]
    variance = series.sum(contrasts.variant_variance + contrasts.control_variance)
    error = np.sqrt(variance * np.fmax(noise.inflation, noise.dispersion)) / contrasts.weight

    gap = np.abs(pooled_difference - contrasts.difference) / error
    score = grid.arms.metric.sign * grid.model.direction * contrasts.difference / error
    return LikeForLike(
        lift=contrasts.ratio**grid.model.direction - 1,
        score=np.where(contrasts.from_steps & (gap < STEP_GAP), np.nan, score),
        gap=gap,
        by_segment=np.zeros(len(gap), bool),
    )
