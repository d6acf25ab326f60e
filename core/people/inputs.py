"""What a caller says about its tables. Each column is a SQL expression, and each time is whole seconds since 1970."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import sqlalchemy as sa

from .kinds import SINCE_ASSIGNMENT, Kind, Period

Sql = sa.ColumnElement[Any]
Name = Hashable  # as the table holds it: a text, or a number that stands for one


@dataclass(frozen=True)
class Outcome:
    """Something that people did, as a column of their own table.

    Attributes:
        value: A number, or null where the cell is blank.
        kind: Decides how a person's rows are merged, and what a blank means.
        per: The exposure or time over which the value was counted, if it is a rate. Its kind is then TOTAL.
        time: When it happened, to be compared with `People.assigned_at`.
        given: A flag such as "bought", without which there is no value. Where it is 0, a blank is a zero.
        period: When it counts. It needs a `time`.
    """

    value: Sql
    kind: Kind = Kind.UNKNOWN
    per: Sql | None = None
    time: Sql | None = None
    given: Sql | None = None
    period: Period = SINCE_ASSIGNMENT


@dataclass(frozen=True)
class Events:
    """A table in which each row is something that one person did.

    Attributes:
        person: Their id, of the same type as `People.person`.
        amounts: Numbers, or null where a cell is blank.
        name: What happened, if the table holds several kinds of event.
        time: When.
        key: The event's own id. Rows that share one are one event.
        experiment: Where it is not null, the only one for which the row counts, as `People.names` has it.
        other_cells: Whatever tells two lines of one order from a line and its copy.
        position: The row's number, where rows have an order.
    """

    person: Sql
    amounts: Sequence[Sql] = ()
    name: Sql | None = None
    time: Sql | None = None
    key: Sql | None = None
    experiment: Sql | None = None
    other_cells: Sequence[Sql] = ()
    position: Sql | None = None


@dataclass(frozen=True)
class Deed:
    """Something that people did, added up from their events.

    Attributes:
        table: Its place in `People.events`.
        names: The events that count. With none, all do.
        amount: Its place in `Events.amounts`. With none, each event is a 1.
        kind: TOTAL adds them up, HIGHEST and EARLIER take the largest, READING averages, and UNKNOWN is 1 for any.
        period: When it counts.
    """

    table: int
    names: tuple[Name, ...] = ()
    amount: int | None = None
    kind: Kind = Kind.TOTAL
    period: Period = SINCE_ASSIGNMENT


@dataclass(frozen=True)
class Capped:
    """An outcome or a deed once more, with nobody above their experiment's limit."""

    of: int  # its place in `People.quantities`
    limits: Mapping[Name, float]  # by experiment, whose name is None where no column gives one


@dataclass(frozen=True)
class People:
    """A table in which each row belongs to one person, and the tables of what they did.

    Attributes:
        names: Names that are never null, for `variant` and any of `experiment`, `metric` and `segment`.
        outcomes: Its own columns of numbers.
        person: The id. Without one, each row is a different person.
        day: A date or a number of days.
        assigned_at: When the person entered the test.
        position: The row's number, where rows have an order.
        attributes: Text that describes the experiment or variant, such as its owner.
        other_cells: Whatever else tells a second purchase from a copy of the first.
        stamped: Whether rows carry a date or an id of their own, so that equal rows are no accident.
        mostly_repeated: Whether so many people have several rows that looking for the others saves nothing.
        events: Other tables, which are joined on the id.
        deeds: What is taken from those.
        capped: Outcomes and deeds that are wanted with a cap as well.
    """

    names: Mapping[str, Sql]
    outcomes: Sequence[Outcome] = ()
    person: Sql | None = None
    day: Sql | None = None
    assigned_at: Sql | None = None
    position: Sql | None = None
    attributes: Mapping[str, Sql] = field(default_factory=dict)
    other_cells: Sequence[Sql] = ()
    stamped: bool = False
    mostly_repeated: bool = False
    events: Sequence[Events] = ()
    deeds: Sequence[Deed] = ()
    capped: Sequence[Capped] = ()

    @property
    def quantities(self) -> list[Outcome | Deed | Capped]:
        """Each person has one number for each. The plan keeps the i-th in the column `value_i`."""
        return [*self.outcomes, *self.deeds, *self.capped]


Hold = Callable[[sa.Select], sa.FromClause]  # sets aside the rows of a query that several others read
Queries = Callable[[People, Hold], Sequence[sa.Select]]


class Database(ABC):
    """Where the tables are."""

    @abstractmethod
    def fetch(self, query: sa.Select) -> pd.DataFrame:
        """Run a query over the whole tables."""

    def by_slice(self, people: People, queries: Queries) -> Iterator[list[pd.DataFrame]]:
        """Run some queries on each slice of the people, with all their rows. A warehouse divides its work itself."""
        yield [self.fetch(query) for query in queries(people, sa.Select.cte)]


@dataclass(frozen=True)
class Naming:
    """What the names in a survey stand for.

    Attributes:
        spellings: By role, for each name in the table, the one that stands for all of its spellings.
        texts: By role, how each of those is written.
        outside: For each row of the survey, whether its people took no part in the test.
    """

    spellings: Mapping[str, Mapping[Name, Name]]
    texts: Mapping[str, Mapping[Name, str]]
    outside: Sequence[bool]
