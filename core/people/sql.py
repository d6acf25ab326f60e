"""Small pieces of SQL, in forms that the main warehouses share."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import func

from .inputs import Sql

# Written into the statement, since some databases cannot tell the type of a parameter.
ZERO, ONE = sa.literal_column("0", sa.Integer), sa.literal_column("1", sa.Integer)

# What exports write in a cell that has no value, in lower case.
BLANKS = (
    "", "-", "--", "---", "–", "—", ".", "n/a", "na", "nan", "nat", "null", "none", "<na>", "\\n",
    "blank", "(blank)", "empty", "(empty)", "not set", "(not set)",
    "#n/a", "#ref!", "#value!", "#name?", "#null!", "#num!", "#div/0!",
)  # fmt: skip


def select(columns: Mapping[str, Sql]) -> sa.Select:
    return sa.select(*(column.label(name) for name, column in columns.items()))


def flag(condition: Sql) -> Sql:
    """1 or 0, since not every database can add up or compare booleans."""
    return sa.case((condition, ONE), else_=ZERO)


def count_where(condition: Sql) -> Sql:
    return func.count(sa.case((condition, ONE)))


def midnight(time: Sql) -> Sql:
    return sa.cast(sa.cast(time, sa.Date), sa.DateTime)
