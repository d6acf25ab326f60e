"""A file of people and the files beside it, described to the plan."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ....people.inputs import Events, Outcome, People, Sql
from ....people.kinds import Kind
from ....people.local import Array
from ....people.sql import ONE
from ...cells import Column, Table
from ...columns.people.headings import is_stamp
from ...columns.people.marks import MOST_WORDS, is_marker, is_worded, words_in
from ...columns.people.measures import Measure, may_date_an_outcome, measures
from ...corrections import Corrections, Ids
from ...roles import ColumnRole, columns_of
from ...values.dates import dated
from ...values.numbers import BLANK
from ..labels import names_of
from ..pieces import Piece
from . import cells, ids, times
from .origin import ATTRIBUTES, NAMES, Described, Origin, undated_assignments, undated_events
from .source import Source

EVERY_ROW = "\0"  # stands for a column of ones, and is no heading


@dataclass(frozen=True)
class Files:
    """Lists here have the table of people first, and then each table of events."""

    piece: Piece
    corrections: Corrections

    @cached_property
    def sources(self) -> list[Source]:
        return [Source(f"table_{at}", piece.table, self.corrections) for at, piece in enumerate(self._pieces)]

    @cached_property
    def times_compared(self) -> list[Column]:
        """A sample of each column of times that is set against another."""
        timed = [self.piece.table.sample[measure.time] for measure in self._measures if measure.time]
        dates = [piece.table.sample[name] for piece in self._pieces for name in piece.roles.get("date", [])[:1]]
        return [*timed, *dates] if timed or self.piece.beside else []

    def described(self) -> tuple[People, Origin]:
        """It gives each of the `sources` the columns that the plan will read."""
        people, events = self._people(), [self._events(at) for at in range(1, len(self._pieces))]
        own, *of_events = map(self._about, self._pieces, self.sources)
        origin = Origin(
            **own,
            header=list(self.piece.table.columns),
            measures=self._measures,
            doubts_ids=self._doubts_ids(),
            trusts_ids=self.corrections.ids == Ids.EXACT,
        )
        if events:
            tables = (Described(**about) for about in of_events)
            dated_ones = [
                each.with_faults(undated_events(rows, each)) for each, rows in zip(tables, events, strict=True)
            ]
            origin = replace(origin.with_faults(undated_assignments(people, origin)), events=dated_ones)
        return replace(people, events=events), origin

    @cached_property
    def _pieces(self) -> list[Piece]:
        """A number of days cannot be set against a date, so events that have the other kind count as undated."""
        other = ColumnRole.DATE if ColumnRole.DAY in self.piece.roles else ColumnRole.DAY
        roles = ({role: own for role, own in piece.roles.items() if role != other} for piece in self.piece.beside)
        return [self.piece, *(replace(piece, roles=own) for piece, own in zip(self.piece.beside, roles, strict=True))]

    @cached_property
    def _measures(self) -> list[Measure]:
        table, title = self.piece.table, self.piece.title
        timed = [name for name in table.columns if _holds_times(table, name)]
        found = [
            each for measure in measures(self.piece.roles, table.columns, timed) for each in _by_word(table, measure)
        ]
        if self.piece.visitors:  # every row is an order
            found += [
                Measure(EVERY_ROW, Kind.UNKNOWN, word=title),
                Measure(EVERY_ROW, Kind.TOTAL, word=title, times=True),
            ]
        return found

    @cached_property
    def _ids(self) -> list[Array]:
        """None at all where people have no id."""
        columns = [piece.table[name] for piece in self._pieces for name in piece.roles.get(ColumnRole.USER, [])]
        if self.piece.beside:
            return ids.of_one_type(columns, loosely=self.corrections.ids == Ids.LOOSE)
        return [cells.as_it_came(column, pa.types.is_signed_integer) for column in columns]

    def _doubts_ids(self) -> bool:
        if not self.piece.beside or self.corrections.ids or pa.types.is_integer(self._ids[0].type):
            return False
        return ids.differ_in_habits([piece.table.sample[piece.roles[ColumnRole.USER][0]] for piece in self._pieces])

    @cached_property
    def _in_utc(self) -> bool:
        return all(map(times.has_zones, self.times_compared))

    @staticmethod
    def _about(piece: Piece, source: Source) -> dict[str, Any]:
        return {
            "title": piece.title,
            "roles": piece.roles,
            "place": source.place,
            "faults": source.faults,
            "spell": source.spell,
        }

    def _people(self) -> People:
        source, table, roles, wanted = self.sources[0], self.piece.table, self.piece.roles, self._measures
        names = {role: column for role, column in names_of(table, roles).items() if role in NAMES}
        if "segment" in roles:
            names["segment"] = Column.join([table[name] for name in roles["segment"]])
        has_sums = any(measure.kind is not Kind.EARLIER for measure in wanted)
        others = [name for name in table.columns if self._ids and has_sums and name != roles["user"][0]]
        described = {measure.column for measure in wanted if not measure.word}
        described |= {roles[role][0] for role in NAMES if role in roles}
        day = source.day_number(roles["day"][0]) if "day" in roles else None
        return People(
            names={role: source.names(role, column) for role, column in names.items()},
            outcomes=list(map(self._outcome, wanted)),
            person=source.person(self._ids[0]) if self._ids else None,
            day=source.date(roles["date"][0]) if "date" in roles else day,
            assigned_at=self._time(0) if self.piece.beside or any(measure.time for measure in wanted) else None,
            position=source.position(),
            attributes={role: source.text(roles[role][0]) for role in ATTRIBUTES if role in roles},
            other_cells=[source.cell(name) for name in others if name not in described],
            stamped="date" in roles or "day" in roles or any(map(is_stamp, others)),
        )

    def _time(self, at: int) -> Sql | None:
        source, roles = self.sources[at], self._pieces[at].roles
        if "date" in roles:
            return source.time(roles["date"][0], in_utc=self._in_utc)
        return source.time_of_day_number(roles["day"][0]) if "day" in roles else None

    def _outcome(self, measure: Measure) -> Outcome:
        source = self.sources[0]
        per = source.number(self.piece.roles[measure.size_role][0], signed=False) if measure.size_role else None
        time = source.time(measure.time, in_utc=self._in_utc) if measure.time else None
        given = source.flag(measure.given) if measure.given else None
        return Outcome(_value(source, measure), measure.kind, per, time, given)

    def _events(self, at: int) -> Events:
        source, table, roles = self.sources[at], self._pieces[at].table, self._pieces[at].roles
        column = {role: table[names[0]] for role, names in roles.items()}
        outcomes = [source.number(name) for name in columns_of(roles, ColumnRole.OUTCOME)]
        history = [source.number(name, strict=False) for name in columns_of(roles, ColumnRole.HISTORY)]
        name, key, experiment = map(column.get, (ColumnRole.EVENT, ColumnRole.EVENT_ID, ColumnRole.EXPERIMENT))
        unused = [name for name in table.columns if key and name not in columns_of(roles, *roles)]
        return Events(
            person=source.person(self._ids[at]),
            amounts=[*outcomes, *history],
            name=source.names(ColumnRole.EVENT, name) if name else None,
            time=self._time(at),
            key=source.add(*ids.of_one_type([key])) if key else None,
            experiment=source.names_as_in(self.sources[0], "experiment", experiment) if experiment else None,
            other_cells=[source.cell(name) for name in unused if not dated(table.sample[name]).all()],
            position=source.position(),
        )


def _by_word(table: Table, measure: Measure) -> list[Measure]:
    """Each word in a column of words is a metric: the share of people who have it."""
    if measure.size_role or measure.kind is Kind.EARLIER or not is_worded(measure.column, table.sample[measure.column]):
        return [measure]
    words = words_in(table[measure.column])[:MOST_WORDS]
    kind = Kind.AVERAGE if measure.kind is Kind.AVERAGE else Kind.UNKNOWN
    return [Measure(measure.column, kind, time=measure.time, word=word) for word in words] or [measure]


def _holds_times(table: Table, name: str) -> bool:
    sample = table.sample[name]
    return may_date_an_outcome(name) and dated(sample).sum() > (~sample.matches(BLANK)).sum() / 2


def _value(source: Source, measure: Measure) -> Sql:
    if measure.column == EVERY_ROW:
        return sa.cast(ONE, sa.Double)
    column = source.table[measure.column]
    if measure.word:
        return source.add(cells.by_row(cells.is_word(column, measure.word), column))
    if is_marker(measure.column, source.table.sample[measure.column]):
        return source.add(cells.by_row(cells.marks(column), column))
    return source.number(measure.column, signed=not measure.size_role, strict=measure.kind is not Kind.EARLIER)
