"""An experiment whose only measure is a trait, or the treatment itself."""

from ...domain.metric import Source, Stage
from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import quoted
from ..measurement import Measurement
from .check import BlockingCheck

WIDE_GAP = 0.1  # between two arms' shares; a rare outcome can be 0% in one arm with no design behind it


def doubtful_outcome(measured: Measurement) -> Array:
    """Marks the arms of a metric that decides only for want of any other, and does not look like an outcome."""
    metric, metrics, rate = measured.arms.metric, measured.arms.by_metric, measured.counted.rate
    wide = (metrics.max(rate) - metrics.min(rate) >= WIDE_GAP)[metrics.of]
    doubtful = metric.is_primary & (metric.is_trait | (metric.by_design & (metric.stage == Stage.UNKNOWN) & wide))
    doubtful[doubtful] = metric.role_source[doubtful] == Source.GUESS
    return doubtful


class NoOutcome(BlockingCheck):
    flag = Flag.NO_OUTCOME
    title = "No outcome"
    fix = "Add the outcome that the test was meant to change. If this is it, make it the primary metric."

    def shows(self) -> Array:
        return doubtful_outcome(self.measured)

    def message(self, arm: int) -> str:
        metric = self.arms.metric[arm]
        what = "a trait from before the test" if metric.is_trait else "the treatment itself"
        return f"{quoted(metric.name)} looks like {what}. Nothing else here can decide."
