"""How much more the daily gaps to control vary than the model allows: Pearson's χ² over its degrees of freedom."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...batch import Batch, Each
from ...domain.settings import Settings
from ...inference.groups import Array
from .calendar import WEEK
from .contrasts import Contrasts
from .drift import Drift


@dataclass(frozen=True, eq=False)
class DailyNoise(Batch):
    is_proven: Each[bool] = False  # the days vary more than chance explains
    inflation: Each[float] = 1.0  # what the dispersion is multiplied by
    excess: Each[float] = np.nan  # the days' variance over the model's, where it is used
    dispersion: Each[float] = np.nan  # all of φ, for a metric that came without an sd
    degrees_of_freedom: Each[float] = np.nan

    def caution(self, bar: Array) -> Array:
        """A further factor on the variance that a call at this bar must survive, though it changes no number."""
        found, used = np.ones(len(self)), ~np.isnan(self.excess)
        found[used] = as_student(self.excess[used], self.degrees_of_freedom[used], bar[used]) / self.inflation[used]
        return found


def as_student(excess: Array, degrees: Array | int, level: Array | float) -> Array:
    """The excess at which a normal quantile equals Student's t: it allows for an estimate from few days."""
    return np.fmax(excess * (special.stdtrit(degrees, level) / special.ndtri(level)) ** 2, 1)


def measure_noise(contrasts: Contrasts, drift: Drift, settings: Settings) -> DailyNoise:
    grid, metrics = contrasts.grid, contrasts.grid.arms.by_metric
    excess = grid.per_metric(drift.unexplained) / grid.per_metric(contrasts.degrees_of_freedom)
    degrees = _effective_degrees(contrasts)
    has_week = (metrics.max(contrasts.degrees_of_freedom) >= WEEK - 1)[metrics.of]
    no_sd = np.isnan(contrasts.dispersion)

    p = np.where(~no_sd & ~contrasts.from_steps & (degrees > 0), special.chdtrc(degrees, excess * degrees), np.nan)
    proven = has_week & (p < settings.spread_p)
    # Events seldom come one at a time, and a mild excess seldom passes a test. So here the days always count.
    presumed = grid.model.often_overdispersed & ~(grid.totals.squares > 0) & (p <= settings.spread_doubt_p)

    inflation = np.select([presumed, proven], [as_student(excess, degrees, (1 + settings.interval) / 2), excess], 1)
    return DailyNoise(
        is_proven=proven,
        inflation=inflation,
        excess=np.where(presumed | proven, excess, np.nan),
        dispersion=np.where(no_sd & has_week, excess, np.nan),
        degrees_of_freedom=degrees,
    )


def _effective_degrees(contrasts: Contrasts) -> Array:
    """Satterthwaite's: k comparisons that share a control, with correlation ρ, count for k / (1 + (k − 1)ρ²)."""
    grid, comparisons = contrasts.grid, contrasts.comparisons
    correlation = 1 - grid.series.sum(contrasts.variant_variance) / grid.series.sum(contrasts.residual_variance)
    mean_square = grid.per_metric(np.nan_to_num(correlation) ** 2) / comparisons
    return grid.per_metric(contrasts.degrees_of_freedom) / (1 + (comparisons - 1) * mean_square)
