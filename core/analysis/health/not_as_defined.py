"""A metric whose definition has a cap or a window that its counts were made without."""

import pandas as pd

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import quoted
from .check import Check


class NotAsDefined(Check):
    flag = Flag.NOT_AS_DEFINED
    title = "Cap or window not applied"
    fix = (
        "Upload each person's rows again, since only sums are kept. A data file or a live source is counted again "
        "once the definition is saved. A window needs the time of each row too."
    )
    qualifies_a_win = True

    def shows(self) -> Array:
        return pd.notna(self.arms.metric.lacks)

    def message(self, arm: int) -> str:
        metric = self.arms.metric
        return f"{quoted(metric.name[arm])} is defined with {metric.lacks[arm]}, but is counted here in full."
