"""Columns side by side: a grid as it was saved, and a table once its header is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...domain.problem import Problem
from .column import Column

Roles = dict[str, list[str]]  # the columns that play each role


@dataclass(frozen=True, eq=False)
class Grid:
    """A file or a sheet as it was saved, before anything is known about its header."""

    columns: list[Column]
    lines: np.ndarray
    widths: np.ndarray  # the fields on each line
    separator: str = ""  # empty where cells were typed, as in a workbook
    sheet: str = ""
    header: list[str] | None = None  # where the format keeps it apart from the rows

    def row(self, row: int) -> list[str]:
        return [column.at(row) for column in self.columns]


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, and where each row came from."""

    columns: dict[str, Column]
    file: Column
    lines: np.ndarray
    overflow: np.ndarray  # the line has more cells than the header
    separator: str = ""
    origins: dict[str, Column] = field(default_factory=dict)  # for a column made of several, each cell's own
    funnel: list[str] = field(default_factory=list)  # columns known by the table's shape to be outcomes
    scope: dict[str, Column] = field(default_factory=dict)  # what tells it from another export of the same tests

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def take(self, rows: np.ndarray | slice) -> "Table":
        columns, origins, scope = (
            {name: part[rows] for name, part in parts.items()} for parts in (self.columns, self.origins, self.scope)
        )
        return Table(
            columns, self.file[rows], self.lines[rows], self.overflow[rows], self.separator, origins, self.funnel, scope
        )

    def problem(self, row: int | np.integer, column: str, problem: str, fix: str) -> Problem:
        """One that costs no experiment."""
        return Problem(self.file.at(row), int(self.lines[row]), column, None, problem, fix)

    def without(self, rows: np.ndarray) -> "Table":
        return self.take(~rows) if rows.any() else self

    def having(self, columns: dict[str, Column]) -> "Table":
        return replace(self, columns=self.columns | columns)

    @cached_property
    def sample(self) -> "Table":
        """Enough rows, from all over the table, to tell what each column holds."""
        size = 4_000
        rows = np.arange(len(self)) if len(self) <= size else np.unique(np.arange(size) * 2_654_435_761 % len(self))
        sample = self.take(rows)
        return sample.having({name: column.compact() for name, column in sample.columns.items()})

    @classmethod
    def concat(cls, parts: Sequence["Table"]) -> "Table":
        """The columns that all parts share, end to end."""
        names = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
        origins = [name for name in names if all(name in part.origins for part in parts)]
        scope = [name for name in parts[0].scope if all(name in part.scope for part in parts)]
        return cls(
            {name: parts[0][name].followed_by(*(part[name] for part in parts[1:])) for name in names},
            Column.concat([part.file for part in parts]),
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.overflow for part in parts]),
            parts[0].separator,
            {name: Column.concat([part.origins[name] for part in parts]) for name in origins},
            scope={name: Column.concat([part.scope[name] for part in parts]) for name in scope},
        )
