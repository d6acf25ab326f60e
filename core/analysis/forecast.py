"""How many more days a running experiment is likely to need at its current traffic.

The leading variant's gain is taken as normal. At each future day its estimate is drawn from today's posterior
predictive, and it is decided if it would then be clearly better, clearly worse or unlikely to be worth having.
"""

import numpy as np
import pandas as pd
from scipy import special

from ..domain.settings import Settings
from ..inference.groups import Array

HORIZON = 365
DAYS = np.unique(np.geomspace(1, HORIZON, 48).round())[:, None]


def days_to_decision(chosen: pd.DataFrame, settings: Settings) -> tuple[Array, Array]:
    """The days by which a decision has one chance in four, and three in four. Infinite beyond the horizon."""
    tail = special.ndtri(1 - settings.futility)
    with np.errstate(all="ignore"):
        low, high = (np.log1p(np.maximum(chosen[name].to_numpy(), -0.99)) for name in ("gain_low", "gain_high"))
        error, score = (high - low) / (2 * tail), chosen["score"].to_numpy()
        growth = 1 + DAYS * np.maximum(chosen["pace"].to_numpy(), 0) / chosen["size"].to_numpy()
        then, unknown = 1 / np.sqrt(growth), np.sqrt(1 - 1 / growth)
        bar = special.ndtri(chosen["bar"].to_numpy()) * then
        stop = np.minimum(np.fmax(-bar, np.log1p(settings.min_lift) / error - tail * then), bar)
        decided = special.ndtr((score - bar) / unknown) + special.ndtr((stop - score) / unknown)
    decided[chosen["days"].to_numpy() + DAYS < settings.min_days] = 0
    soon, late = (np.where(decided >= chance, DAYS, np.inf).min(axis=0) for chance in (0.25, 0.75))
    return soon, late
