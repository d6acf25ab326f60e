"""Something from before the test that differs between the variants."""

import pandas as pd

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import quoted
from .check import Check


class Imbalance(Check):
    flag = Flag.IMBALANCE
    title = "Unequal before the test"
    fix = "If it was measured after people entered the test, leave it out. If not, check how they are assigned."
    qualifies_a_win = True

    def shows(self) -> Array:
        return pd.notna(self.arms.metric.unbalanced)

    def message(self, arm: int) -> str:
        return (
            f"The variants differ in {quoted(self.arms.metric.unbalanced[arm])} by more than chance explains, though "
            "it should be from before the test. The figures are not adjusted for it."
        )
