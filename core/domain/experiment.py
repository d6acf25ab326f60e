"""An experiment and its variants."""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from ..batch import Batch, Each


class Status(StrEnum):
    RUNNING = auto()
    ENDED = auto()


@dataclass(frozen=True, eq=False)
class Protocol(Batch):
    """How an experiment is to be judged. What is not set is NaN."""

    days: Each[float] = np.nan  # its planned length
    first_days: Each[float] = np.nan  # the length that was planned before results were seen, by which the bar goes
    bar: Each[float] = np.nan  # its own
    margin: Each[float] = np.nan  # of a non-inferiority test


@dataclass(frozen=True, eq=False)
class Experiment(Batch):
    name: Each[str]
    status: Each[Status | None]
    owner: Each[str | None]
    description: Each[str | None]
    hypothesis: Each[str | None]
    tags: Each[tuple[str, ...] | None]
    link: Each[str | None]
    protocol: Protocol
    any_split: Each[bool]  # traffic was never meant to follow a plan
    control_guessed: Each[bool]
    primary_guessed: Each[bool]

    @cached_property
    def ended(self) -> Each[bool]:
        return self.status == Status.ENDED


@dataclass(frozen=True, eq=False)
class Variant(Batch):
    id: Each[int]  # counted across the whole portfolio
    name: Each[str]
    is_control: Each[bool]
    allocation: Each[float]  # its planned share of traffic, on any scale; NaN where the plan is an even split
