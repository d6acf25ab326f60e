"""What a conversion costs: Poisson conversions with money as their exposure, and so one over a Gamma rate."""

from collections.abc import Mapping
from math import isfinite, nan

import numpy as np

from ..inference.groups import Array
from ..wording import number
from .base import Parameters
from .wait import Wait

PRIOR_RESULTS = 2  # the fewest with which the cost of an ad without results has a mean


class Cost(Wait):
    """A wait for the next conversion, measured in money."""

    name = "cost"
    listed_at = 5
    size_column, value_column, uses_sd = "cost", "conversions", False
    measures_cost = True

    default_metric = "Cost per conversion"
    title, size_title, total_title = "Cost per result", "Spent", "Results"
    event_noun = "result"
    cell_format = "#,##0.00##"

    def variance_of_total(self, rows: Mapping[str, Array]) -> Array:
        return np.full(len(rows["conversions"]), np.nan)

    def with_default(self, prior: Parameters, pooled_rate: Array) -> Parameters:
        """Two results at the pooled cost. A flat prior is one free result, which makes an ad with little spend best."""
        is_default = np.isnan(prior[0]) & np.isnan(prior[1]) & (pooled_rate > 0)
        spent = PRIOR_RESULTS / np.where(is_default, pooled_rate, np.nan)
        return np.where(is_default, PRIOR_RESULTS, prior[0]), np.where(is_default, spent, prior[1])

    def format(self, value: float, resolution: float = nan) -> str:
        """As money, in whatever currency the file has: to the cent at least."""
        shown = number(value, resolution)
        has_cents = len(shown.partition(".")[2]) >= 2
        return shown if has_cents or not isfinite(value) else f"{value:,.2f}".replace("-", "−")

    def format_size_of(self, difference: float) -> str:
        return self.format(difference)


MODEL = Cost()
