"""A metric, as one experiment measures it."""

from enum import StrEnum, auto


class Goal(StrEnum):
    HIGHER = auto()
    LOWER = auto()


class Role(StrEnum):
    PRIMARY = auto()
    GUARDRAIL = auto()
    SECONDARY = auto()
