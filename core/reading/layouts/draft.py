"""Rows on their way to the counts table, and the record of what is found wrong with them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...domain.problem import Problem
from ...models import MODELS, Model
from ...wording import listed, plural, quoted
from ..cells import Column, any_in, firsts, group

# Scopes: the fields that the rows of one experiment, one metric and so on have in common.
Scope = tuple[str, ...]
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
    """Equally long arrays and columns, named as in the counts table. One that the source lacks is absent.

    Beside those, `row` and `outcome` say where in the source each row came from, `overflow` that its line had too
    many cells, `stated` that the source named the model, and `when` is the rank of its date or day (0 without one).
    """

    def __init__(self, fields: dict[str, Any], locate: Locate):
        super().__init__(fields)
        self.locate = locate
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self.of_people = False  # its rows were counted here, and are not the source's own

    @property
    def row_count(self) -> int:
        return len(self["row"])

    def key(self, *roles: str) -> np.ndarray:
        """A number for each combination of these roles' values."""
        parts = (self[role] for role in roles if role in self)
        return group(*(part.codes if isinstance(part, Column) else part for part in parts))

    def key_as_written(self, *roles: str) -> np.ndarray:
        """The same before names and dates are checked. With `when` alone, later times get higher numbers."""
        parts = [self[role].folded.codes for role in roles if role in self]
        times = [self[role] for role in ("date", "day") if role in self and "when" in roles]
        return group(np.zeros(self.row_count, int), *parts, *(pd.factorize(each, sort=True)[0] + 1 for each in times))

    def number(self, role: str) -> np.ndarray:
        return self[role] if role in self else np.full(self.row_count, np.nan)

    def has_model(self, test: Callable[[Model], bool]) -> np.ndarray:
        """The rows whose model passes a test."""
        return self["model"].spread(np.array([test(MODELS[name]) for name in self["model"].values.tolist()]))

    def is_of(self, model: Model) -> np.ndarray:
        return self["model"].codes == self["model"].values.get_loc(model.name)

    def by_model(self, role_of: Callable[[Model], str]) -> np.ndarray:
        """For each row, its number in the column that its model names."""
        numbers = np.full(self.row_count, np.nan)
        for model in MODELS.values():
            if role_of(model) in self:
                np.copyto(numbers, self[role_of(model)], where=self.is_of(model))
        return numbers

    def sizes(self) -> np.ndarray:
        return self.by_model(lambda model: model.size_column)

    def amounts(self) -> np.ndarray:
        """Each row's conversions, events or other value."""
        return self.by_model(lambda model: model.value_column)

    def anywhere(self, rows: np.ndarray, scope: Scope) -> np.ndarray:
        """All rows that share these fields with one of the given rows."""
        return any_in(self.key(*scope), rows)

    def remodel(self, rows: np.ndarray, model: Model, size: np.ndarray, value: np.ndarray) -> None:
        """Give some rows another model, with these numbers in its two columns and none in their old ones."""
        for role in {role for each in MODELS.values() for role in each.columns}.intersection(self):
            self[role] = np.where(rows, np.nan, self[role])
        for role, numbers in zip(model.columns, (size, value), strict=True):
            self[role] = np.where(rows, numbers, self.number(role))
        names = self["model"].values
        self["model"] = Column(names, np.where(rows, names.get_loc(model.name), self["model"].codes))

    def note(self, template: str, rows: np.ndarray) -> None:
        """Say what was done to some rows, if there are any. The sentence may mention their {metrics} or {variants}."""
        if rows.any():
            names = {f"{role}s": listed(self[role][rows].text.unique(), 4) for role in ("metric", "variant")}
            self.notes.append(template.format(**names))

    def differs(self, values: np.ndarray, *roles: str) -> np.ndarray:
        """The rows whose value is not that of their group's first row."""
        key = self.key(*roles)
        return values != values[firsts(key)[key]]

    def place(self, row: int, role: str) -> Place:
        if role == "when":
            role = "date" if "date" in self else "day"
        return self.locate(self["row"][row], self["outcome"][row], role)

    def keep(self, rows: np.ndarray) -> None:
        self.update({role: values[rows] for role, values in self.items()})

    def report(
        self,
        wrong: np.ndarray,
        role: str,
        problem: str | Callable[[int], str],
        fix: str,
        drop: Scope = EXPERIMENT,
        question: str | None = None,
    ) -> None:
        """Name the first wrong row of each experiment or metric, and leave out what the fault costs.

        Args:
            wrong: The rows at fault.
            role: The role of the cell at fault, or "" for the whole line.
            problem: A sentence that may mention {cell}, {column}, {metric} and {variant}, and say what the cell
                {holds}. Or a function of the row.
            fix: What the user can do.
            drop: All rows that share these fields with a wrong one are left out. With none, no row is.
            question: The cause of the question whose answer would mend it.
        """
        if not wrong.any():
            return
        rows = np.flatnonzero(wrong)
        scope = pd.factorize(self.key(*(METRIC if "metric" in drop else EXPERIMENT))[rows])[0]
        for row, alike in zip(rows[firsts(scope)], np.bincount(scope), strict=True):
            file, line, column, _ = self.place(row, role)
            text = self._sentence(problem, row, role, alike) if isinstance(problem, str) else problem(row)
            experiment = self["experiment"].at(row) or None
            self.problems.append(Problem(file, line, column, experiment, text, fix, bool(drop), question))
        if drop:
            self.keep(~any_in(self.key(*drop), wrong))

    def _sentence(self, template: str, row: int, role: str, alike: int) -> str:
        place = self.place(row, role)
        names = {name: quoted(self[name].at(row)) for name in ("metric", "variant")}
        holds = f"holds {quoted(place.cell)}" if place.cell else "is blank"
        sentence = template.format(cell=quoted(place.cell), holds=holds, column=quoted(place.column or role), **names)
        return f"{sentence} The same goes for {plural(alike - 1, 'more row')}." if alike > 1 else sentence
