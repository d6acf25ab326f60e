"""Files of people and events, described to the plan and counted on DuckDB."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from ....domain.forms import Form
from ....people.inputs import Events, Outcome, People, Sql
from ....people.kinds import Kind
from ....people.local import Array, LocalDatabase, connected
from ....people.sql import DAY, ONE, whole
from ....wording import plural
from ...cells import Column, Roles, Table
from ...columns.people.headings import is_stamp
from ...columns.people.marks import MOST_WORDS, is_marker, is_worded, words_in
from ...columns.people.measures import Measure, may_date_an_outcome, measures
from ...corrections import Corrections, Ids
from ...problems import SPLIT_UP, OverLimit, Refusal
from ...roles import ColumnRole, columns_of
from ...validation.checks import finish
from ...values.dates import dated
from ...values.numbers import BLANK
from ...vocabulary import NAMELESS, TOTAL
from .. import long
from ..draft import Draft
from ..labels import UNASSIGNED, names_of
from ..pieces import Piece
from . import cells
from .counting import count_people
from .mirrors import contradictions
from .origin import ATTRIBUTES, NAMES, Described, Origin, undated_assignments, undated_events
from .periods import without_earlier_period
from .source import Source

EVERY_ROW = "\0"  # no heading is this


def draft(piece: Piece, corrections: Corrections, forms: frozenset[Form]) -> Draft:
    """Count the people in a table that has the role `outcome`, with the tables that are beside it."""
    table, roles = _without_totals(piece.table, piece.roles), piece.roles
    totals = len(piece.table) - len(table)
    table, notes = without_earlier_period(table, roles)
    if not len(table):
        raise Refusal("No row names a variant.", "Check the variant column.", column=roles["variant"][0])
    is_log, piece = piece.is_log, _on_one_clock(replace(piece, table=table))
    warnings = list(contradictions(table, roles))

    sources = [Source(f"table_{at}", each.table, corrections) for at, each in enumerate((piece, *piece.beside))]
    people, origin = _described(piece, sources, corrections)
    pa.default_memory_pool().release_unused()
    try:
        with connected() as connection:
            database = LocalDatabase(connection, {source.name: source.as_table() for source in sources})
            counted = count_people(database, people, replace(origin, forms=forms, is_log=is_log))
    except MemoryError:
        raise OverLimit("Counting these people takes more memory than is allowed.", SPLIT_UP) from None

    counted.notes += notes
    if totals:
        counted.notes.insert(0, f"{plural(totals, 'total row')} ignored.")
    if "date" in counted:
        counted.notes += sources[0].notes
    if (
        len(
            {cells.has_zones(sample) for sample in _times_compared(piece, origin) if sample.matches(r".*\d:\d.*").any()}
        )
        > 1
    ):
        counted.notes.append("Only some times give their zone, so all are compared as they are written.")
    counted.problems += warnings
    return counted


def _on_one_clock(piece: Piece) -> Piece:
    """A number of days cannot be set against a date, so events that have the other kind count as undated."""
    other = ColumnRole.DATE if ColumnRole.DAY in piece.roles else ColumnRole.DAY
    beside = (
        replace(each, roles={role: own for role, own in each.roles.items() if role != other}) for each in piece.beside
    )
    return replace(piece, beside=tuple(beside))


def _described(piece: Piece, sources: list[Source], corrections: Corrections) -> tuple[People, Origin]:
    table, roles, source = piece.table, piece.roles, sources[0]
    times = [name for name in table.columns if _holds_times(table, name)]
    wanted = [each for measure in measures(roles, table.columns, times) for each in _by_word(table, measure)]
    if piece.visitors:  # every row is an order
        wanted += [
            Measure(EVERY_ROW, Kind.UNKNOWN, word=piece.title),
            Measure(EVERY_ROW, Kind.TOTAL, word=piece.title, times=True),
        ]
    origin = Origin(
        **_about(piece, source),
        header=list(table.columns),
        measures=wanted,
        events=[Described(**_about(*each)) for each in zip(piece.beside, sources[1:], strict=True)],
        trusts_ids=corrections.ids == Ids.EXACT,
        visitors=_visitors(piece.visitors, corrections) if piece.visitors else None,
    )
    ids = _ids(piece, corrections)
    in_utc = all(map(cells.has_zones, _times_compared(piece, origin)))
    people = _people(source, roles, wanted, ids[0], in_utc=in_utc, is_joined=bool(piece.beside))
    events = [_events(*each, source, in_utc=in_utc) for each in zip(sources[1:], origin.events, ids[1:], strict=True)]
    source.faults += undated_assignments(people, origin) if events else []
    for each, rows, about in zip(sources[1:], events, origin.events, strict=True):
        each.faults += undated_events(rows, about)
    are_numbers = ids[0] is None or pa.types.is_integer(ids[0].type)
    doubts_ids = not (are_numbers or corrections.ids or piece.is_log) and _writes_ids_loosely(piece)
    return replace(people, events=events), replace(origin, doubts_ids=doubts_ids)


def _about(piece: Piece, source: Source) -> dict:
    return {
        "title": piece.title,
        "roles": piece.roles,
        "place": source.place,
        "faults": source.faults,
        "spell": source.spell,
    }


def _ids(piece: Piece, corrections: Corrections) -> list:
    if ColumnRole.USER not in piece.roles:
        return [None]
    columns = [each.table[each.roles[ColumnRole.USER][0]] for each in (piece, *piece.beside)]
    if piece.beside or ColumnRole.EXPERIMENT in piece.roles:
        return cells.identifiers(columns, loosely=corrections.ids == Ids.LOOSE)
    return [ids if (ids := cells.typed(columns[0], pa.types.is_signed_integer)) else columns[0].to_arrow()]


def _writes_ids_loosely(piece: Piece) -> bool:
    """Whether the tables differ in how many ids have a leading zero, a decimal zero or capitals."""
    samples = [each.table.sample[each.roles[ColumnRole.USER][0]] for each in (piece, *piece.beside)]
    habits = [[sample.matches(habit).mean() for sample in samples] for habit in (r"0.+", r".+\.0+", r".*(?-i:[A-Z]).*")]
    return any(max(shares) > 2 * min(shares) or max(shares) - min(shares) > 0.05 for shares in habits)


def _times_compared(piece: Piece, origin: Origin) -> list[Column]:
    timed = [piece.table.sample[measure.time] for measure in origin.measures if measure.time]
    dates = (each.table.sample[name] for each in (piece, *piece.beside) for name in each.roles.get("date", [])[:1])
    return [*timed, *dates] if timed or piece.beside else []


def _without_totals(table: Table, roles: Roles) -> Table:
    """A row at either end is a total if a cell says so, and it has no variant that others have."""
    variant = table[roles["variant"][0]]

    def is_total(row: int) -> bool:
        if not Column.of([column.at(row) for column in table.columns.values()]).matches(TOTAL).any():
            return False
        alone = np.count_nonzero(variant.folded.codes == variant.folded.codes[row]) == 1
        return bool(alone or variant[row : row + 1].matches(f"{NAMELESS}|{UNASSIGNED}")[0])

    start, end = int(is_total(0)), len(table) - is_total(len(table) - 1)
    return table if end - start == len(table) else table.take(slice(start, end))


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


def _people(
    source: Source, roles: Roles, wanted: list[Measure], ids: Array | None, *, in_utc: bool, is_joined: bool
) -> People:
    table = source.table
    names = {role: column for role, column in names_of(table, roles).items() if role in NAMES}
    if "segment" in roles:
        names["segment"] = Column.join([table[name] for name in roles["segment"]])
    has_sums = any(measure.kind is not Kind.EARLIER for measure in wanted)
    others = [name for name in table.columns if ids is not None and has_sums and name != roles["user"][0]]
    described = {measure.column for measure in wanted if not measure.word}
    described |= {roles[role][0] for role in NAMES if role in roles}

    day = source.add(cells.days(table[roles["day"][0]])) if "day" in roles else None
    is_timed = "date" in roles and (is_joined or any(measure.time for measure in wanted))
    assigned_at = source.time(roles["date"][0], in_utc=in_utc) if is_timed else None
    if is_joined and day is not None:
        assigned_at = _seconds(day)
    return People(
        names={role: source.names(role, column) for role, column in names.items()},
        outcomes=[_outcome(source, roles, measure, in_utc=in_utc) for measure in wanted],
        person=None if ids is None else source.person(ids),
        day=source.date(roles["date"][0]) if "date" in roles else day,
        assigned_at=assigned_at,
        position=source.position(),
        attributes={role: source.text(roles[role][0]) for role in ATTRIBUTES if role in roles},
        other_cells=[source.cell(name) for name in others if name not in described],
        stamped="date" in roles or "day" in roles or any(map(is_stamp, others)),
    )


def _outcome(source: Source, roles: Roles, measure: Measure, *, in_utc: bool) -> Outcome:
    per = source.number(roles[measure.size_role][0], signed=False) if measure.size_role else None
    time = source.time(measure.time, in_utc=in_utc) if measure.time else None
    given = source.flag(measure.given) if measure.given else None
    return Outcome(_value(source, measure), measure.kind, per, time, given)


def _value(source: Source, measure: Measure) -> Sql:
    if measure.column == EVERY_ROW:
        return sa.cast(ONE, sa.Double)
    column = source.table[measure.column]
    if measure.word:
        return source.add(cells.by_row(cells.is_word(column, measure.word), column))
    if is_marker(measure.column, source.table.sample[measure.column]):
        return source.add(cells.by_row(cells.marks(column), column))
    return source.number(measure.column, signed=not measure.size_role, strict=measure.kind is not Kind.EARLIER)


def _events(source: Source, about: Described, ids: Array, people: Source, *, in_utc: bool) -> Events:
    table, roles = source.table, about.roles
    outcomes = [source.number(name) for name in columns_of(roles, ColumnRole.OUTCOME)]
    history = [source.number(name, strict=False) for name in columns_of(roles, ColumnRole.HISTORY)]
    name, when, key, experiment = map(about.column, (ColumnRole.EVENT, "date", ColumnRole.EVENT_ID, "experiment"))
    time = source.time(when, in_utc=in_utc) if when else None
    if day := about.column("day"):
        time = _seconds(source.add(cells.days(table[day])))
    unused = [column for column in table.columns if key and column not in columns_of(roles, *roles)]
    return Events(
        person=source.person(ids),
        amounts=[*outcomes, *history],
        name=source.names(ColumnRole.EVENT, table[name]) if name else None,
        time=time,
        key=source.add(*cells.identifiers([table[key]])) if key else None,
        experiment=source.names_as_in(people, "experiment", table[experiment]) if experiment else None,
        other_cells=[source.cell(column) for column in unused if not dated(table.sample[column]).all()],
        position=source.position(),
    )


def _seconds(day: Sql) -> Sql:
    return sa.cast(day, sa.BigInteger) * whole(DAY)


def _visitors(piece: Piece, corrections: Corrections) -> pd.DataFrame:
    """Read as a table of counts in which nobody converted, so that it gets every check that one does."""
    table = piece.table.having({EVERY_ROW: Column.repeat("0", len(piece.table))})
    piece = replace(piece, table=table, roles=piece.roles | {ColumnRole.CONVERSIONS: [EVERY_ROW]})
    counts = finish(long.draft(piece, corrections), corrections.rows)
    for fault in counts.problems.itertuples():
        refusal = Refusal(f"In {piece.label}: {fault.problem}", fault.fix)
        refusal.question = None if pd.isna(fault.question) else fault.question
        raise refusal
    return counts.table
