"""One table of a file, handed to DuckDB without a copy of its cells."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy import func

from ....people.inputs import Sql
from ....people.local import Array, LocalTable
from ....people.sql import DAY, whole
from ...cells import Column, Table
from ...cells.column import serial_numbers
from ...corrections import Corrections
from ...values.numbers import truth
from ..draft import Place
from . import cells, times
from .origin import Fault


@dataclass
class Source:
    """Gathers the Arrow columns that the plan needs, and gives the SQL that names each.

    The user's headings never enter the SQL.
    """

    name: str  # in queries
    table: Table
    corrections: Corrections
    arrays: dict[str, Array] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on its dates
    _names: dict[str, Column] = field(default_factory=dict)
    _person: Array | None = None

    def __post_init__(self) -> None:
        if self.table.overflow.any():
            problem = "The line has more cells than the header, so they may have shifted."
            fix = "Put quotes round any name or number that contains the separator."
            self.faults.append(Fault(self.add(pa.array(self.table.overflow)), None, problem, fix))

    @cached_property
    def _relation(self) -> sa.TableClause:
        return sa.table(self.name)

    def as_table(self) -> LocalTable:
        return LocalTable(pa.table(self.arrays), self._person)

    def place(self, position: int | None, column: str | None) -> Place:
        table, row = self.table, int(position or 0)
        return Place(table.file.at(row), int(table.lines[row]), column, table[column].at(row) if column else "")

    def spell(self, role: str, codes: pd.Series) -> Column:
        return Column(self._names[role].values, codes.to_numpy(int)).compact()

    def add(self, array: Array) -> Sql:
        name = next((name for name, added in self.arrays.items() if added is array), f"c{len(self.arrays)}")
        if name not in self.arrays:
            self.arrays[name] = array
            self._relation.append_column(sa.column(name, sa.BigInteger if pa.types.is_integer(array.type) else None))
        return self._relation.c[name]

    def position(self) -> Sql:
        return self.add(pa.array(serial_numbers(len(self.table))[: len(self.table)]))

    def names(self, role: str, column: Column) -> Sql:
        """As numbers, which group several times as fast as text does. `spell` turns them back."""
        self._names[role] = column
        return self.add(pa.array(np.ascontiguousarray(column.codes)))

    def names_as_in(self, other: "Source", role: str, column: Column) -> Sql | None:
        """As the numbers that another table has for them: null for a blank, and −1 for one that it lacks."""
        if (known := other._names.get(role)) is None:
            return None
        used = pd.unique(known.codes)
        codes = dict(zip(Column(known.values, used).folded.text, used.tolist(), strict=True))
        own = cells.each_value(column).folded.text
        return self.add(cells.by_row(np.array([codes.get(name, -1) if name else None for name in own]), column))

    def person(self, ids: Array) -> Sql:
        self._person = ids
        return self.add(ids)

    def cell(self, name: str) -> Sql:
        """In whatever form is at hand, for comparing rows."""
        return self.add(cells.as_it_came(self.table[name]))

    def text(self, name: str) -> Sql:
        return self.add(self.table[name].to_arrow())

    def date(self, name: str) -> Sql:
        dates, self.notes = times.dates(self.table[name], self.corrections.dates)
        return sa.cast(self.add(dates), sa.Date)

    def time(self, name: str, *, in_utc: bool) -> Sql:
        moments = self.add(times.times(self.table[name], self.corrections.dates, in_utc=in_utc))
        return func.epoch_ms(sa.cast(moments, sa.DateTime), type_=sa.BigInteger).op("//", return_type=sa.BigInteger)(
            whole(1000)
        )

    def day_number(self, name: str) -> Sql:
        return self.add(times.days(self.table[name]))

    def time_of_day_number(self, name: str) -> Sql:
        return sa.cast(self.day_number(name), sa.BigInteger) * whole(DAY)

    def flag(self, name: str) -> Sql:
        return self.add(cells.by_row(truth(cells.each_value(self.table[name])), self.table[name]))

    def number(self, name: str, *, signed: bool = True, strict: bool = True) -> Sql:
        """If it is `strict`, a cell that is no such number is a fault. It is a zero either way."""
        column = self.table[name]
        if signed and (plain := cells.plain_numbers(column)) is not None:
            return sa.cast(self.add(plain), sa.Double)
        numbers = cells.outcome_numbers(self.table, name, self.corrections.decimal)
        wrong = {"{cell} is not a number.": np.isinf(numbers)} if strict else {}
        if not signed:
            wrong["{cell} cannot be negative."] = numbers < 0
        for problem, values in wrong.items():
            if (rows := column.spread(values)).any():
                self.faults.append(Fault(self.add(pa.array(rows)), name, problem, "Correct the cell."))
        return self.add(cells.by_row(np.where(np.isinf(numbers), 0, numbers), column))
