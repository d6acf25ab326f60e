"""The metrics that tables of events give with no set-up, and the history that they are adjusted for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isfinite
from typing import NamedTuple

import numpy as np
import pandas as pd

from ....domain.metric import Stage
from ....meaning.names import read_name
from ....meaning.statements import fold
from ....people.blocks import MOST_HISTORY
from ....people.events import EventSurvey
from ....people.inputs import Deed
from ....people.kinds import ALL_EARLIER, EARLIER_PERIODS, Kind, Period
from ...columns.people.events import FILLED, lists_people
from ...columns.people.headings import kind_of, says
from ...columns.people.marks import MOST_WORDS, NOTHING
from ...columns.people.measures import Measure
from ...roles import ColumnRole
from ...values.numbers import BLANK
from ...vocabulary import reads
from ..labels import one_spelling
from .origin import Described


class Counted(NamedTuple):
    measure: Measure
    deed: Deed


class Event(NamedTuple):
    name: str
    deed: Deed  # how many times it happened
    rows: np.ndarray  # of the survey


def choose_deeds(
    tables: Sequence[Described], surveys: Sequence[EventSurvey], taken: Sequence[str], *, is_timed: bool
) -> tuple[list[Counted], list[str]]:
    """Each event is a share of people and each amount a sum per person. Also gives the events that are too many.

    Args:
        tables: Of events.
        surveys: One of each.
        taken: The names of the metrics that the table of people has itself.
        is_timed: It says when each was assigned.
    """
    counted: list[tuple[str, Counted]] = []
    passed_over: list[str] = []
    for number, (table, survey) in enumerate(zip(tables, surveys, strict=True)):
        events = _events(number, table, survey)
        passed_over += [event.name for event in events[MOST_WORDS:]]
        counted += [(table.title, each) for each in _of_table(number, table, survey, events[:MOST_WORDS])]
    chosen = list(_told_apart(counted, taken))
    dated = [each for each in chosen if is_timed and tables[each.deed.table].column("date", "day")]
    return chosen + _history(dated), passed_over


def _events(number: int, table: Described, survey: EventSurvey) -> list[Event]:
    """Those nearest the money first, and then the commonest."""
    if ColumnRole.EVENT not in table.roles:
        return [Event(table.title, Deed(number), np.ones(1, bool))]
    names = one_spelling(table.spell(ColumnRole.EVENT, survey.names), weights=survey.rows)
    events = [
        Event(name, Deed(number, tuple(survey.names[rows].tolist())), rows)
        for name in pd.unique(names.text[~names.matches(f"{BLANK}|{NOTHING}")])
        for rows in [np.asarray(names.text == name)]
    ]
    return sorted(events, key=lambda event: min(read_name(event.name).stage % Stage.UNWANTED, Stage.UNKNOWN))


def _of_table(number: int, table: Described, survey: EventSurvey, events: list[Event]) -> Iterator[Counted]:
    amounts, history = (table.roles.get(role, []) for role in (ColumnRole.OUTCOME, ColumnRole.HISTORY))
    heading = table.column(ColumnRole.EVENT)
    is_sparse = bool(amounts) and survey.nonzero[:, : len(amounts)].sum(axis=0).max() < FILLED * survey.rows.sum()
    has_everyone = not heading and (is_sparse or lists_people(table.title))
    of_amounts = [each for at, column in enumerate(amounts) for each in _of_column(column, at, heading, events, survey)]
    taken = {fold(each.measure.column) for each in of_amounts}
    for event in (event for event in events if fold(event.name) not in taken):
        if not has_everyone:
            yield Counted(Measure(event.name, Kind.UNKNOWN), replace(event.deed, kind=Kind.UNKNOWN))
        yield Counted(Measure(event.name, Kind.TOTAL, times=True), event.deed)
    yield from of_amounts
    # Only those who have a row have a value, so it is history only where everyone has one, whatever they did.
    for at, column in enumerate(history if has_everyone else [], len(amounts)):
        yield Counted(Measure(column, Kind.EARLIER), Deed(number, amount=at, kind=Kind.EARLIER))


def _of_column(
    column: str, at: int, heading: str | None, events: list[Event], survey: EventSurvey
) -> Iterator[Counted]:
    """What was refunded must not be added to what was bought, though one column holds both."""
    having = [event for event in events if survey.nonzero[event.rows, at].any()] or events[:1]
    is_bare = bool(heading) and reads(column, "(?:event |metric )?value")
    for event in having:
        name = f"{event.name}: {column}" if len(having) > 1 or is_bare else column
        if is_bare and (says(heading or "", "metric") or read_name(event.name).stage <= Stage.REVENUE):
            name = event.name  # it names the amount, and not something that happened
        yield from _of_amount(name, column, replace(event.deed, amount=at), survey.amounts[event.rows, at].any())


def _of_amount(name: str, column: str, deed: Deed, has_amounts: bool) -> Iterator[Counted]:
    kind = kind_of(column)
    if kind is Kind.UNKNOWN and not has_amounts:  # a yes or a no
        yield Counted(Measure(name, kind), replace(deed, kind=Kind.HIGHEST))
        yield Counted(Measure(name, Kind.TOTAL, times=True), deed)
    else:
        kind = Kind.TOTAL if kind is Kind.UNKNOWN else kind
        yield Counted(Measure(name, kind), replace(deed, kind=kind))


def _told_apart(counted: list[tuple[str, Counted]], taken: Sequence[str]) -> Iterator[Counted]:
    """Where two tables have a column of one name, each is named for its table too."""
    tables_with = Counter(name for name, _ in {(fold(each.measure.column), each.deed.table) for _, each in counted})
    tables_with.update(map(fold, taken))
    for title, (measure, deed) in counted:
        is_shared = tables_with[fold(measure.column)] > 1
        yield Counted(measure._replace(column=f"{title}: {measure.column}") if is_shared else measure, deed)


def _history(counted: list[Counted]) -> list[Counted]:
    """The same sums before the assignment: in several periods where there are few of them."""
    sums = [each for each in counted if each.deed.kind is Kind.TOTAL]
    sums.sort(key=lambda each: read_name(each.measure.column).stage)
    periods = EARLIER_PERIODS if len(sums) * len(EARLIER_PERIODS) <= MOST_HISTORY else (ALL_EARLIER,)
    return [
        Counted(Measure(f"{measure.column} {_when(period)}", Kind.EARLIER), replace(deed, period=period))
        for measure, deed in sums[:MOST_HISTORY]
        for period in periods
    ]


def _when(period: Period) -> str:
    if not isfinite(period.start):
        return f"over {-period.end:g} days before" if period.end else "before the test"
    return (
        f"{-period.end:g} to {-period.start:g} days before" if period.end else f"in the {-period.start:g} days before"
    )
