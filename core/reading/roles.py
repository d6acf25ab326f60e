"""The roles that a column can play."""

from enum import StrEnum, auto

from ..domain.counts import COLUMNS
from ..models import MODELS


class ColumnRole(StrEnum):
    """The roles that the reader treats in a way of their own. Any other column of the counts table is a role too."""

    # What a row is about
    EXPERIMENT = auto()
    METRIC = auto()
    VARIANT = auto()
    SEGMENT = auto()
    DATE = auto()
    DAY = auto()

    # Sizes
    VISITORS = auto()
    FAILURES = auto()  # the visitors who did not convert
    EXPOSURE = auto()
    TOTAL_TIME = auto()

    # Outcomes
    CONVERSIONS = auto()
    RATE = auto()
    EVENTS = auto()
    MEAN = auto()
    TOTAL = auto()

    # The ways to give a standard deviation
    SD = auto()
    VARIANCE = auto()
    STDERR = auto()
    SUM_SQUARES = auto()

    # A file with one row a person
    USER = auto()
    OUTCOME = auto()

    # Attributes
    MODEL = auto()
    CONTROL = auto()
    GOAL = auto()
    ROLE = auto()
    STATUS = auto()
    ALLOCATION = auto()
    CUMULATIVE = auto()
    OWNER = auto()
    DESCRIPTION = auto()

    IGNORE = auto()


ROLES = tuple(dict.fromkeys([*COLUMNS, *map(str, ColumnRole)]))

KEYS = (
    ColumnRole.EXPERIMENT,
    ColumnRole.METRIC,
    ColumnRole.VARIANT,
    ColumnRole.SEGMENT,
    ColumnRole.DATE,
    ColumnRole.DAY,
)
SIZE_ROLES = tuple(dict.fromkeys(model.size_column for model in MODELS.values()))
VALUE_ROLES = tuple(dict.fromkeys(model.value_column for model in MODELS.values()))
OUTCOME_ROLES = tuple(
    dict.fromkeys([ColumnRole.CONVERSIONS, ColumnRole.RATE, *VALUE_ROLES, ColumnRole.TOTAL, ColumnRole.OUTCOME])
)
SPREADS = (ColumnRole.SD, ColumnRole.VARIANCE, ColumnRole.STDERR, ColumnRole.SUM_SQUARES)
AMOUNTS = (*SIZE_ROLES, ColumnRole.FAILURES, *VALUE_ROLES, ColumnRole.RATE, ColumnRole.TOTAL, *SPREADS)

# The roles that several columns can share.
REPEATABLE = (
    *OUTCOME_ROLES,
    *SPREADS,
    ColumnRole.EXPERIMENT,
    ColumnRole.METRIC,
    ColumnRole.VARIANT,
    ColumnRole.SEGMENT,
    ColumnRole.IGNORE,
)
