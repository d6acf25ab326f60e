"""A table with one row for each variant, and perhaps each metric, date and segment."""

from typing import Any

import numpy as np

from ..cells import Column, Roles, Table
from ..corrections import Corrections
from ..export import restore
from ..problems import MAX_COUNTS, limit
from ..questions import FIXES, Unclear
from ..roles import AMOUNTS, SHARED_NUMBERS, SPENDING, TEXT_ROLES, ColumnRole, columns_of
from ..values.dates import parse_dates
from ..values.numbers import Numbers, percent
from ..vocabulary import OVERALL, has, normal, reads, suggesting
from .advertising import credit_late_results
from .draft import Draft, Place
from .labels import key_of, names_of
from .measures import Measures
from .namesakes import add_up
from .outcomes import Outcome, unstack
from .pieces import Piece
from .repeats import count_as_events, count_orders, mark_repeats
from .rows import NamedRows, data_rows
from .scope import period_of_rows, slice_of_rows
from .vendors import GENERAL, cleaned

RUNNING_TOTAL = has("cum|cumulative|running total|to date")
OCCASION = (ColumnRole.EXPERIMENT, ColumnRole.VARIANT, ColumnRole.SEGMENT, ColumnRole.DATE)


def draft(piece: Piece, corrections: Corrections) -> Draft:
    roles = piece.roles
    limit(len(piece.table), MAX_COUNTS, "rows of counts")
    rows = NamedRows(piece.table, names_of(piece.table, roles))
    if piece.layout is not cleaned.LAYOUT:
        rows = data_rows(piece, rows.names, _numbers(piece.table, roles, corrections), corrections)
    table, numbers = rows.table, _numbers(rows.table, roles, corrections)

    shared = _attributes(rows, roles, numbers)
    shared |= slice_of_rows(table, roles, key_of(rows.names, ColumnRole.EXPERIMENT))
    shared |= period_of_rows(table, corrections.dates)
    times, time_notes = _times(rows, roles, corrections)
    measures = Measures(table, roles, numbers, corrections.mapping)
    outcomes = measures.outcomes()

    def locate(row: int, outcome: int, role: str) -> Place:
        column = outcomes[outcome].columns.get(role) or next(iter(columns_of(roles, role)), None)
        shown = table.origins[column].at(row) if column in table.origins else column
        return Place(table.file.at(row), int(table.lines[row]), shown, table[column].at(row) if column else "")

    result = Draft(unstack(shared | times, outcomes, piece.title), locate)
    result.notes += [*rows.notes, *time_notes, *measures.notes]
    result.problems += measures.problems
    if piece.layout is not cleaned.LAYOUT:
        _interpret(result, piece, rows, outcomes, corrections)
    return result


def _interpret(draft: Draft, piece: Piece, rows: NamedRows, outcomes: list[Outcome], corrections: Corrections) -> None:
    """Add what the headings and the kind of table imply."""
    count_orders(draft, key_of(rows.names, *OCCASION)[draft["row"]])
    if _has_parts(piece, corrections):
        add_up(draft, rows.table)
    if piece.is_advertising:
        credit_late_results(draft)
    count_as_events(draft, outcomes)
    mark_repeats(draft, outcomes, rows.table, piece.layout.repeating)
    if piece.layout is GENERAL and not piece.is_advertising:  # ad platforms share a conversion between ads
        _point_out_fractions(draft)
    if rows.unclear is not None:
        problem = "{column} is empty in a row that is not the sum of the others. It could be the total, or a segment."
        cause = Unclear.BLANK_SEGMENT
        draft.report(rows.unclear[draft["row"]], ColumnRole.SEGMENT, problem, FIXES[cause], question=cause)


def _has_parts(piece: Piece, corrections: Corrections) -> bool:
    """Whether rows with the same names are parts of a whole: ads of one name, or the segments of an ignored column."""
    if piece.layout.levels or (piece.is_advertising and ColumnRole.VARIANT in corrections.mapping):
        return True
    ignored = suggesting(columns_of(piece.roles, ColumnRole.IGNORE), ColumnRole.SEGMENT)
    ignored = [name for name in ignored if name in piece.table.columns and piece.table[name].distinct > 1]
    return bool(ignored) and not any(piece.table[name].matches(f"|{OVERALL}").any() for name in ignored)


def _numbers(table: Table, roles: Roles, corrections: Corrections) -> Numbers:
    # A rate that is not used still shows which mark is the decimal one.
    rates = [name for name, column in table.sample.columns.items() if percent(column).mean() > 0.5]
    names = columns_of(roles, *AMOUNTS, *SPENDING, *SHARED_NUMBERS)
    return Numbers(table, [*names, *rates], columns_of(roles, ColumnRole.VISITORS), corrections.decimal)


def _attributes(rows: NamedRows, roles: Roles, numbers: Numbers) -> dict[str, Any]:
    """The names and all else that holds for every outcome of a row."""
    table = rows.table
    text = {role: table[roles[role][0]] for role in TEXT_ROLES if role in roles}
    text |= {role: names for role, names in rows.names.items() if role in TEXT_ROLES}
    shared: dict[str, Any] = {role: Column(restore(column.values), column.codes) for role, column in text.items()}
    shared |= {role: numbers.read(roles[role][0]) for role in SHARED_NUMBERS if role in roles}
    shared["overflow"] = table.overflow
    if any(reads(name, RUNNING_TOTAL) for name in columns_of(roles, ColumnRole.VISITORS)):
        shared.setdefault(ColumnRole.CUMULATIVE, Column.repeat("true", len(table)))
    return shared


def _times(rows: NamedRows, roles: Roles, corrections: Corrections) -> tuple[dict[str, np.ndarray], list[str]]:
    """Each row's date or else its day, with notes on what was assumed."""
    if ColumnRole.DATE in roles:
        dates, notes = parse_dates(rows.names[ColumnRole.DATE], corrections.dates)
        return {ColumnRole.DATE: dates}, notes
    if ColumnRole.DAY in roles:
        [name] = roles[ColumnRole.DAY]
        table = rows.table.having({name: rows.names[ColumnRole.DATE]})
        periods = Numbers(table, [name], decimal=corrections.decimal).read(name)
        return {ColumnRole.DAY: 7 * periods if "week" in normal(name) else periods}, []
    return {}, []


def _point_out_fractions(draft: Draft) -> None:
    fraction = np.abs(np.modf(draft.number(ColumnRole.CONVERSIONS))[0]) > 1e-6
    problem = "{cell} is read as a fractional number of conversions."
    draft.report(fraction, ColumnRole.CONVERSIONS, problem, "Check that it is a count, and not a rate.", drop=())
