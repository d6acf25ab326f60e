"""A lift that has clearly changed sign."""

from ...domain.verdict import Flag
from ...inference.groups import Array
from .drift import DriftingLift


class ReversedLift(DriftingLift):
    flag = Flag.REVERSED
    title = "Lift reversed"
    fix = "The total mixes two opposite effects, so go by the later days. Upload only those to judge them alone."

    def shows(self) -> Array:
        return self.measured.strata.drift.is_reversed & self.tracked
