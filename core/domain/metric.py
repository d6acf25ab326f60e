"""A metric, as one experiment measures it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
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


class Source(StrEnum):
    """Where a role or a goal came from."""

    WHAT_IF = auto()
    EXPERIMENT = auto()
    FILE = auto()
    METRIC = auto()
    GUESS = auto()


class Stage(IntEnum):
    """How far an outcome is from the money."""

    PROFIT = 1
    REVENUE = 2
    PURCHASE = 3
    CONVERSION = 4
    RETENTION = 5
    SIGN_UP = 6
    UNKNOWN = 7  # a name of one's own is usually for something deeper than a click
    CHECKOUT = 8
    BASKET = 9
    PER_ORDER = 10  # it is about buyers only, whom the variants select
    CLICK = 11
    VIEW = 12
    UNWANTED = 13


class SizeUnit(StrEnum):
    """What a metric's size counts, where its heading says."""

    PEOPLE = auto()
    SESSIONS = auto()  # or anything else that one person can have several of, such as impressions


@dataclass(frozen=True, eq=False)
class Repeats(Batch):
    """What a metric's totals may hide: that one person counts more than once."""

    of_outcome: Each[bool]  # its heading allows it, as "clicks" or "orders" does
    of_size: Each[bool]  # it counts sessions or impressions, or pays for something that repeats
    allowed_for: Each[bool]  # the posterior is widened for it
    is_open: Each[bool]  # nobody has said whether it happens, and the posterior is not widened
    may_return: Each[bool]  # its daily rows may count the same people again
    same_people_return: Each[bool]
    returning_is_open: Each[bool]  # that is only assumed


@dataclass(frozen=True, eq=False)
class Metric(Batch):
    id: Each[int]  # counted across the whole portfolio
    experiment_id: Each[int]
    name: Each[str]
    model: Each[Model]
    role: Each[Role]
    role_source: Each[Source]
    goal: Each[Goal]
    goal_source: Each[Source]
    goal_unknown: Each[bool]  # nobody gave it, and its name does not tell
    goal_contested: Each[bool]  # its name suits either, as a time does
    margin: Each[float]  # NaN unless stated
    worth: Each[float]  # money for one unit; NaN unless stated
    counted_from: Each[str]  # the column or event; for a ratio, the one above its line
    cap: Each[float]  # NaN unless stated
    lacks: Each[str | None]  # a cap or a window that is defined, and that its counts were made without
    uses_history: Each[bool]  # if there is any
    unbalanced: Each[str | None]  # history that differs between its variants
    of_people: Each[bool]  # it was counted from people's own rows, so it can be part of a ratio
    stage: Each[Stage]  # as its name tells
    is_trait: Each[bool]  # it was true of people before the test
    by_design: Each[bool]  # it is a flag that the design sets, to 0% or 100% in some arm
    repeats: Repeats
    dated: Each[bool]  # its times are dates, and not days since the start
    cumulative: Each[bool]  # its rows came as running totals
    outdated: Each[bool]  # a later file had the experiment, but not this metric's figures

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

    @cached_property
    def is_outcome(self) -> Each[bool]:
        return ~(self.is_trait | self.by_design)

    @cached_property
    def goal_guessed(self) -> Each[bool]:
        return self.goal_source == Source.GUESS
