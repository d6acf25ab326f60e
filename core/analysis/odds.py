"""Each arm's estimate, chances, expected loss and lift."""

import numpy as np
import pandas as pd

from ..domain.settings import Settings
from ..inference.best import beats, best
from ..inference.groups import Array, Groups
from ..inference.posterior import Posterior
from ..inference.ratio import ratio_quantiles
from .models import observed, posteriors
from .sums import extended

ESTIMATES = ["estimate", "estimate_lower", "estimate_upper", "estimate_variance"]
LIFTS = ["lift", "lift_lower", "lift_upper"]
# score: standard errors ahead of control. gain_low, gain_high: the lift in the good direction, at the give-up chance.
AGAINST_CONTROL = ["p_beat_control", *LIFTS, "difference", "score", "gain_low", "gain_high"]
ODDS = ["observed", "few_in_control", *ESTIMATES, "p_best", "expected_loss", *AGAINST_CONTROL]
FEW_CONVERSIONS = 5  # below this in control, a percentage lift says more about the prior than about the data


def with_odds(arms: pd.DataFrame, settings: Settings, by: str = "m") -> pd.DataFrame:
    """Compare the arms within each run of `by`. What cannot be computed is NaN."""
    out = {name: np.full(len(arms), np.nan) for name in ODDS}
    label, sign, is_control = (arms[name].to_numpy() for name in (by, "sign", "is_control"))
    everyone = Groups(label)
    with_traffic = everyone.sum(arms["size"].to_numpy() > 0)[everyone.of]
    few = np.zeros(len(arms), bool)
    for at, posterior in posteriors(arms):
        estimates = posterior.mean, *posterior.interval(settings.interval), posterior.variance
        for name, values in zip(ESTIMATES, estimates, strict=True):
            out[name][at] = values

        groups = Groups(label[at])
        sizes, control = groups.sizes[groups.of], groups.argmax(is_control[at].astype(float))[groups.of]
        whole = (sizes > 1) & (sizes == with_traffic[at])  # the best of only some rivals would mislead
        if whole.any():
            rivals = Groups(label[at][whole])
            out["p_best"][at[whole]], out["expected_loss"][at[whole]] = best(
                posterior[whole], rivals, sign[at][whole][rivals.first]
            )

        variant = np.flatnonzero(is_control[at][control] & ~is_control[at])
        if len(variant):
            rows, pairs = at[variant], posterior[np.array([variant, control[variant]])]
            known = np.where(sizes[variant] == 2, out["p_best"][rows], np.nan)
            for name, values in zip(AGAINST_CONTROL, _against_control(pairs, sign[rows], known, settings), strict=True):
                out[name][rows] = values
            few[rows] = (
                posterior.positive
                & np.isfinite(out["difference"][rows])
                & (arms["total"].to_numpy()[at[control[variant]]] < FEW_CONVERSIONS)
            )
    return extended(arms, **out | {"observed": observed(arms), "few_in_control": few})


def _against_control(pairs: Posterior, sign: Array, chance: Array, settings: Settings) -> list[Array]:
    """`pairs` has variants in its first row and their controls in its second. `chance` is NaN where not yet known."""
    variant, control = pairs[0], pairs[1]
    if (unknown := np.isnan(chance)).any():
        chance[unknown] = beats(pairs[:, unknown], sign[unknown])
    tail = (1 - settings.interval) / 2
    levels = np.array([0.5, tail, 1 - tail, settings.futility, 1 - settings.futility])
    median, lower, upper, *bounds = ratio_quantiles(variant, control, levels) - 1
    gain_low, gain_high = np.where(sign > 0, bounds, np.negative(bounds[::-1]))
    score = sign * (variant.mode - control.mode) / np.hypot(variant.width, control.width)
    return [chance, median, lower, upper, variant.mean - control.mean, score, gain_low, gain_high]
