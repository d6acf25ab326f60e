"""A lift too large to be likely: Twyman's law."""

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import lift
from .check import Check


class LargeLift(Check):
    flag = Flag.LARGE_LIFT
    title = "Implausible lift"
    fix = "Check that both variants record the outcome in the same way."
    qualifies_a_win = True

    def shows(self) -> Array:
        effect, limit = self.measured.comparison.effect, 1 + self.settings.large_lift
        huge = (effect.lift_lower + 1 > limit) | (effect.lift_upper + 1 < 1 / limit)
        return huge & self.arms.metric.is_primary & self.measured.significance.enough_data

    def message(self, arm: int) -> str:
        effect = self.measured.comparison.effect[arm]
        if effect.as_difference:
            change = self.arms.metric.model[arm].format_difference(effect.difference)
        else:
            change = lift(effect.lift)
        return f"{self.named(arm)} shows {change}. Changes this large are more often a tracking fault."
