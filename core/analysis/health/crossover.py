"""People who were seen in more than one variant."""

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import plural
from .check import Check


class Crossover(Check):
    flag = Flag.CROSSOVER
    title = "People in two variants"
    fix = "Check that assignment sticks to a person across visits and devices."

    def shows(self) -> Array:
        return self.measured.totals.crossovers > 0

    def message(self, arm: int) -> str:
        by_variant = self.measured.totals.crossovers[self.arms.peers(arm)]
        people = max(by_variant.sum() / 2, by_variant.max())  # each is counted in at least two variants
        return f"About {plural(people, 'visitor')} saw more than one variant, and none is counted."
