"""The value of conversions for each unit of money spent: a mean with cost in the place of visitors."""

from collections.abc import Mapping
from math import isfinite, nan

import numpy as np

from ..inference.families import StudentT
from ..inference.groups import Array
from ..wording import number
from .base import Parameters
from .mean import Mean
from .sums import Sums

FEWEST_DEGREES = 3  # of freedom, with which a Student t has a variance


class ReturnOnSpend(Mean):
    """No export gives its sd, so its variance comes from the days, or else from `order_count`."""

    name = "return_on_spend"
    listed_at = 6
    size_column, value_column, uses_sd = "cost", "conversion_value", False
    is_average = False

    default_metric = "Return on spend"
    title, size_title, total_title = "Value for each unit spent", "Spent", "Value"
    cell_format = '#,##0.00"×"'

    def total_and_squares(self, rows: Mapping[str, Array], origin: Array) -> tuple[Array, Array]:
        total = np.nan_to_num(rows[self.value_column])
        return total, np.full(len(total), np.nan)

    def posterior(self, sums: Sums, dispersion: Array, degrees_of_freedom: Array, prior: Parameters) -> StudentT:
        """A small cost is no small sample, since the unit of money is arbitrary."""
        return super().posterior(sums, dispersion, np.fmax(degrees_of_freedom, FEWEST_DEGREES), prior)

    def format(self, value: float, resolution: float = nan) -> str:
        return number(value, resolution) + ("×" if isfinite(value) else "")


MODEL = ReturnOnSpend()
