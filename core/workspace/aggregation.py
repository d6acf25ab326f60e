"""A warehouse's table of people, described to the plan that also counts files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache

import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from ..domain.counts import Counts
from ..people.inputs import Database, Outcome, People, Sql
from ..people.sql import BLANKS, flag
from ..reading.cells import Roles
from ..reading.columns.people.headings import ORDER, is_assignment_time, is_id_of, is_stamp
from ..reading.columns.people.measures import RATE_SIZES, STATED_KINDS, Measure, may_date_an_outcome, measures
from ..reading.layouts.draft import Place
from ..reading.layouts.people.counting import count_people
from ..reading.layouts.people.origin import ATTRIBUTES, NAMES, Origin
from ..reading.problems import Refusal, tabulate
from ..reading.validation.checks import finish
from ..reading.vocabulary import meaning
from ..wording import quoted
from .errors import TeamError

GUESSED = ("experiment", "variant", "user", "metric", *ATTRIBUTES)
SINGLE_ROLES = (*NAMES, "user", "date", *RATE_SIZES, *ATTRIBUTES)
LIST_ROLES = ("outcome", "events", *STATED_KINDS, "ignore")


def holds_people(mapping: Mapping[str, Sequence[str]]) -> bool:
    """Whether a source's mapping says that its rows are people."""
    return "outcome" in mapping or ("user" in mapping and "events" in mapping)


def aggregate(
    connection: sa.Connection, statement: sa.TextClause, mapping: Mapping[str, Sequence[str]], name: str
) -> Counts:
    """Count people inside the database.

    Args:
        connection: To the warehouse.
        statement: The query that gives the rows.
        mapping: The columns that the source names for each role.
        name: The source's name.

    Raises:
        TeamError: The mapping does not fit the table.
    """
    table = _Table(connection, statement)
    roles = _roles(table, mapping)
    times = [column for column in table.header if may_date_an_outcome(column) and table.holds_dates(column)]
    wanted = measures(roles, table.header, times)
    origin = Origin(name, table.header, roles, wanted, lambda _, column: Place(name, None, column, ""))
    try:
        counts = finish(count_people(table, _people(table, roles, wanted), origin))
    except Refusal as refusal:
        return Counts(problems=tabulate([refusal.of(name)]))
    used = ", ".join(f"{role} {quoted(roles[role][0])}" for role in SINGLE_ROLES if role in roles)
    return replace(counts, notes=(f"The database counted the people, with {used}.", *counts.notes))


class _Table(Database):
    """The deployer's query, and its columns as the types that the plan needs."""

    def __init__(self, connection: sa.Connection, statement: sa.TextClause):
        self._connection = connection
        everything = sa.select(sa.text("*")).select_from(statement.columns().subquery("source"))
        self.header: list[str] = list(self.fetch(everything.limit(0)).columns)
        self._columns = statement.columns(*map(sa.column, self.header)).subquery("source").c
        self._example = cache(self._first_value)

    def fetch(self, query: sa.Select) -> pd.DataFrame:
        result = self._connection.execute(query)
        return pd.DataFrame(result.all(), columns=list(result.keys()))

    def _first_value(self, name: str) -> object:
        """One cell, for its type: drivers have no common way to describe a query's columns."""
        column = self._columns[name]
        return self._connection.scalar(sa.select(column).where(column.is_not(None)).limit(1))

    def holds_dates(self, name: str) -> bool:
        return isinstance(self._example(name), date)

    def text(self, name: str) -> Sql:
        return func.coalesce(sa.cast(self._columns[name], sa.String), "")

    def day(self, name: str) -> Sql:
        return sa.cast(self._columns[name], sa.Date)

    def time(self, name: str) -> Sql:
        return sa.cast(self._columns[name], sa.DateTime)

    def identifier(self, name: str) -> Sql:
        column = self._columns[name]
        return func.trim(column) if isinstance(self._example(name), str) else column

    def comparable(self, name: str) -> Sql:
        """PostgreSQL cannot compare some of its types, such as json, and Trino cannot turn some into text."""
        column = self._columns[name]
        return sa.cast(column, sa.String) if self._connection.dialect.name == "postgresql" else column

    def number(self, name: str) -> Sql:
        """A time or an order's id is a yes where there is one."""
        value: Sql = self._columns[name]
        example = self._example(name)
        if isinstance(example, date) or is_id_of(name, ORDER):
            value = flag(value.is_not(None))
        elif example is None or isinstance(example, str):
            word = func.lower(func.trim(sa.cast(value, sa.String)))
            yes, no = word.in_(["true", "t", "yes", "y"]), word.in_(["false", "f", "no", "n"])
            value = sa.case((yes, "1"), (no, "0"), (word.not_in(BLANKS), word))
        elif isinstance(example, bool):
            value = sa.cast(value, sa.Integer)
        return sa.cast(value, sa.Double)


def _roles(table: _Table, mapping: Mapping[str, Sequence[str]]) -> Roles:
    """The mapping, and then whatever the other columns are named for."""
    roles = {role: [_find(column, table.header) for column in columns] for role, columns in mapping.items()}
    unused = sorted(set(table.header).difference(*roles.values()), key=lambda column: (meaning(column).rank, column))
    for column in unused:
        if meaning(column).role in GUESSED:
            roles.setdefault(meaning(column).role, [column])
    dates = [*filter(is_assignment_time, unused), *(column for column in unused if meaning(column).role == "date")]
    if "date" not in roles and (found := next(filter(table.holds_dates, dates), None)):
        roles["date"] = [found]

    for role, columns in roles.items():
        if role not in LIST_ROLES and (role not in SINGLE_ROLES or len(columns) > 1):
            raise TeamError(f"The column {quoted(columns[-1])} cannot be the {role} in a table of people.")
    if "variant" not in roles:
        raise TeamError("Its mapping must name the variant column.")
    if "events" not in roles and not roles.keys().isdisjoint(RATE_SIZES):
        roles["events"] = roles.pop("outcome")
    return roles


def _find(column: str, header: list[str]) -> str:
    found = [name for name in header if name == column] or [name for name in header if name.lower() == column.lower()]
    if not found:
        raise TeamError(f"It has no column named {quoted(column)}.")
    return found[0]


def _people(table: _Table, roles: Roles, wanted: list[Measure]) -> People:
    column = {role: names[0] for role, names in roles.items()}
    others = [name for name in table.header if "user" in roles and name != column["user"]]

    def outcome(measure: Measure) -> Outcome:
        per = table.number(column[measure.size_role]) if measure.size_role else None
        time = table.time(measure.time) if measure.time else None
        given = table.number(measure.given) if measure.given else None
        return Outcome(table.number(measure.column), measure.kind, per, time, given)

    return People(
        names={role: table.text(column[role]) for role in NAMES if role in roles},
        outcomes=list(map(outcome, wanted)),
        person=table.identifier(column["user"]) if "user" in roles else None,
        day=table.day(column["date"]) if "date" in roles else None,
        assigned_at=table.time(column["date"]) if any(measure.time for measure in wanted) else None,
        attributes={role: table.text(column[role]) for role in ATTRIBUTES if role in roles},
        other_cells=list(map(table.comparable, others)),
        stamped="date" in roles or any(map(is_stamp, others)),
    )
