"""How well a table of events fits the people who were assigned."""

from typing import NamedTuple

import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .events import Clock
from .inputs import Database, Events, People, Sql
from .joining import start_of
from .sql import Columns, count_where, is_real, loosely, no_position, select


class Matching(NamedTuple):
    """The events in one table. Those of disjoint slices add up."""

    counted: int
    earlier: int  # from before the person's first assignment to any experiment
    unknown: int  # of people who were not assigned

    def plus(self, other: "Matching") -> "Matching":
        return Matching(*map(sum, zip(self, other, strict=True)))


def first_assignments(database: Database, people: sa.FromClause) -> sa.FromClause:
    """One row for each person with a real id, from what `Plan.people` gives."""
    first: Columns = {"assigned_at": func.min(people.c.assigned_at)} if "assigned_at" in people.c else {}
    everyone = select({"person": people.c.person} | first).group_by(people.c.person).subquery()
    return database.hold(sa.select(everyone).where(is_real(everyone.c.person)))


def match(database: Database, assigned: sa.FromClause, events: sa.FromClause, clock: Clock) -> Matching:
    """Sort the events that `distinct_events` gives by whether they count for the `first_assignments`."""
    early: Sql = sa.false()
    if "time" in events.c and "assigned_at" in assigned.c:
        early = events.c.time < start_of(assigned.c.assigned_at, clock)
    counts = {"everyone": func.count(), "known": func.count(assigned.c.person), "earlier": count_where(early)}
    joined = events.outerjoin(assigned, events.c.person == assigned.c.person)
    everyone, known, earlier = map(int, database.fetch(select(counts).select_from(joined)).iloc[0])
    return Matching(known - earlier, earlier, everyone - known)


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
