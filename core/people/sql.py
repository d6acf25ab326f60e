"""Small pieces of SQL, in forms that the main warehouses share."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import func

from .inputs import Sql

Columns = dict[str, Sql]


def whole(number: float) -> Sql:
    """Written into the statement, since some databases cannot tell the type of a parameter."""
    return sa.literal_column(str(round(number)), sa.BigInteger)


ZERO, ONE = whole(0), whole(1)
DAY = 86_400  # seconds

# What exports write in a cell that has no value, in lower case.
BLANKS = (
    "", "-", "--", "---", "–", "—", ".", "n/a", "na", "nan", "nat", "null", "none", "<na>", "\\n",
    "blank", "(blank)", "empty", "(empty)", "not set", "(not set)",
    "#n/a", "#ref!", "#value!", "#name?", "#null!", "#num!", "#div/0!",
)  # fmt: skip
NO_ID = (*BLANKS, "(none)", "undefined", "unknown", "anonymous", "guest", "-1", "00000000-0000-0000-0000-000000000000")
LOOSE_PARTS = ("^0+", "[.]0+$")  # of an id, which a spreadsheet or a data frame adds or drops


def select(columns: Mapping[str, Sql]) -> sa.Select:
    return sa.select(*(column.label(name) for name, column in columns.items()))


def flag(condition: Sql) -> Sql:
    """1 or 0, since not every database can add up or compare booleans."""
    return sa.case((condition, ONE), else_=ZERO)


def count_where(condition: Sql) -> Sql:
    return func.count(sa.case((condition, ONE)))


def no_position() -> Sql:
    return sa.cast(sa.null(), sa.Integer)


def midnight(time: Sql) -> Sql:
    return time - time % whole(DAY)


def days_after(time: Sql, days: float) -> Sql:
    return time + whole(days * DAY) if days else time


def is_real(identifier: Sql) -> Sql:
    """Rows without a real id are different people, or different events, however alike their cells."""
    if isinstance(identifier.type, sa.Integer):
        return identifier != whole(-1)
    return func.lower(sa.cast(identifier, sa.String)).not_in(NO_ID)


def loosely(identifier: Sql) -> Sql:
    """An id without what spreadsheets and data frames do to it: leading zeros, a decimal zero, and its case."""
    text = func.lower(sa.cast(identifier, sa.String))
    for pattern in LOOSE_PARTS:
        text = func.regexp_replace(text, sa.literal_column(f"'{pattern}'"), sa.literal_column("''"), type_=sa.String)
    return sa.case((text == "", "0"), else_=text)
