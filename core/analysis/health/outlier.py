"""One person who causes much of a mean's variance."""

from functools import cached_property

import numpy as np

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import count, number
from ..measurement import Measurement
from .check import Check

FEWEST_PEOPLE = 100  # among fewer, someone always has a large share


def largest_values(measured: Measurement) -> Array:
    """Each arm's largest value of one person."""
    observations, largest = measured.observations, np.full(len(measured.arms), np.nan)
    given = ~np.isnan(observations.largest)
    np.fmax.at(largest, observations.arm[given], observations.largest[given])
    return largest


class Outlier(Check):
    flag = Flag.OUTLIER
    title = "One person dominates"
    fix = "Cap or remove extreme values, and see whether the result holds."

    @cached_property
    def largest(self) -> Array:
        return largest_values(self.measured)

    @cached_property
    def share_of_variance(self) -> Array:
        totals = self.measured.counted
        variance = self.arms.ask_model(lambda model, sums: model.dispersion(sums), totals)
        with np.errstate(all="ignore"):
            return (self.largest - self.measured.comparison.observed) ** 2 / (variance * (totals.size - 1))

    def shows(self) -> Array:
        of_values = ~self.arms.ask_model(lambda model: model.counts_events)
        crowd = self.measured.totals.size >= FEWEST_PEOPLE
        return of_values & crowd & (self.share_of_variance > self.settings.outlier_share)

    def message(self, arm: int) -> str:
        average, share = number(self.measured.comparison.observed[arm]), min(self.share_of_variance[arm], 0.99)
        return (
            f"One person in {self.named(arm)} has {count(self.largest[arm])}, against an average of {average}, "
            f"and causes {share:.0%} of the spread."
        )
