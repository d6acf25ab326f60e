"""What a caller says about a table of people. Each column is a SQL expression over that table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
import sqlalchemy as sa

from .kinds import Kind

Sql = sa.ColumnElement[Any]
Fetch = Callable[[sa.Select], pd.DataFrame]  # runs a query, wherever the table is


@dataclass(frozen=True)
class Outcome:
    """Something that people did.

    Attributes:
        value: A number, or null where the cell is blank.
        kind: Decides how a person's rows are merged, and what a blank means.
        per: The exposure or time over which the value was counted, if it is a rate. Its kind is then TOTAL.
        time: When it happened, to be compared with `People.assigned_at`.
        given: A flag such as "bought", without which there is no value. Where it is 0, a blank is a zero.
    """

    value: Sql
    kind: Kind = Kind.UNKNOWN
    per: Sql | None = None
    time: Sql | None = None
    given: Sql | None = None


@dataclass(frozen=True)
class People:
    """A table in which each row belongs to one person.

    Attributes:
        names: Text that is never null, for `variant` and any of `experiment`, `metric` and `segment`.
        outcomes: One or more.
        person: The id. Without one, each row is a different person.
        day: A date or a number of days.
        assigned_at: When the person entered the test.
        position: The row's number, where rows have an order.
        attributes: Text that describes the experiment or variant, such as its owner.
        other_cells: Whatever else tells a second purchase from a copy of the first.
        stamped: Whether rows carry a date or an id of their own, so that equal rows are no accident.
        mostly_repeated: Whether so many people have several rows that looking for the others saves nothing.
    """

    names: Mapping[str, Sql]
    outcomes: Sequence[Outcome]
    person: Sql | None = None
    day: Sql | None = None
    assigned_at: Sql | None = None
    position: Sql | None = None
    attributes: Mapping[str, Sql] = field(default_factory=dict)
    other_cells: Sequence[Sql] = ()
    stamped: bool = False
    mostly_repeated: bool = False


class Slice(NamedTuple):
    """Some of a table's people, each with all of their rows. Sums over slices add up."""

    people: People
    fetch: Fetch


class Database(ABC):
    """Where a table of people is."""

    workers = 1  # the slices that it can count at once

    @abstractmethod
    def fetch(self, query: sa.Select) -> pd.DataFrame:
        """Run a query over the whole table."""

    def slices(self, people: People) -> Iterator[Slice]:
        """The table in parts that are counted apart. A warehouse divides the work by itself."""
        yield Slice(people, self.fetch)


@dataclass(frozen=True)
class Naming:
    """What the names in a survey stand for.

    Attributes:
        spellings: By role, the one spelling for each text in the table.
        outside: For each row of the survey, whether its people took no part in the test.
    """

    spellings: Mapping[str, Mapping[str, str]]
    outside: Sequence[bool]
