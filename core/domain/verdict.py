"""What can be said of an experiment. The values are the codes in results, links and the command line."""

from enum import StrEnum, auto


class Verdict(StrEnum):
    SHIP = auto()
    CHECK_DATA = auto()
    NEEDS_ANSWER = auto()
    KEEP_CONTROL = auto()
    NO_DIFFERENCE = auto()
    KEEP_RUNNING = auto()
    TOO_EARLY = auto()
    INCONCLUSIVE = auto()


class Flag(StrEnum):
    """A health check that failed."""

    SRM = auto()
    SIMPSON = auto()
    NO_SPREAD = auto()
    NO_OUTCOME = auto()
    OUTAGE = auto()
    REVERSED = auto()
    UNEVEN = auto()
    SPLIT_CHANGED = auto()
    DRIFT = auto()
    OVERDISPERSED = auto()
    OUTLIER = auto()
    CROSSOVER = auto()
    LARGE_LIFT = auto()
    STALE = auto()
    OUTDATED = auto()
    INTERACTION = auto()
    IMBALANCE = auto()
    NOT_AS_DEFINED = auto()
