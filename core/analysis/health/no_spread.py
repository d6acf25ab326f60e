"""A mean that came without any way to tell its variance."""

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import quoted
from ..significance import Shortfall
from .check import Check


class NoSpread(Check):
    flag = Flag.NO_SPREAD
    title = "No spread given"
    fix = "Add an sd column or a count of orders, upload a week of daily rows, or upload one row a person."

    def shows(self) -> Array:
        return self.measured.significance.shortfall == Shortfall.SD

    def blocks(self) -> Array:
        return self.arms.metric.is_primary | self.arms.metric.is_guardrail

    def message(self, arm: int) -> str:
        return f"{quoted(self.arms.metric.name[arm])} has no sd column, and without a spread there are no honest odds."
