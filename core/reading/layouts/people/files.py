"""A file of people, handed to DuckDB without a copy of its cells."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ....people.inputs import Outcome, People, Sql
from ....people.kinds import Kind
from ....people.local import TABLE, LocalDatabase, connected
from ....wording import plural
from ...cells import Column, Roles, Table
from ...cells.column import serial_numbers
from ...columns.people.headings import is_stamp
from ...columns.people.marks import MOST_WORDS, is_marker, is_worded, words_in
from ...columns.people.measures import Measure, may_date_an_outcome, measures
from ...corrections import Corrections
from ...problems import SPLIT_UP, OverLimit, Refusal
from ...values.dates import dated
from ...values.numbers import BLANK, truth
from ...vocabulary import NAMELESS, TOTAL
from ..draft import Draft, Place
from ..labels import UNASSIGNED, names_of
from ..pieces import Piece
from . import cells
from .counting import count_people
from .mirrors import contradictions
from .origin import ATTRIBUTES, NAMES, Fault, Origin
from .periods import without_earlier_period


def draft(piece: Piece, corrections: Corrections) -> Draft:
    """Count the people in a table that has the role `outcome`."""
    table, roles = _without_totals(piece.table, piece.roles), piece.roles
    totals = len(piece.table) - len(table)
    table, period_notes = without_earlier_period(table, roles)
    if not len(table):
        raise Refusal("No row names a variant.", "Check the variant column.", column=roles["variant"][0])
    warnings = list(contradictions(table, roles))
    times = [name for name in table.columns if _holds_times(table, name)]
    wanted = [each for measure in measures(roles, table.columns, times) for each in _by_word(table, measure)]
    source = Source(table, roles, corrections)
    people = source.people(wanted)

    def place(position: int | None, column: str | None) -> Place:
        row = position or 0
        return Place(table.file.at(row), int(table.lines[row]), column, table[column].at(row) if column else "")

    origin = Origin(piece.title, list(table.columns), roles, wanted, place, source.faults)
    try:
        with connected() as connection:
            database = LocalDatabase(connection, pa.table(source.arrays), _identity(table, roles))
            counted = count_people(database, people, origin)
    except MemoryError:
        raise OverLimit("Counting these people takes more memory than is allowed.", SPLIT_UP) from None

    counted.notes += period_notes
    if totals:
        counted.notes.insert(0, f"{plural(totals, 'total row')} ignored.")
    if "date" in counted:
        counted.notes += source.date_notes
    counted.problems += warnings
    return counted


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
    if measure.size_role or not is_worded(measure.column, table.sample[measure.column]):
        return [measure]
    words = words_in(table[measure.column])[:MOST_WORDS]
    kind = Kind.AVERAGE if measure.kind is Kind.AVERAGE else Kind.UNKNOWN
    return [Measure(measure.column, kind, time=measure.time, word=word) for word in words] or [measure]


def _identity(table: Table, roles: Roles) -> pa.Table | None:
    if "user" not in roles:
        return None
    experiment = {"experiment": table[roles["experiment"][0]].folded.codes} if "experiment" in roles else {}
    return pa.table({"person": table[roles["user"][0]].to_arrow(), **experiment})


def _holds_times(table: Table, name: str) -> bool:
    sample = table.sample[name]
    return may_date_an_outcome(name) and dated(sample).sum() > (~sample.matches(BLANK)).sum() / 2


@dataclass
class Source:
    """Gathers the Arrow columns that the plan needs, and gives the SQL that names each."""

    table: Table
    roles: Roles
    corrections: Corrections
    arrays: dict[str, pa.Array | pa.ChunkedArray] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    date_notes: list[str] = field(default_factory=list)
    zoned: bool = False  # all times that are compared say their zone
    relation: sa.TableClause = field(default_factory=lambda: sa.table(TABLE))

    def people(self, wanted: list[Measure]) -> People:
        table, roles = self.table, self.roles
        names = {role: column for role, column in names_of(table, roles).items() if role in NAMES}
        if "segment" in roles:
            names["segment"] = Column.join([table[name] for name in roles["segment"]])
        if table.overflow.any():
            problem = "The line has more cells than the header, so they may have shifted."
            fix = "Put quotes round any name or number that contains the separator."
            self.faults.append(Fault(self._add(pa.array(table.overflow)), None, problem, fix))

        user = roles["user"][0] if "user" in roles else None
        others = [name for name in table.columns if user and name != user]
        described = {measure.column for measure in wanted if not measure.word}
        described |= {roles[role][0] for role in NAMES if role in roles}
        timed = [measure.time for measure in wanted if measure.time]
        self.zoned = bool(timed) and all(cells.has_zones(table.sample[name]) for name in (*timed, roles["date"][0]))
        return People(
            names={role: self._text(column) for role, column in names.items()},
            outcomes=[self._outcome(measure) for measure in wanted],
            person=self._text(table[user]) if user else None,
            day=self._day(),
            assigned_at=self._times(roles["date"][0]) if timed else None,
            position=self._add(pa.array(serial_numbers(len(table))[: len(table)])),
            attributes={role: self._text(table[roles[role][0]]) for role in ATTRIBUTES if role in roles},
            other_cells=[self._text(table[name]) for name in others if name not in described],
            stamped="date" in roles or "day" in roles or any(map(is_stamp, others)),
        )

    def _add(self, array: pa.Array | pa.ChunkedArray) -> Sql:
        """The user's headings never enter the SQL."""
        column: sa.ColumnClause = sa.column(f"c{len(self.arrays)}")
        self.arrays[column.name] = array
        self.relation.append_column(column)
        return column

    def _text(self, column: Column) -> Sql:
        return self._add(column.to_arrow())

    def _times(self, name: str) -> Sql:
        return self._add(cells.times(self.table[name], self.corrections.dates, in_utc=self.zoned))

    def _day(self) -> Sql | None:
        if "date" in self.roles:
            dates, self.date_notes = cells.dates(self.table[self.roles["date"][0]], self.corrections.dates)
            return self._add(dates)
        return self._add(cells.days(self.table[self.roles["day"][0]])) if "day" in self.roles else None

    def _outcome(self, measure: Measure) -> Outcome:
        per = self._number(self.roles[measure.size_role][0], signed=False) if measure.size_role else None
        time = self._times(measure.time) if measure.time else None
        given = self._flag(measure.given) if measure.given else None
        return Outcome(self._value(measure), measure.kind, per, time, given)

    def _value(self, measure: Measure) -> Sql:
        column = self.table[measure.column]
        if measure.word:
            return self._add(cells.by_row(cells.is_word(column, measure.word), column))
        if is_marker(measure.column, self.table.sample[measure.column]):
            return self._add(cells.by_row(cells.marks(column), column))
        return self._number(measure.column, signed=not measure.size_role)

    def _flag(self, name: str) -> Sql:
        return self._add(cells.by_row(truth(cells.each_value(self.table[name])), self.table[name]))

    def _number(self, name: str, *, signed: bool) -> Sql:
        column = self.table[name]
        numbers = cells.outcome_numbers(self.table, name, self.corrections.decimal)
        wrong = {"{cell} is not a number.": np.isinf(numbers)}
        if not signed:
            wrong["{cell} cannot be negative."] = numbers < 0
        for problem, values in wrong.items():
            if (rows := column.spread(values)).any():
                self.faults.append(Fault(self._add(pa.array(rows)), name, problem, "Correct the cell."))
        return self._add(cells.by_row(np.where(np.isinf(numbers), 0, numbers), column))
