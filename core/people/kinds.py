"""The kinds of outcome. They are apart from the plan, so that naming one does not import SQLAlchemy."""

from enum import Enum, auto
from math import inf
from typing import NamedTuple


class Kind(Enum):
    """What an outcome's name says about its values."""

    TOTAL = auto()  # money, or a count such as orders
    READING = auto()  # a rating, a score or a delay: it does not add up, and none is not zero
    HIGHEST = auto()  # a running total, of which a person's largest counts
    AVERAGE = auto()  # each row is someone in a group such as a shop, which counts as their average
    UNKNOWN = auto()  # a yes or a no if its values are all 0 or 1, and else an amount
    EARLIER = auto()  # it is named for the time before the test


class Period(NamedTuple):
    """Days from a person's assignment. The start is included, and the end is not."""

    start: float = 0
    end: float = inf

    @property
    def is_window(self) -> bool:
        """Whether it ends some time after the assignment, so that it may still be open."""
        return 0 < self.end < inf


SINCE_ASSIGNMENT = Period()
ALL_EARLIER = Period(-inf, 0)
# What someone did lately says more than what they did long ago, so each gets a slope of its own.
EARLIER_PERIODS = (Period(-14, 0), Period(-56, -14), Period(-inf, -56))
