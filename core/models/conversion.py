"""The share of visitors who convert: binomial counts with a Beta prior."""

from collections.abc import Mapping
from dataclasses import replace
from math import isnan, nan

import numpy as np

from ..inference.families import Beta
from ..inference.groups import Array
from ..inference.priors import fit_beta
from ..wording import EMPTY, number
from .base import Parameters
from .counted import Learnable
from .per_person import PerPerson
from .sums import Sums


class Conversion(Learnable, PerPerson):
    name = "conversion"
    listed_at = 1
    size_column, value_column, uses_sd = "visitors", "conversions", False
    family = Beta
    is_proportion = accrues_late = True

    default_metric = "conversions"
    title, size_title, total_title = "Conversion rate", "Visitors", "Conversions"
    event_noun, strength_noun, past_title = "conversion", "visitors", "Successes out of trials"
    axis_format, cell_format = "%", "0.000%"

    def variance_of_total(self, rows: Mapping[str, Array]) -> Array:
        return np.full(len(rows["conversions"]), np.nan)

    def within_bounds(self, sums: Sums) -> Sums:
        return replace(sums, total=np.clip(sums.total, 0, sums.size))

    def allows(self, typical: Array) -> Array:
        return (typical > 0) & (typical < 1)

    def believed(self, typical: Array, strength: Array) -> Parameters:
        return typical * strength, (1 - typical) * strength

    def fit_prior(self, totals: Array, sizes: Array) -> Beta:
        return fit_beta(totals, sizes)

    def strength_of(self, prior: Beta) -> float:
        return float(prior.a + prior.b)

    def strength_for(self, typical: float, relative_sd: float) -> float:
        return (1 - typical) / typical / relative_sd**2

    def variance_function(self, rate: Array) -> Array:
        return rate * (1 - rate)

    def stratum_variance(self, rate: Array, dispersion: Array, stratum: Sums) -> Array:
        return dispersion * rate * np.maximum(1 - rate, 0.01)  # an expected rate can pass 1

    def step_variance(self, rate: Array, overall_rate: Array, dispersion: Array) -> Array:
        """A step above the overall rate holds late conversions of earlier visitors, which arrive as Poisson events."""
        with_latecomers = np.abs(rate) + (rate - overall_rate) ** 2
        return np.where(rate > overall_rate, with_latecomers, dispersion * rate * np.maximum(1 - rate, 0.01))

    def format(self, value: float, resolution: float = nan) -> str:
        return EMPTY if isnan(value) else number(value * 100, resolution * 100) + "%"

    def format_size_of(self, difference: float) -> str:
        return EMPTY if isnan(difference) else number(difference * 100) + " pts"


MODEL = Conversion()
