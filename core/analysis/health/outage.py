"""Days on which tracking recorded nothing."""

import pandas as pd

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import count, day, plural, quoted
from .check import Check


class TrackingOutage(Check):
    flag = Flag.OUTAGE
    title = "Nothing recorded"
    fix = "Check the tracking, and the variant itself. If the tracking broke, upload the data without those days."
    qualifies_a_win = True

    def shows(self) -> Array:
        outage = self.measured.strata.outage
        return outage.days_alone + outage.days_together > 0

    def blocks(self) -> Array:
        """Days that every variant lost bias no comparison."""
        deciding = self.arms.metric.is_primary | self.arms.metric.is_guardrail
        return deciding & (self.measured.strata.outage.days_alone > 0)

    def message(self, arm: int) -> str:
        outage, metric = self.measured.strata.outage[arm], self.arms.metric[arm]
        when = day(pd.Timestamp(outage.time, unit="D")) if metric.dated else f"day {outage.time:g}"
        if (later := (outage.days_alone or outage.days_together) - 1) > 0:
            when += f" and {plural(later, 'later day')}"
        if not outage.days_alone:
            return f"No variant recorded anything for {quoted(metric.name)} on {when}, though traffic went on."
        traffic = f"{count(outage.size)} {metric.model.size_title.lower()}"
        return (
            f"{quoted(self.arms.variant.name[arm])} recorded nothing for {quoted(metric.name)} on {when}: "
            f"0 from {traffic}, where about {count(outage.expected)} were due."
        )
