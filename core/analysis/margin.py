"""The chance that a variant loses less than a margin, for guardrails and for non-inferiority tests."""

import numpy as np
from scipy import special

from ..domain.settings import Settings
from ..inference.groups import Array
from .comparison import Effect


def score_within(margin: Array, sign: Array, effect: Effect, settings: Settings) -> Array:
    """The normal score of that chance. NaN without a margin above zero, or without a percentage lift to measure by.

    The log lift is taken as normal, with the width of its interval on the side where the margin lies.
    """
    score, rows = np.full(len(margin), np.nan), np.flatnonzero((margin > 0) & (effect.lift_lower > -1))
    median, lower, upper = np.log1p([effect.lift[rows], effect.lift_lower[rows], effect.lift_upper[rows]])
    limit = np.log1p(-sign[rows] * margin[rows])
    error = np.where(limit < median, median - lower, upper - median) / special.ndtri((1 + settings.interval) / 2)
    score[rows] = sign[rows] * (median - limit) / error
    return score
