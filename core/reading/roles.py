"""The roles that a column can play."""

from collections.abc import Mapping
from enum import StrEnum, auto

from ..domain.counts import COLUMNS
from ..models import MODELS, Model


class ColumnRole(StrEnum):
    """The roles that the reader treats in a way of their own. Any other column of the counts table is a role too."""

    # What a row is about
    EXPERIMENT = auto()
    METRIC = auto()
    VARIANT = auto()
    SEGMENT = auto()
    DATE = auto()
    DAY = auto()

    # Which days and people it covers
    PERIOD_START = auto()
    PERIOD_END = auto()
    SLICE = auto()
    SLICED_BY = auto()

    # Sizes
    VISITORS = auto()
    FAILURES = auto()  # the visitors who did not convert
    EXPOSURE = auto()
    TOTAL_TIME = auto()
    COST = auto()  # of advertising

    # Outcomes
    CONVERSIONS = auto()
    RATE = auto()
    EVENTS = auto()
    MEAN = auto()
    TOTAL = auto()
    CONVERSION_VALUE = auto()  # what came of a cost
    ORDER_COUNT = auto()  # behind a total of money

    # The ways to give a standard deviation
    SD = auto()
    VARIANCE = auto()
    STDERR = auto()
    SUM_SQUARES = auto()

    # A file with one row a person
    USER = auto()
    OUTCOME = auto()
    HISTORY = auto()  # from before the test

    # A file of events. Its user, date and outcomes may be named by those roles too.
    EVENT = auto()  # what happened
    EVENT_USER = auto()
    EVENT_TIME = auto()
    EVENT_ID = auto()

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
PERIOD = (ColumnRole.PERIOD_START, ColumnRole.PERIOD_END)
SCOPE = (*PERIOD, ColumnRole.SLICE, ColumnRole.SLICED_BY)
# What only the counting of people writes.
FROM_PEOPLE = ("history_shift", "sd_after_history", "unbalanced", "correlations", "overlaps", "is_part")
# What names a column in a file of events alone, where the assignments have one of that role too.
OF_EVENTS: dict[str, str] = {ColumnRole.USER: ColumnRole.EVENT_USER, ColumnRole.DATE: ColumnRole.EVENT_TIME}
# Cost stands beside a table's traffic and its outcomes, and is neither.
_OF_TRAFFIC = [model for model in MODELS.values() if model.size_column != ColumnRole.COST]
SIZE_ROLES = tuple(dict.fromkeys(model.size_column for model in _OF_TRAFFIC))
VALUE_ROLES = tuple(dict.fromkeys(model.value_column for model in _OF_TRAFFIC))
SPENDING = (ColumnRole.COST, ColumnRole.CONVERSION_VALUE)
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
    ColumnRole.HISTORY,
    ColumnRole.IGNORE,
)
# The roles that hold counts, in which a percentage is a mistake and a mark before three digits parts thousands.
COUNTED = (ColumnRole.VISITORS, ColumnRole.CONVERSIONS, ColumnRole.EVENTS)
# Numbers that describe a whole row, whichever outcomes it carries.
SHARED_NUMBERS = (
    ColumnRole.DAY,
    "nonzero",
    "largest",
    "crossovers",
    "history_shift",
    "sd_after_history",
    ColumnRole.ORDER_COUNT,
    ColumnRole.ALLOCATION,
    "prior_alpha",
    "prior_beta",
)
NUMBER_ROLES = tuple(name for name, dtype in COLUMNS.items() if dtype == "float64")
TEXT_ROLES = tuple(name for name, dtype in COLUMNS.items() if dtype in ("str", "bool"))


def columns_of(roles: Mapping[str, list[str]], *wanted: str) -> list[str]:
    """The columns that play these roles, role by role."""
    return [name for role in wanted for name in roles.get(role, [])]


def models_of(value: str) -> list[Model]:
    """The models whose value is a column of this role."""
    return [model for model in MODELS.values() if model.value_column == value]


def model_with(size: str, value: str) -> Model:
    """The model that has these two columns."""
    return next(model for model in models_of(value) if model.size_column == size)
