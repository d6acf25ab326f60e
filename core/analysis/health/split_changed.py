"""A traffic split that changed on the way, as in a ramp-up."""

import numpy as np

from ...domain.verdict import Flag
from ...inference.groups import Array
from .check import Check


class SplitChanged(Check):
    flag = Flag.SPLIT_CHANGED
    title = "Split changed"
    fix = "Nothing, if this was a planned ramp-up. The latest split is the one checked."

    def shows(self) -> Array:
        judged = np.zeros(len(self.arms), bool)
        judged[self.measured.traffic.arm] = True
        any_split = self.measured.experiments.any_split[self.arms.metric.experiment_id]
        return judged & self.measured.strata.split.changed & ~any_split

    def message(self, arm: int) -> str:
        return "The traffic split changed while the experiment ran."
