"""Any mean per visitor, such as revenue: a normal likelihood of unknown variance, and so a Student t."""

from collections.abc import Mapping

import numpy as np

from ..inference.families import StudentT
from ..inference.groups import Array, Groups
from .base import Parameters
from .per_person import PerPerson, squares_about, squares_about_mean
from .sums import Sums

NONZERO_PER_BUYER = 20  # however skewed their values, this many people who are not zeros count as one buyer


class Mean(PerPerson):
    """φ is the variance between people, and `Sums.squares` adds up their squared distances from the origin."""

    name = "mean"
    listed_at = 4
    size_column, value_column = "visitors", "mean"
    is_average = True
    counts_events = False
    accrues_late = True

    default_metric = "mean"
    title, size_title = "Mean per visitor", "Visitors"

    def total_and_squares(self, rows: Mapping[str, Array], origin: Array) -> tuple[Array, Array]:
        people, mean = rows["visitors"], np.nan_to_num(rows["mean"])
        return people * mean, squares_about(origin, people, mean, rows["sd"])

    def allows(self, typical: Array) -> Array:
        return np.isfinite(typical)

    def prior(self, typical: Array, strength: Array, stated: Parameters) -> Parameters:
        """So many more visitors at the typical value. A row's `prior_alpha` and `prior_beta` mean nothing here."""
        return strength, typical

    def posterior(self, sums: Sums, dispersion: Array, degrees_of_freedom: Array, prior: Parameters) -> StudentT:
        strength, typical = np.nan_to_num(prior)
        people = sums.size + strength
        centre = (sums.total + strength * typical) / people
        return StudentT(people, centre, dispersion * degrees_of_freedom, degrees_of_freedom)

    def variance_function(self, rate: Array) -> Array:
        return np.ones_like(rate)

    def dispersion(self, sums: Sums) -> Array:
        return _squares_about_mean(sums) / np.where(sums.size > 1, sums.size - 1, np.nan)

    def stratum_variance(self, rate: Array, dispersion: Array, stratum: Sums) -> Array:
        """A day with one huge order is as noisy as it looks. Without an sd, all days count as equally noisy."""
        return np.fmax(np.nan_to_num(dispersion, nan=1), _squares_about_mean(stratum) / stratum.size)

    def step_variance(self, rate: Array, overall_rate: Array, dispersion: Array) -> Array:
        """A step above the overall mean holds what earlier visitors added later, and varies in proportion."""
        with_latecomers = dispersion * np.fmax(rate / overall_rate, 1) + (rate - overall_rate) ** 2
        return np.where((rate > overall_rate) & (dispersion > 0), with_latecomers, np.nan_to_num(dispersion, nan=1))

    def levels(self, sums: Sums, dispersion: Array, metrics: Groups) -> tuple[Array, Array]:
        people = metrics.sum(sums.size)
        pooled = (metrics.sum(sums.total) / people)[metrics.of]
        variance = (metrics.sum(np.nan_to_num(dispersion * sums.size)) / people)[metrics.of]
        levels = 2 * np.sqrt(sums.total / (sums.size * pooled))
        return np.where(pooled > 0, levels, np.nan), variance / (sums.size * pooled**2)

    def effective_buyers(self, sums: Sums, dispersion: Array) -> Array:
        """n·(mean / sd)², which is about the number of buyers if all of them spend alike."""
        with np.errstate(all="ignore"):
            return np.fmax(np.nan_to_num(sums.size * sums.rate**2 / dispersion), sums.nonzero / NONZERO_PER_BUYER)


def _squares_about_mean(sums: Sums) -> Array:
    return squares_about_mean(sums.squares, sums.total, sums)


MODEL = Mean()
