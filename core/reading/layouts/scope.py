"""The days and the people that a table covers, where that is the same for all of an experiment's rows.

Such a column tells no rows apart, so it has no role. It tells this file from the next one.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..cells import Column, Grid, Roles, Table, any_in, firsts
from ..corrections import DateOrder
from ..problems import Ambiguity
from ..roles import PERIOD, ColumnRole, columns_of
from ..values.dates import dated, parse_dates
from ..vocabulary import NAMELESS, OVERALL, Hint, normal, reads, suggesting

STARTS, ENDS = r"start\w*|begin\w*|from", r"end|ends|ending|ended|stop|to|until"
OF_REPORT = r"(?:report\w*|period|date range|range|window|week|month) (?:{0})(?: date)?"
# These may be the test's own schedule, so they count only where nothing gives the report's.
OF_ANYTHING = r"(?:(?:test|experiment) )?(?:{0}) (?:date|day)|(?:date|day) (?:{0})|{0}"
RANGE_HEADING = r"(?:(?:report\w*|date|time) )?(?:range|period|frame|dates?)|timeframe|zeitraum"
RANGE = re.compile(r"(?:[^:\d]*: *)?(?:(\d{8})-(?=\d{8})|(.{1,30}?)(?: - | ?[–—] ?| to ))(.{4,30})")
PROVENANCE = r"data source|source (?:file|system|table|name)"
ONE_WEEK = r"(?:\w+ )?(?:week|month)(?: (?:number|no|start\w*|end\w*|of(?: \w+)?|commencing|beginning))?"
MOST_TITLE_LINES = 12

Period = tuple[Column, Column]


def with_scope(table: Table, roles: Roles, grid: Grid) -> Table:
    """Its `scope` gets the two ends of its period as written, and each unused column that could name a segment."""
    free = [*unused(table, roles), *columns_of(roles, ColumnRole.DATE)]
    segments = (name for name in suggesting(free, ColumnRole.SEGMENT) if not reads(name, PROVENANCE))
    scope = {normal(name): table[name] for name in segments}
    if ColumnRole.OUTCOME not in roles and (period := _period(table, roles, free, grid)):
        scope |= dict(zip(PERIOD, period, strict=True))
    return replace(table, scope=scope)


def period_of_rows(table: Table, order: DateOrder | None) -> dict[str, Any]:
    """Fields for a draft. A period that cannot be read is no fault in the counts."""
    if ColumnRole.PERIOD_START in table.scope:
        with suppress(Ambiguity):
            dates, _ = parse_dates(Column.concat([table.scope[end] for end in PERIOD]), order, times=False)
            return dict(zip(PERIOD, np.split(dates, 2), strict=True))
    return {}


def slice_of_rows(table: Table, roles: Roles, experiment: np.ndarray) -> dict[str, Any]:
    """Fields for a draft: the values that hold throughout each `experiment`, and their headings.

    Where there are none, `sliced_by` has the headings of its segments.
    """
    segments = {normal(name): table[name] for name in columns_of(roles, ColumnRole.SEGMENT)}
    columns = {name: column for name, column in table.scope.items() if name not in PERIOD} | segments
    if not columns or ColumnRole.SLICE in roles:
        return {}
    blank, values, headings = Column.repeat("", len(table)), [], []
    for name, column in sorted(columns.items()):
        codes = column.folded.codes
        varies = any_in(experiment, codes != codes[firsts(experiment)[experiment]])
        holds = ~varies & ~column.matches(f"{NAMELESS}|{OVERALL}")
        values.append(column.where(holds, blank))
        headings.append(Column.repeat(name, len(table)).where(holds, blank))
    by, otherwise = Column.join(headings), Column.repeat(" · ".join(segments), len(table))
    return {ColumnRole.SLICE: Column.join(values), ColumnRole.SLICED_BY: otherwise.where(by.blank, by)}


def slice_of_all(table: Table, roles: Roles) -> dict[str, str]:
    """The same for a table of people, as columns of its counts."""
    fields = slice_of_rows(table.sample, roles, np.zeros(len(table.sample), int))
    return {role: column.at(0) for role, column in fields.items() if fields[ColumnRole.SLICE].at(0)}


def one_week(table: Table, roles: Roles) -> tuple[ColumnRole, str] | None:
    """In a table of totals with no other date, the column that names its one week or month, and the role to date it."""
    if roles.keys() & {ColumnRole.DATE, ColumnRole.DAY, ColumnRole.OUTCOME} or ColumnRole.PERIOD_START in table.scope:
        return None
    for name in unused(table, roles):
        if reads(name, ONE_WEEK) and table[name].distinct == 1:
            cell = table[name][~table[name].blank][:1].compact()
            if cell.matches(r"(?:week|w)?[ _]?\d\d?").all():
                return ColumnRole.DAY, name
            if dated(cell).all():
                return ColumnRole.DATE, name
    return None


def unused(table: Table, roles: Roles) -> list[str]:
    used = columns_of(roles, *(role for role in roles if role != ColumnRole.IGNORE))
    return [name for name in table.columns if name not in used]


def _period(table: Table, roles: Roles, free: list[str], grid: Grid) -> Period | None:
    if roles.keys() >= set(PERIOD):
        start, end = columns_of(roles, *PERIOD)
        return table[start], table[end]
    ranges = [name for name in free if reads(name, RANGE_HEADING)] + suggesting(free, Hint.PERIOD)
    return (
        _in_two_columns(table, free, OF_REPORT)
        or next(filter(None, (_split(table[name]) for name in ranges)), None)
        or _in_titles(table, grid)
        or _in_two_columns(table, free, OF_ANYTHING)
    )


def _in_two_columns(table: Table, free: Sequence[str], heading: str) -> Period | None:
    starts, ends = ([name for name in free if reads(name, heading.format(words))] for words in (STARTS, ENDS))
    return (table[starts[0]], table[ends[0]]) if starts and ends else None


def _in_titles(table: Table, grid: Grid) -> Period | None:
    """A line above the table such as "1 Mar 2026 - 7 Mar 2026", or a line for each end."""
    first = int(np.searchsorted(grid.lines, table.lines.min()))
    above = range(first - 2, max(first - MOST_TITLE_LINES, 0) - 1, -1)
    lines = [", ".join(filter(None, grid.row(row))).strip("# ") for row in above]
    labelled = {label: Column.of([value.strip()]) for label, _, value in (line.partition(":") for line in lines)}
    found = [_split(Column.of([line])) for line in lines]
    found.append(_in_two_columns(replace(table, columns=labelled), list(labelled), OF_ANYTHING))
    everywhere = np.zeros(len(table), int)
    return next(((start[everywhere], end[everywhere]) for start, end in filter(None, found)), None)


def _split(column: Column) -> Period | None:
    if not any(map(RANGE.fullmatch, column.values[:20].tolist())):
        return None
    starts, ends = zip(*map(_ends, column.values.tolist()), strict=True)
    start, end = Column.of(starts), Column.of(ends)
    return (start[column.codes], end[column.codes]) if (dated(start[:20]) & dated(end[:20])).any() else None


def _ends(text: str) -> tuple[str, str]:
    """The start may leave its year, or its month too, to the end: "1 - 7 Mar 2026"."""
    if not (found := RANGE.fullmatch(text)):
        return "", ""
    start, end = found[1] or found[2], found[3]
    if re.fullmatch(r"\d\d?", start):
        return re.sub(r"^\d\d?", start, end), end
    if (year := re.search(r" \d{4}$", end)) and not re.search(r"\d{4}", start):
        start += year[0]
    return start, end
