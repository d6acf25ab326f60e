"""Rows on their way to the counts table, and the record of what is found wrong with them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...domain.problem import Problem
from ...wording import plural, quoted
from ..cells import Column, any_in, firsts, group

EXPERIMENT = ("experiment",)
METRIC = ("experiment", "metric")
VARIANT = ("experiment", "variant")
SERIES = ("experiment", "metric", "variant", "segment")
ROW = (*SERIES, "when")


class Place(NamedTuple):
    file: str
    line: int | None
    column: str | None
    cell: str


# From a row of the source, the number of its outcome and a role, to the cell that held it.
Locate = Callable[[int, int, str], Place]


class Draft(dict[str, Any]):
    """Equally long arrays and columns, by role. A role that the source lacks is absent, and costs nothing."""

    def __init__(self, fields: dict[str, Any], locate: Locate):
        super().__init__(fields)
        self.locate = locate
        self.problems: list[Problem] = []
        self.notes: list[str] = []

    @property
    def size(self) -> int:
        return len(self["row"])

    def key(self, *roles: str) -> np.ndarray:
        """A number for each combination of these roles' values."""
        parts = (self[role] for role in roles if role in self)
        return group(*(part.codes if isinstance(part, Column) else part for part in parts))

    def number(self, role: str) -> np.ndarray:
        return self[role] if role in self else np.full(self.size, np.nan)

    def differs(self, values: np.ndarray, *roles: str) -> np.ndarray:
        """The rows whose value is not that of their group's first row."""
        key = self.key(*roles)
        return values != values[firsts(key)[key]]

    def place(self, row: int, role: str) -> Place:
        return self.locate(self["row"][row], self["outcome"][row], role)

    def keep(self, rows: np.ndarray) -> None:
        self.update({role: values[rows] for role, values in self.items()})

    def report(
        self,
        wrong: np.ndarray,
        role: str,
        problem: str | Callable[[int], str],
        fix: str,
        drop: tuple[str, ...] = EXPERIMENT,
        question: str | None = None,
    ) -> None:
        """Name the first wrong row of each experiment or metric, and drop all rows that share its `drop` roles.

        A problem given as text may mention {cell}, {column}, {metric} and {variant}.
        """
        if not wrong.any():
            return
        rows = np.flatnonzero(wrong)
        scope = pd.factorize(self.key(*(METRIC if "metric" in drop else EXPERIMENT))[rows])[0]
        for row, number in zip(rows[firsts(scope)], np.bincount(scope), strict=True):
            file, line, column, cell = self.place(row, role)
            if isinstance(problem, str):
                names = {name: quoted(self[name].at(row)) for name in ("metric", "variant") if f"{{{name}}}" in problem}
                text = problem.format(cell=quoted(cell), column=quoted(column or role), **names)
                text += f" The same goes for {plural(number - 1, 'more row')}." if number > 1 else ""
            else:
                text = problem(row)
            self.problems.append(
                Problem(file, line, column, self["experiment"].at(row) or None, text, fix, bool(drop), question)
            )
        if drop:
            self.keep(~any_in(self.key(*drop), wrong))
