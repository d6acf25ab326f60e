"""A metric, as one experiment measures it."""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from ..batch import Batch, Each
from ..models import Model


class Goal(StrEnum):
    HIGHER = auto()
    LOWER = auto()


class Role(StrEnum):
    PRIMARY = auto()
    GUARDRAIL = auto()
    SECONDARY = auto()


@dataclass(frozen=True, eq=False)
class Metric(Batch):
    id: Each[int]  # counted across the whole portfolio
    experiment_id: Each[int]
    name: Each[str]
    model: Each[Model]
    role: Each[Role]
    goal: Each[Goal]
    goal_guessed: Each[bool]
    dated: Each[bool]  # its times are dates, and not days since the start
    cumulative: Each[bool]  # its rows came as running totals

    @cached_property
    def sign(self) -> Each[float]:
        """1 where higher is better, and −1 where lower is."""
        return np.where(self.goal == Goal.LOWER, -1.0, 1.0)

    @cached_property
    def is_primary(self) -> Each[bool]:
        return self.role == Role.PRIMARY

    @cached_property
    def is_guardrail(self) -> Each[bool]:
        return self.role == Role.GUARDRAIL
