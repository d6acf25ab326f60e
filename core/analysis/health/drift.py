"""A lift that has changed over time."""

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import lift
from .check import Check


class DriftingLift(Check):
    flag = Flag.DRIFT
    title = "Lift drifts"
    fix = "The odds assume a steady lift. Run on, or go by the recent days."
    qualifies_a_win = True

    def shows(self) -> Array:
        drift = self.measured.strata.drift
        return drift.is_large & ~drift.is_reversed & self.tracked

    def message(self, arm: int) -> str:
        drift = self.measured.strata.drift[arm]
        early, late = lift(drift.early_lift), lift(drift.late_lift)
        return f"The lift of {self.named(arm)} went from {early} in the early days to {late} later."
