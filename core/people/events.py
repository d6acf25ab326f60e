"""A table of events: what it holds, and its rows with each event once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .inputs import Database, Events, Hold, Sql
from .sql import DAY, ONE, ZERO, Columns, count_where, flag, is_real, midnight, select


class Clock(NamedTuple):
    """What is known of a table's times."""

    by_day: bool  # it has dates alone
    latest: float  # nothing is known of what happened after this time


@dataclass(frozen=True)
class EventSurvey:
    """One row for each event's name as written. The tables have a column for each amount."""

    names: pd.Series
    rows: np.ndarray
    nonzero: np.ndarray
    amounts: np.ndarray  # neither 0 nor 1
    watched: list[bool]  # whether any row meets each condition
    clock: Clock


def survey_events(database: Database, events: Events, most: int, watched: Sequence[Sql] = ()) -> EventSurvey:
    """Count the rows under each name.

    Args:
        database: Where the table is.
        events: The table.
        most: No more names than this are fetched.
        watched: Conditions of which the caller wants to know whether any row meets them.
    """
    columns = _columns(events) | {f"watched_{at}": flag(condition) for at, condition in enumerate(watched)}
    rows = select(columns).subquery().c
    sums: Columns = {"everyone": func.count()}
    sums |= {f"watched_{at}": func.sum(rows[f"watched_{at}"]) for at in range(len(watched))}
    for at in range(len(events.amounts)):
        amount = rows[f"amount_{at}"]
        sums[f"nonzero_{at}"] = count_where(amount != ZERO)
        sums[f"amounts_{at}"] = count_where(sa.and_(amount != ZERO, amount != ONE))
    if events.time is not None:
        sums |= {"latest": func.max(rows.time), "time_of_day": func.max(rows.time - midnight(rows.time))}
    names: Columns = {} if events.name is None else {"name": rows.name}
    found = database.fetch(select(names | sums).group_by(*names.values()).limit(most))
    found = found.sort_values(["everyone", *names], ascending=False, ignore_index=True)

    def numbers(name: str) -> np.ndarray:
        return found.filter(regex=f"^{name}").to_numpy(float, na_value=0)

    by_day = not numbers("time_of_day").any()
    return EventSurvey(
        names=found["name"] if names else pd.Series([None]),
        rows=numbers("everyone")[:, 0],
        nonzero=numbers("nonzero"),
        amounts=numbers("amounts"),
        watched=[bool(column.any()) for column in numbers("watched").T],
        clock=Clock(by_day, numbers("latest").max(initial=0) + (DAY if by_day else 1)),
    )


def distinct_events(events: Events, hold: Hold) -> sa.FromClause:
    """The columns `person`, `amount_i`, and any `name`, `time` and `experiment`, with a row for each event.

    Rows that share an id are one event. Those that differ are the lines of an order, and their amounts add up.
    """
    columns = _columns(events)
    if events.key is None:
        return select(columns).subquery()
    cells = {f"cell_{at}": cell for at, cell in enumerate(events.other_cells)}
    rows = select(columns | cells | {"event_id": events.key}).subquery().c
    has_id = flag(is_real(rows.event_id))

    same_line = {name: column for name, column in rows.items() if name != "time"}
    first_time: Columns = {"time": func.min(rows.time)} if "time" in rows else {}
    lines = select(same_line | first_time).where(has_id == ONE).group_by(*same_line.values()).subquery().c
    same_event = [name for name in ("person", "name", "experiment", "event_id") if name in lines]
    merged: Columns = {name: (func.min if name == "time" else func.sum)(lines[name]) for name in columns}
    merged |= {name: lines[name] for name in same_event if name in columns}
    with_id = select(merged).group_by(*lines[*same_event])
    without_id = sa.select(*rows[*columns]).where(has_id == ZERO)
    return hold(sa.select(sa.union_all(with_id, without_id).subquery()))


def _columns(events: Events) -> Columns:
    optional = {"name": events.name, "time": events.time, "experiment": events.experiment}
    columns = {"person": events.person} | {f"amount_{at}": amount for at, amount in enumerate(events.amounts)}
    return columns | {name: column for name, column in optional.items() if column is not None}
