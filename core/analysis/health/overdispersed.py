"""Days that vary more than the model allows."""

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import quoted
from .check import Check


class Overdispersed(Check):
    flag = Flag.OVERDISPERSED
    title = "Noisy days"
    fix = "Nothing. The odds have been widened to allow for it."

    def shows(self) -> Array:
        return self.measured.strata.noise.is_proven & ~self.measured.dispersion.from_allowance & self.tracked

    def message(self, arm: int) -> str:
        times = self.measured.strata.noise.inflation[arm] ** 0.5
        return f"Daily gaps in {quoted(self.arms.metric.name[arm])} swing {times:.1f} times as much as chance explains."
