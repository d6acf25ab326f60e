"""A traffic split that is off plan: a fault where there was a plan, and a note where there was none."""

from functools import cached_property

import numpy as np

from ...domain.verdict import Flag
from ...inference.groups import Array, Groups
from ...wording import plan, quoted
from .check import BlockingCheck, Check


class OffPlan(Check):
    @cached_property
    def furthest_off(self) -> Array:
        """Marks, in each experiment whose split is off plan, a variant with no traffic or else the one furthest off."""
        traffic = self.measured.traffic
        experiments = Groups(self.arms.metric.experiment_id[traffic.arm])
        worst = experiments.argmax(np.where(traffic.starved, np.inf, np.abs(traffic.share - traffic.planned)))
        marked = np.zeros(len(self.arms), bool)
        marked[traffic.arm[worst]] = traffic.off_plan[worst]
        return marked

    @cached_property
    def any_split(self) -> Array:
        return self.measured.experiments.any_split[self.arms.metric.experiment_id]

    @cached_property
    def excusable(self) -> Array:
        return self.measured.traffic.excusable[self.arms.variant.id]

    @cached_property
    def excused(self) -> Array:
        return self.any_split | (self.excusable & self.arms.metric.repeats.allowed_for)

    def shares(self, arm: int) -> tuple[str, str]:
        """What a variant got, and what the plan gives it, with enough digits to show the gap."""
        traffic, name = self.measured.traffic[self.arms.variant.id[arm]], quoted(self.arms.variant.name[arm])
        if traffic.starved:
            return f"{name} got no traffic", ""
        gap = abs(traffic.share - traffic.planned)
        digits = 4 if 0 < gap <= 0.0002 else 2 if 0 < gap < 0.002 else 1
        visitors = "recent visitors" if self.measured.strata.split.changed[arm] else "visitors"
        return f"{name} got {traffic.share:.{digits}%} of {visitors}", f"{traffic.planned:.{digits}%}"


class SampleRatioMismatch(OffPlan, BlockingCheck):
    flag = Flag.SRM
    title = "Split off plan"
    fix = "If the split was planned, confirm it. If not, look for visitors lost to redirects or tracking, and rerun."

    def shows(self) -> Array:
        return self.furthest_off & ~self.excused

    def message(self, arm: int) -> str:
        got, planned = self.shares(arm)
        if not planned:
            return f"{got}."
        source = "an even split" if np.isnan(self.arms.variant.allocation[arm]) else "the plan"
        if self.excusable[arm] and self.arms.metric.repeats.is_open[arm]:
            cause = "These are sessions or impressions, so a few people with many of them could explain that."
            return f"{got}, where {source} gives {planned}. {cause} {self._hint(arm)}"
        return f"{got}, where {source} gives {planned}. Chance cannot explain that. {self._hint(arm)}"

    def _hint(self, arm: int) -> str:
        traffic, variants = self.measured.traffic, self.arms.variant.id[self.arms.peers(arm)]
        if traffic.usual[variants[0]]:
            return f"It looks like a {plan(traffic.suggested[variants])} plan."
        return "It matches no usual plan."


class UnevenDelivery(OffPlan):
    flag = Flag.UNEVEN
    title = "Uneven delivery"
    fix = "Variants may have reached different audiences, so treat small gaps with care."

    def shows(self) -> Array:
        return self.furthest_off & self.excused

    def message(self, arm: int) -> str:
        why = "No even split was expected." if self.any_split[arm] else "People with many sessions can explain that."
        return f"{self.shares(arm)[0]}. {why}"
