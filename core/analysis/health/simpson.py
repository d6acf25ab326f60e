"""Totals that the comparison within days or segments contradicts: Simpson's paradox."""

import numpy as np
from scipy import special

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import lift
from .check import BlockingCheck


class SimpsonsParadox(BlockingCheck):
    flag = Flag.SIMPSON
    title = "Totals mislead"
    fix = "Go by the like-for-like comparison, or upload only days and segments that had the same split."

    def shows(self) -> Array:
        like_for_like, significance = self.measured.strata.like_for_like, self.measured.significance
        pooled, left = self.measured.comparison.effect.score, self.measured.dispersion.variance_left
        # Days and segments are compared as counted, so where history moved the totals it must move them too.
        beyond = like_for_like.beyond_totals / np.sqrt(left)
        pooled, within = (
            np.array([pooled, np.where(left == 1, like_for_like.score, pooled + beyond)]) + significance.slack
        )
        decisive = special.ndtri(np.where(pooled > 0, np.fmin(significance.needed, significance.bar), significance.bar))
        opposed = (pooled * within < 0) & (np.fmax(np.abs(pooled), np.abs(within)) >= decisive)
        unearned = (np.abs(pooled) >= decisive) & (np.abs(within) < decisive) & (np.abs(beyond) > 1)
        return (opposed | unearned) & (self.arms.metric.is_primary | self.arms.metric.is_guardrail)

    def message(self, arm: int) -> str:
        like_for_like = self.measured.strata.like_for_like[arm]
        if like_for_like.by_segment:
            cause, how = "The variants got different mixes of segments", "within segments"
        else:
            cause, how = "The split changed over time", "day by day"
        pooled = lift(self.measured.comparison.effect.lift[arm])
        return (
            f"{cause}. {self.named(arm)} shows {pooled} in the totals, but {lift(like_for_like.lift)} compared {how}."
        )
