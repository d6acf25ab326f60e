"""How well a table of events fits the people who were assigned."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .events import Clock
from .inputs import Database, Events, Hold, People, Sql
from .joining import start_of
from .sql import Columns, count_where, is_real, loosely, no_position, select


class Matching(NamedTuple):
    """The events in one table. Those of disjoint slices add up."""

    counted: int
    earlier: int  # from before the person's first assignment to any experiment
    unknown: int  # of people who were not assigned

    def plus(self, other: "Matching") -> "Matching":
        return Matching(*map(sum, zip(self, other, strict=True)))


def matching_queries(
    people: sa.FromClause, events: Sequence[sa.FromClause], clocks: Sequence[Clock], hold: Hold
) -> list[sa.Select]:
    """One that counts the different people, and for each table of events one that gives its `Matching`.

    Args:
        people: What `Plan.people` gives.
        events: What `distinct_events` gives for each table.
        clocks: Of those tables.
        hold: The database's.
    """
    first: Columns = {"assigned_at": func.min(people.c.assigned_at)} if "assigned_at" in people.c else {}
    everyone = select({"person": people.c.person} | first).group_by(people.c.person).subquery()
    assigned = hold(sa.select(everyone).where(is_real(everyone.c.person)))
    matchings = (_matching(assigned, *table) for table in zip(events, clocks, strict=True))
    return [sa.select(func.count()).select_from(assigned), *matchings]


def _matching(assigned: sa.FromClause, events: sa.FromClause, clock: Clock) -> sa.Select:
    early: Sql = sa.false()
    if "time" in events.c and "assigned_at" in assigned.c:
        early = events.c.time < start_of(assigned.c.assigned_at, clock)
    known, earlier = func.count(assigned.c.person), count_where(early)
    counts = {"counted": known - earlier, "earlier": earlier, "unknown_events": func.count() - known}
    return select(counts).select_from(events.outerjoin(assigned, events.c.person == assigned.c.person))


class NearMiss(NamedTuple):
    """Events whose id is nobody's, but would be with a leading zero, a decimal zero or a capital more or less."""

    events: int
    written: str  # one of their ids
    assigned: str  # and the one that it may stand for


def near_misses(database: Database, people: People, events: Events) -> NearMiss | None:
    assert people.person is not None
    ids = select({"person": people.person}).distinct().cte()
    rows = select({"person": events.person}).subquery()
    unknown = sa.select(rows).outerjoin(ids, rows.c.person == ids.c.person).where(ids.c.person.is_(None)).subquery()
    like = sa.select(ids).where(is_real(ids.c.person)).subquery()
    joined = unknown.join(like, loosely(unknown.c.person) == loosely(like.c.person))
    columns = {"written": unknown.c.person, "assigned": like.c.person, "events": func.sum(func.count()).over()}
    example = select(columns).select_from(joined).group_by(unknown.c.person, like.c.person).order_by(like.c.person)
    found = database.fetch(example.limit(1))
    return next((NearMiss(int(row.events), str(row.written), str(row.assigned)) for row in found.itertuples()), None)


def touched_by(database: Database, people: People, events: Events, condition: Sql) -> pd.DataFrame:
    """For each `experiment`, the `events` of its people that meet a condition, and the position of the `first`."""
    assert people.person is not None
    names = {role: name for role, name in people.names.items() if role == "experiment"}
    ids = select(names | {"person": people.person}).distinct().subquery()
    position = no_position() if events.position is None else events.position
    rows = select({"person": events.person, "row_no": position}).where(condition).subquery()
    keys: Columns = {role: ids.c[role] for role in names}
    counts = select(keys | {"events": func.count(), "first_row": func.min(rows.c.row_no)}).group_by(*keys.values())
    joined = ids.join(rows, ids.c.person == rows.c.person)
    found = database.fetch(counts.select_from(joined).where(is_real(rows.c.person)))
    return found[found["events"] > 0].sort_values(["first_row", *keys])
