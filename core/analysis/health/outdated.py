"""Figures that an update should have renewed, and did not."""

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import quoted
from .check import Check


class Outdated(Check):
    flag = Flag.OUTDATED
    title = "Old figures"
    fix = "Mend the newest file and upload it again. Its problems are on the Data screen."
    qualifies_a_win = True

    def shows(self) -> Array:
        return self.arms.metric.outdated

    def message(self, arm: int) -> str:
        metric = self.arms.metric
        if metric.outdated[self.arms.by_experiment.rows_of(metric.experiment_id[[arm]])].all():
            return "These figures are old: the newest file's rows for this experiment could not be read."
        return f"The figures for {quoted(metric.name[arm])} are old: the newest file does not have them."
