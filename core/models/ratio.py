"""One sum over another, such as revenue over orders, with the person as the unit of evidence."""

from collections.abc import Mapping

import numpy as np

from ..inference.families import StudentT
from ..inference.groups import Array
from .base import Model, Parameters
from .mean import Mean
from .sums import Sums


class Ratio(Mean):
    """By the delta method, R = Σy / Σx has the variance Σ(y − Rx)² / (Σx)².

    The `sd` column is the root mean square of y − Rx over the visitors, so `Sums.squares` is the sum above.
    `nonzero` counts the people who have any x, on whom the ratio rests.
    """

    name = "ratio"
    listed_at = 7
    size_column, value_column = "ratio_base", "ratio_total"
    is_average = accrues_late = False
    is_conditional = True

    default_metric = "ratio"
    title, size_title = "Ratio of two sums", "Visitors"

    @property
    def unit_title(self) -> str:
        return "Orders or other units"

    def total_and_squares(self, rows: Mapping[str, Array], origin: Array) -> tuple[Array, Array]:
        return np.nan_to_num(rows[self.value_column]), rows["sd"] ** 2 * rows["visitors"]

    def sample_size(self, sums: Sums) -> Array:
        return sums.visitors

    def posterior(self, sums: Sums, dispersion: Array, degrees_of_freedom: Array, prior: Parameters) -> StudentT:
        return super().posterior(sums, dispersion, np.fmax(np.fmin(sums.nonzero, sums.visitors) - 1, 1), prior)

    def dispersion(self, sums: Sums) -> Array:
        return sums.squares / np.where(sums.size > 0, sums.size, np.nan)

    def stratum_variance(self, rate: Array, dispersion: Array, stratum: Sums) -> Array:
        return np.fmax(dispersion, self.dispersion(stratum))

    def effective_buyers(self, sums: Sums, dispersion: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.fmin(np.nan_to_num(sums.size * sums.rate**2 / dispersion), sums.nonzero)

    squares_left, variance_left = Model.squares_left, Model.variance_left


MODEL = Ratio()
