"""What is needed to speak of tables of people and events, whether they are in files or in a warehouse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import pandas as pd
import sqlalchemy as sa

from ....domain.forms import Form
from ....domain.problem import Problem
from ....people.inputs import Events, People, Sql
from ....people.sql import ZERO
from ...cells import Column, Roles
from ...columns.people.measures import Measure
from ..draft import Place

NAMES = ("experiment", "metric", "variant", "segment")
ATTRIBUTES = ("control", "status", "owner", "description", "goal", "role", "allocation")
WRITE_A_TIME = "Write it as 2026-03-01 14:30, or delete the row."


class Fault(NamedTuple):
    """Rows that cost their experiment."""

    condition: Sql
    column: str | None
    problem: str  # may mention {cell}
    fix: str


def as_written(_role: str, names: pd.Series) -> Column:
    return Column.of(names.astype("str"))


@dataclass(frozen=True, kw_only=True)
class Described:
    """One table.

    Attributes:
        title: The name of its experiment or of its event, if no column gives one.
        roles: Its columns.
        place: From a row's position and a column's name.
        faults: What may be wrong with a row.
        spell: From a role and names as the database holds them, to their text.
    """

    title: str
    roles: Roles
    place: Callable[[int | None, str | None], Place]
    faults: Sequence[Fault] = ()
    spell: Callable[[str, pd.Series], Column] = as_written

    def column(self, *roles: str) -> str | None:
        """The first column that has one of these roles."""
        return next((self.roles[role][0] for role in roles if self.roles.get(role)), None)

    def with_faults(self, faults: Sequence[Fault]) -> Self:
        return replace(self, faults=[*self.faults, *faults])

    def problem(self, position: int | None, role: str, problem: str, fix: str) -> Problem:
        """One that costs no experiment."""
        file, line, column, _ = self.place(position, self.column(role))
        return Problem(file, line, column, None, problem, fix)


@dataclass(frozen=True, kw_only=True)
class Origin(Described):
    """The table of people, and what is known beside it.

    Attributes:
        header: All of its columns.
        measures: One for each of `People.quantities`.
        events: One for each of `People.events`, whose amounts are its outcomes and then its history.
        is_log: It is its own table of events, so a row need not have a variant.
        doubts_ids: The tables may write one id in two ways, and nobody has said whether they do.
        trusts_ids: The user has said that they match as they are written, however few do.
        visitors: Where it lists only buyers, the counts of everyone.
        forms: The caps and windows that are wanted.
    """

    header: Sequence[str]
    measures: Sequence[Measure]
    events: Sequence[Described] = ()
    is_log: bool = False
    doubts_ids: bool = False
    trusts_ids: bool = False
    visitors: pd.DataFrame | None = None
    forms: frozenset[Form] = field(default_factory=frozenset)


def undated_assignments(people: People, about: Described) -> list[Fault]:
    """For a table that has events beside it."""
    if people.assigned_at is None:
        return []
    problem = "{cell} is not a time, so it is not known which of the person's events count."
    return [Fault(people.assigned_at.is_(None), about.column("date", "day"), problem, WRITE_A_TIME)]


def undated_events(events: Events, about: Described) -> list[Fault]:
    """A table of everyone has no time for those who did nothing."""
    if events.time is None:
        return []
    undated: Sql = events.time.is_(None)
    if events.amounts and events.name is None:
        undated &= sa.or_(*(amount != ZERO for amount in events.amounts))
    problem = "{cell} is not a time, so it is not known whether the event counts."
    return [Fault(undated, about.column("date", "day"), problem, WRITE_A_TIME)]
