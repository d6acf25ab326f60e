"""What a health check is."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from ...domain.settings import Settings
from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import clipped, quoted
from ..measurement import Measurement


class Check(ABC):
    """Finds the arms that show one fault, and puts it into words for one of them in each experiment."""

    flag: ClassVar[Flag]
    title: ClassVar[str]
    fix: ClassVar[str]
    qualifies_a_win: ClassVar[bool] = False  # its message joins the reason for a Ship

    def __init__(self, measured: Measurement, settings: Settings) -> None:
        self.measured, self.arms, self.settings = measured, measured.arms, settings

    @abstractmethod
    def shows(self) -> Array:
        """For each arm, whether it has the fault."""

    @abstractmethod
    def message(self, arm: int) -> str: ...

    def blocks(self) -> Array:
        """For each arm, whether the fault there leaves no verdict safe."""
        return np.zeros(len(self.arms), bool)

    @cached_property
    def tracked(self) -> Array:
        """Marks the metrics without an outage, which would pass for noise or for a changing lift."""
        metrics = self.arms.by_metric
        return ~metrics.any(self.measured.strata.outage.days_alone > 0)[metrics.of]

    def named(self, arm: int) -> str:
        return f"{quoted(self.arms.variant.name[arm])} on {clipped(self.arms.metric.name[arm])}"


class BlockingCheck(Check):
    def blocks(self) -> Array:
        return np.ones(len(self.arms), bool)
