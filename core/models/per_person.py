"""What a share of visitors and a mean over them have in common: each visitor has one value."""

from collections.abc import Mapping

import numpy as np

from ..inference.groups import Array
from .base import Model
from .sums import Sums


class PerPerson(Model):
    """Its squares are the sum of people's squared distances from the origin."""

    def squares_left(self, rows: Mapping[str, Array], total: Array, origin: Array) -> Array:
        people = rows["visitors"]
        mean = (total + rows["history_shift"]) / np.maximum(people, 1)
        return squares_about(origin, people, mean, rows["sd_after_history"])

    def variance_left(self, sums: Sums) -> Array:
        left = squares_about_mean(sums.squares_left, sums.total + sums.shift, sums) / (sums.size - 1)
        return left / (self.dispersion(sums) * self.variance_function(sums.rate))


def squares_about(origin: Array, people: Array, mean: Array, sd: Array) -> Array:
    return np.where(people > 1, (people - 1) * sd**2, 0) + people * (mean - origin) ** 2


def squares_about_mean(squares: Array, total: Array, sums: Sums) -> Array:
    """From `squares` about the origin of the `sums`, for values that have this `total`."""
    shift = (total - sums.size * sums.origin) ** 2 / np.where(sums.size > 0, sums.size, np.nan)
    return np.maximum(squares - shift, 0)
