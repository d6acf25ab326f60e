"""Whether a lift has changed over time: a test for one change point in the daily residuals."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...batch import Batch, Each
from ...domain.settings import Settings
from ...inference.groups import Array
from .contrasts import Contrasts

TRIM = 0.05  # each side of the cut holds at least this share of the information
MOST_INDEPENDENT_CUTS = 8  # neighbouring cuts give nearly the same test, so Bonferroni's factor stops here
SURE_SIGN = 1.645  # standard errors from zero, for each side of a change that is sure already


@dataclass(frozen=True, eq=False)
class Drift(Batch):
    is_large: Each[bool] = False  # the lift has surely changed, and by more than half
    is_reversed: Each[bool] = False  # and it has clearly changed sign
    late_score: Each[float] = np.nan  # standard errors ahead of control after the change, in the good direction
    early_lift: Each[float] = np.nan
    late_lift: Each[float] = np.nan
    unexplained: Each[float] = np.nan  # the days' χ², without the part that a sure change explains


def find_drift(contrasts: Contrasts, settings: Settings) -> Drift:
    """An F test of the cut between early and late days that explains most."""
    degrees = contrasts.degrees_of_freedom
    cut, explained = _best_cut(contrasts)
    scatter = _scatter_about_the_change(contrasts, explained)
    tests = np.minimum(degrees, MOST_INDEPENDENT_CUTS) * contrasts.comparisons
    changed = (degrees >= 3) & (special.fdtrc(1, degrees - 1, explained / scatter) * tests < settings.drift_p)

    early_score, late_score = _scores_around(contrasts, cut) / np.sqrt(scatter)
    opposite = (early_score * late_score < 0) & (np.minimum(np.abs(early_score), np.abs(late_score)) > SURE_SIGN)
    is_reversed = changed & opposite & (contrasts.ratio > 0)

    early, late = _lifts_around(contrasts, cut, contrasts.from_steps & ~is_reversed)
    by_half = np.abs(late - early) > np.maximum(np.abs(early), np.abs(late)) / 2
    return Drift(
        is_large=changed & by_half & (contrasts.ratio > 0),
        is_reversed=is_reversed,
        late_score=late_score,
        early_lift=early,
        late_lift=late,
        unexplained=np.where(changed, scatter * degrees, contrasts.chi_square),
    )


def _best_cut(contrasts: Contrasts) -> tuple[Array, Array]:
    """The last row before the cut, and its χ²: S² / (V·t·(1 − t)) for a CUSUM S at a share t of the variance V."""
    series = contrasts.grid.series
    variance = series.sum(contrasts.residual_variance)[series.of]
    before = series.cumsum(contrasts.residual_variance) / variance
    explained = series.cumsum(contrasts.residual) ** 2 / (variance * before * (1 - before))
    explained = np.where((before > TRIM) & (before < 1 - TRIM), explained, 0)
    cut = series.argmax(explained)
    return cut, explained[cut]


def _scatter_about_the_change(contrasts: Contrasts, explained: Array) -> Array:
    """What the cut leaves suits a sudden change, and von Neumann's successive differences suit a gradual one."""
    series, residuals, degrees = contrasts.grid.series, contrasts.standardised, contrasts.degrees_of_freedom
    successive = np.diff(residuals, prepend=0)
    successive[series.first] = 0
    left_by_cut = (contrasts.chi_square - explained) / (degrees - 1)
    scatter = np.minimum(left_by_cut, series.sum(successive**2) / (2 * degrees))
    return np.maximum(scatter, np.where(np.isnan(contrasts.dispersion), 0, 1))  # never under what the model expects


def _scores_around(contrasts: Contrasts, cut: Array) -> Array:
    """The Mantel–Haenszel score up to the cut and after it, in the good direction."""
    grid, series = contrasts.grid, contrasts.grid.series
    gap = series.cumsum(contrasts.weighted_variant - contrasts.weighted_control)
    variance = series.cumsum(contrasts.variant_variance + contrasts.control_variance)
    early = gap[cut] / np.sqrt(variance[cut])
    late = (gap[series.last] - gap[cut]) / np.sqrt(variance[series.last] - variance[cut])
    return np.array([early, late]) * grid.arms.metric.sign * grid.model.direction


def _lifts_around(contrasts: Contrasts, cut: Array, by_totals: Array) -> tuple[Array, Array]:
    grid, series = contrasts.grid, contrasts.grid.series
    variant, control = series.cumsum(contrasts.weighted_variant), series.cumsum(contrasts.weighted_control)
    early = variant[cut] / control[cut]
    late = (variant[series.last] - variant[cut]) / (control[series.last] - control[cut])
    # Late steps hold what early visitors did later, so the final totals speak for the late side.
    final = grid.totals.rate / grid.totals.rate[grid.arms.control]
    late = np.where(by_totals, final, late)
    return early**grid.model.direction - 1, late**grid.model.direction - 1
