"""The first pass over a table of people: which names it holds, and what kinds of value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .inputs import Database, People, Sql
from .sql import ONE, ZERO, flag, no_position, select


@dataclass(frozen=True)
class Tally:
    """For each row of a survey, the table's rows that meet some condition."""

    rows: np.ndarray
    first: np.ndarray  # the position of the first; NaN if there is none, or the table has no order

    def total(self, chosen: np.ndarray) -> int:
        return int(self.rows[chosen].sum())

    def followed_by(self, other: "Tally") -> "Tally":
        return Tally(np.r_[self.rows, other.rows], np.r_[self.first, other.first])

    def pooled(self, into: np.ndarray, groups: int) -> "Tally":
        first = np.full(groups, np.nan)
        np.fmin.at(first, into, self.first)
        return Tally(np.bincount(into, self.rows, groups), first)

    def earliest(self, chosen: np.ndarray) -> int | None:
        position = np.fmin.reduce(self.first[chosen], initial=np.nan)
        return None if np.isnan(position) else int(position)


@dataclass(frozen=True)
class Values:
    """For each row of a survey, how many of an outcome's cells are of each sort."""

    blanks: np.ndarray
    explained: np.ndarray  # blanks where `Outcome.given` is 0
    zeros: np.ndarray
    amounts: np.ndarray  # neither 0 nor 1


@dataclass(frozen=True)
class Survey:
    """One row for each combination of names as written, in order of appearance or else of the alphabet."""

    names: pd.DataFrame
    everyone: Tally
    undated: Tally
    values: tuple[Values, ...]  # by outcome
    watched: tuple[Tally, ...]
    latest: float  # the last time in the table, if an outcome has a window


def survey(database: Database, people: People, most: int, watched: Sequence[Sql] = ()) -> Survey:
    """Count the rows under each combination of names.

    Args:
        database: Where the table is.
        people: The table.
        most: No more combinations than this are fetched.
        watched: Further conditions whose rows the caller wants counted and found.
    """
    located: dict[str, Sql] = {"undated": sa.false() if people.day is None else people.day.is_(None)}
    located |= {f"watched_{at}": condition for at, condition in enumerate(watched)}
    counted = dict(located)
    for at, outcome in enumerate(people.outcomes):
        counted[f"blanks_{at}"] = outcome.value.is_(None)
        counted[f"explained_{at}"] = (
            sa.false() if outcome.given is None else sa.and_(outcome.value.is_(None), outcome.given == ZERO)
        )
        counted[f"zeros_{at}"] = outcome.value == ZERO
        counted[f"amounts_{at}"] = sa.and_(outcome.value != ZERO, outcome.value != ONE)

    position = no_position() if people.position is None else people.position
    flags = {name: flag(condition) for name, condition in counted.items()}
    timed = [each.time for each in people.outcomes if each.period.is_window]
    times = {f"time_{at}": time for at, time in enumerate([*timed, people.assigned_at]) if timed and time is not None}
    rows = select({**people.names, "row_no": position, **flags, **times}).subquery().c
    names = {role: rows[role] for role in people.names}
    sums = {"everyone": func.count(), **{name: func.sum(rows[name]) for name in counted}}
    sums |= {name: func.max(rows[name]) for name in times}
    firsts = {"first_everyone": func.min(rows.row_no)}
    firsts |= {f"first_{name}": func.min(sa.case((rows[name] == ONE, rows.row_no))) for name in located}
    found = database.fetch(select(names | sums | firsts).group_by(*names.values()).limit(most))
    found = found.sort_values(["first_everyone", *names], ignore_index=True)

    def numbers(name: str) -> np.ndarray:
        return found[name].to_numpy(float, na_value=np.nan)

    def tally(name: str) -> Tally:
        return Tally(numbers(name), numbers(f"first_{name}"))

    def values(at: int) -> Values:
        return Values(*(numbers(f"{name}_{at}") for name in ("blanks", "explained", "zeros", "amounts")))

    return Survey(
        names=found[list(names)],
        everyone=tally("everyone"),
        undated=tally("undated"),
        values=tuple(map(values, range(len(people.outcomes)))),
        watched=tuple(tally(f"watched_{at}") for at in range(len(watched))),
        latest=np.fmax.reduce(found[list(times)].to_numpy(float, na_value=np.nan), axis=None, initial=0),
    )
