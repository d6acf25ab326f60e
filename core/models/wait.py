"""A mean waiting time: exponential waits, of which an unfinished one adds time but no event."""

from collections.abc import Mapping

import numpy as np

from ..inference import families
from ..inference.groups import Array
from .base import Parameters
from .counted import Counted
from .sums import Sums


class Wait(Counted):
    name = "wait"
    listed_at = 3
    size_column, value_column = "total_time", "events"
    family = families.Wait
    direction = -1
    often_overdispersed = True

    default_metric = "waiting time"
    title, size_title, total_title = "Mean wait", "Total time", "Events"

    def variance_of_total(self, rows: Mapping[str, Array]) -> Array:
        """In a time T, a renewal process with mean wait μ and sd σ has T·σ²/μ³ as the variance of its count."""
        return rows["sd"] ** 2 * rows["events"] ** 3 / rows[self.size_column] ** 2

    def observed(self, sums: Sums) -> Array:
        return sums.size / np.where((sums.total > 0) & (sums.size > 0), sums.total, np.nan)

    def believed(self, typical: Array, strength: Array) -> Parameters:
        return strength + 1, strength * typical


MODEL = Wait()
