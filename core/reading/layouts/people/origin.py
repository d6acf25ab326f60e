"""What is needed to speak of a table of people, whether it is in a file or in a warehouse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....domain.problem import Problem
from ....people.inputs import Sql
from ...cells import Roles
from ...columns.people.measures import Measure
from ..draft import Place

NAMES = ("experiment", "metric", "variant", "segment")
ATTRIBUTES = ("control", "status", "owner", "description", "goal", "role", "allocation")


class Fault(NamedTuple):
    """Rows that cost their experiment."""

    condition: Sql
    column: str | None
    problem: str  # may mention {cell}
    fix: str


@dataclass(frozen=True)
class Origin:
    title: str  # the experiment's name, if no column gives one
    header: Sequence[str]
    roles: Roles
    measures: Sequence[Measure]  # one for each outcome
    place: Callable[[int | None, str | None], Place]  # from a row's position and a column's name
    faults: Sequence[Fault] = ()

    def column(self, *roles: str) -> str | None:
        """The first column that has one of these roles."""
        return next((self.roles[role][0] for role in roles if self.roles.get(role)), None)

    def problem(self, position: int | None, role: str, problem: str, fix: str) -> Problem:
        """One that costs no experiment."""
        file, line, column, _ = self.place(position, self.column(role))
        return Problem(file, line, column, None, problem, fix)
