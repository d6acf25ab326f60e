"""Each person's row gains what they did in the tables of events, and then the capped forms of their numbers."""

from collections.abc import Sequence
from math import isfinite

import sqlalchemy as sa
from sqlalchemy import func

from .events import Clock
from .inputs import Capped, Deed, Sql
from .kinds import Kind
from .plan import Plan
from .rules import Rules
from .sql import DAY, ONE, ZERO, Columns, flag, is_real, midnight, select, whole


def with_events(plan: Plan, people: sa.FromClause, events: Sequence[sa.FromClause]) -> sa.Subquery:
    """The columns of `people`, and a `value_i` for each further quantity. Someone with no event is a zero.

    Args:
        plan: The steps for the table of people.
        people: What `Plan.people` gives.
        events: What `distinct_events` gives for each table.
    """
    table, joined = plan.table, people
    columns: Columns = dict(people.c.items())
    deeds = {f"value_{at}": deed for at, deed in enumerate(table.deeds, len(table.outcomes))}
    for number, (rows, clock) in enumerate(zip(events, plan.rules.clocks, strict=True)):
        own = {name: deed for name, deed in deeds.items() if deed.table == number}
        totals = _totals(plan, people, rows, own, clock)
        joined = joined.outerjoin(totals, sa.and_(*(people.c[key] == totals.c[key] for key in plan.identity)))
        columns |= {name: _value(totals.c[name], deed, people, plan.rules) for name, deed in own.items()}
    for at, capped in enumerate(table.capped, len(table.outcomes) + len(deeds)):
        columns[f"value_{at}"] = _capped(columns, capped)
    return select(columns).select_from(joined).subquery()


def start_of(assigned_at: Sql, clock: Clock) -> Sql:
    """Events that have dates alone count from the day of the assignment."""
    return midnight(assigned_at) if clock.by_day else assigned_at


def _totals(
    plan: Plan, people: sa.FromClause, events: sa.FromClause, deeds: dict[str, Deed], clock: Clock
) -> sa.Subquery:
    """One row for each assignment that has any event."""
    keys: Columns = {key: people.c[key] for key in plan.identity}
    columns: Columns = {
        name: column for name, column in events.c.items() if name.startswith("amount") or name == "name"
    }
    if "time" in events.c and "assigned_at" in people.c:
        columns["since"] = events.c.time - start_of(people.c.assigned_at, clock)
    own = [people.c.person == events.c.person]
    if "experiment" in events.c:
        experiment = plan.respelled("experiment", events.c.experiment)
        own.append(func.coalesce(experiment, people.c.experiment) == people.c.experiment)
    pairs = select(keys | columns).select_from(people.join(events, sa.and_(*own)))
    rows = pairs.where(people.c.crossed == ZERO, is_real(people.c.person)).subquery().c
    totals = {name: _total(rows, deed) for name, deed in deeds.items()}
    return select({key: rows[key] for key in keys} | totals).group_by(*rows[*keys]).subquery()


def _total(rows: sa.ColumnCollection, deed: Deed) -> Sql:
    conditions: list[Sql] = [rows.name.in_(deed.names)] if deed.names else []
    if "since" in rows and deed.kind is not Kind.EARLIER:
        start, end = deed.period
        conditions += [rows.since >= whole(start * DAY)] if isfinite(start) else []
        conditions += [rows.since < whole(end * DAY)] if isfinite(end) else []
    counts, amount = sa.and_(sa.true(), *conditions), None if deed.amount is None else rows[f"amount_{deed.amount}"]
    if deed.kind not in (Kind.TOTAL, Kind.UNKNOWN):
        return (func.avg if deed.kind is Kind.READING else func.max)(sa.case((counts, amount)))
    weight = sa.cast(sa.cast(counts, sa.Integer), sa.Double)  # multiplying by it is a third quicker than CASE
    return func.sum(weight if amount is None else weight * amount)


def _value(total: Sql, deed: Deed, people: sa.FromClause, rules: Rules) -> Sql:
    if deed.kind is Kind.UNKNOWN:
        total = flag(total >= ONE)
    value = sa.cast(total if deed.kind is Kind.READING else func.coalesce(total, ZERO), sa.Double)
    return sa.case((rules.is_closed(people.c.assigned_at, deed.period), value)) if deed.period.is_window else value


def _capped(columns: Columns, capped: Capped) -> Sql:
    value = columns[f"value_{capped.of}"]
    limits = {name: sa.cast(sa.literal_column(repr(limit)), sa.Double) for name, limit in capped.limits.items()}
    if not limits:
        return value
    limit = sa.case(limits, value=columns["experiment"]) if "experiment" in columns else limits[None]
    return sa.case((value > limit, limit), else_=value)
