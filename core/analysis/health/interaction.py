"""Another experiment on the same people changes what this one does, or was not assigned apart from it."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import listed, plural, quoted
from ..measurement import Measurement
from .check import Check


def flagged_pairs(measured: Measurement) -> pd.DataFrame:
    """The most serious first."""
    if measured.interactions is None:
        return pd.DataFrame(columns=["experiment_id", "reverses"])
    pairs = measured.interactions.pairs
    pairs = pairs[pairs["interacts"] | ~pairs["independent"]]
    return pairs.sort_values(["reverses", "interacts", "p_interaction"], ascending=[False, False, True])


def cells_of(measured: Measurement, pair: Any) -> pd.DataFrame:
    assert measured.interactions
    cells = measured.interactions.cells
    return cells[cells["experiment"].eq(pair.experiment) & cells["other"].eq(pair.other)]


class Interaction(Check):
    flag = Flag.INTERACTION
    title = "Tangled with another test"
    fix = "Decide the two together, or run them on different people. Give each test a random seed of its own."
    qualifies_a_win = True

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return flagged_pairs(self.measured)

    def shows(self) -> Array:
        return self._marked(self.pairs["experiment_id"])

    def blocks(self) -> Array:
        """A lift that changes sign has no average worth acting on."""
        return self._marked(self.pairs.loc[self.pairs["reverses"].astype(bool), "experiment_id"])

    def message(self, arm: int) -> str:
        pair, *others = self.pairs[self.pairs["experiment_id"] == self.arms.metric.experiment_id[arm]].itertuples()
        cells, other = cells_of(self.measured, pair), quoted(pair.other)
        more = f" It is tangled with {listed((each.other for each in others), 3)} too." if others else ""
        if not pair.interacts:
            people = plural(cells["people"].sum(), "person", "people")
            return (
                f"Among the {people} that it shares with {other}, the variant in one goes with the variant in the "
                f"other, so either test may be showing the other's effect.{more}"
            )
        best = next(cells[cells["is_best"]].itertuples())
        return (
            f"Its effect on {quoted(pair.metric)} depends on the variant in {other}. The best combination is "
            f"{quoted(best.variant)} here with {quoted(best.other_variant)} there.{more}"
        )

    def _marked(self, experiments: pd.Series) -> Array:
        if experiments.empty:
            return np.zeros(len(self.arms), bool)
        return self.arms.metric.is_primary & np.isin(self.arms.metric.experiment_id, experiments)
