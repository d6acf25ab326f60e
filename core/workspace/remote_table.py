"""A deployer's table or query in a warehouse, with its columns as the types that the plan needs."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, cached_property

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from ..people.inputs import Database, Sql
from ..people.sql import BLANKS, flag
from ..reading.cells import Column, Table
from ..reading.columns.people.headings import ORDER, is_id_of

# By dialect: from a time, and whether it has a zone, to seconds since 1970. One without a zone is taken as UTC.
SECONDS: dict[str, Callable[[Sql, bool], Sql]] = {
    "postgresql": lambda time, _: sa.extract("epoch", time),
    "snowflake": lambda time, _: sa.extract("epoch_second", time),
    "bigquery": lambda time, _: func.unix_seconds(sa.cast(time, sa.TIMESTAMP)),
    "trino": lambda time, zoned: func.to_unixtime(time if zoned else func.with_timezone(time, "UTC")),
}


@dataclass(frozen=True)
class Warehouse(Database):
    connection: sa.Connection

    def fetch(self, query: sa.Select) -> pd.DataFrame:
        result = self.connection.execute(query)
        return pd.DataFrame(result.all(), columns=list(result.keys()))


class RemoteTable:
    def __init__(self, warehouse: Warehouse, statement: sa.TextClause):
        self._connection = warehouse.connection
        everything = sa.select(sa.text("*")).select_from(statement.columns().subquery("source"))
        self.header: list[str] = list(warehouse.fetch(everything.limit(0)).columns)
        self._columns = statement.columns(*map(sa.column, self.header)).subquery("source").c
        self._example = cache(self._first_value)

    def _first_value(self, name: str) -> object:
        """One cell, for its type: drivers have no common way to describe a query's columns."""
        column = self._columns[name]
        return self._connection.scalar(sa.select(column).where(column.is_not(None)).limit(1))

    def examples(self, names: list[str]) -> Table:
        """A cell of each of these columns, so that the rules which read a file's headings can read these too."""
        columns = {name: Column.of([self._example(name)]) for name in names}
        return Table(columns, Column.repeat("", 1), np.zeros(1, int), np.zeros(1, bool))

    @cached_property
    def _dialect(self) -> str:
        return self._connection.dialect.name

    def holds_dates(self, name: str) -> bool:
        return isinstance(self._example(name), date)

    def holds_integers(self, name: str) -> bool:
        return isinstance(self._example(name), int)

    def text(self, name: str) -> Sql:
        return func.coalesce(sa.cast(self._columns[name], sa.String), "")

    def day(self, name: str) -> Sql:
        return sa.cast(self._columns[name], sa.Date)

    def time(self, name: str) -> Sql:
        example, column = self._example(name), self._columns[name]
        if isinstance(example, int | float):  # seconds since 1970, or thousandths or millionths of them
            seconds = sa.cast(column, sa.Double) / 1000.0 ** ((len(str(int(example))) - 10) // 3)
        else:
            time = column if isinstance(example, datetime) else sa.cast(column, sa.DateTime)
            seconds = SECONDS[self._dialect](time, getattr(example, "tzinfo", None) is not None)
        return sa.cast(func.floor(seconds), sa.BigInteger)

    def identifier(self, name: str, *, as_text: bool = False) -> Sql:
        column = self._columns[name]
        if isinstance(self._example(name), str):
            return func.trim(column)
        return sa.cast(column, sa.String) if as_text else column

    def comparable(self, name: str) -> Sql:
        """PostgreSQL cannot compare some of its types, such as json, and Trino cannot turn some into text."""
        column = self._columns[name]
        return sa.cast(column, sa.String) if self._dialect == "postgresql" else column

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
