"""A table with one row for each variant, and perhaps each metric, date and segment."""

import re
from typing import Any

import numpy as np

from ...wording import plural
from ..cells import Column, Roles, Table, any_in, group
from ..corrections import Corrections
from ..export import restore
from ..problems import MAX_COUNTS, Refusal, limit
from ..roles import AMOUNTS, SIZE_ROLES
from ..values.dates import parse_dates
from ..values.numbers import BLANK, Numbers, percent
from ..vocabulary import NAMELESS, OVERALL, TOTAL, has, normal
from .draft import Draft, Place
from .frames import SHARED_NUMBERS, TEXT
from .labels import UNASSIGNED, names_of, qualified, without_stray_stops
from .measures import Measures
from .outcomes import unstack
from .pieces import Piece
from .totals import Names, carry_down, total_rows
from .vendors import CLEANED

RUNNING_TOTAL = has("cum|cumulative|running total|to date")


def draft(piece: Piece, corrections: Corrections) -> Draft:
    table, roles = piece.table, piece.roles
    limit(len(table), MAX_COUNTS, "rows of counts")
    notes: list[str] = []
    names = names_of(table, roles)
    if piece.layout is not CLEANED:
        table, names = _data_rows(table, roles, names, corrections, notes)
    numbers = _numbers(table, roles, corrections)

    text = {role: names.get(role, table[roles[role][0]]) for role in TEXT if role in roles}
    shared: dict[str, Any] = {role: Column(restore(column.values), column.codes) for role, column in text.items()}
    shared |= {role: numbers.read(roles[role][0]) for role in SHARED_NUMBERS if role in roles}
    shared["overflow"] = table.overflow
    if "date" in roles:
        shared["date"], said = parse_dates(names["date"], corrections.dates)
        notes += said
    elif "day" in roles:
        day = roles["day"][0]
        days = Numbers(table.having({day: names["date"]}), [day], decimal=corrections.decimal).read(day)
        shared["day"] = 7 * days if "week" in normal(day) else days
    if any(re.fullmatch(RUNNING_TOTAL, normal(name)) for name in roles.get("visitors", [])):
        shared.setdefault("cumulative", Column.repeat("true", len(table)))

    measures = Measures(table, roles, numbers)
    outcomes = measures.outcomes()

    def locate(row: int, outcome: int, role: str) -> Place:
        role = role if role != "when" else "date" if "date" in roles else "day"
        column = outcomes[outcome].columns.get(role) or next(iter(roles.get(role, [])), None)
        shown = table.origins[column].at(row) if column in table.origins else column
        return Place(table.file.at(row), int(table.lines[row]), shown, table[column].at(row) if column else "")

    audit = Draft(unstack(shared, outcomes, piece.title), locate)
    audit.notes += notes + measures.notes
    audit.problems += measures.problems
    if "conversions" in audit and not piece.layout.name:  # ad platforms share a conversion between ads
        fraction = np.abs(np.modf(audit["conversions"])[0]) > 1e-6
        problem = "{cell} is read as a fractional number of conversions."
        audit.report(fraction, "conversions", problem, "Check that it is a count, and not a rate.", drop=())
    return audit


def _numbers(table: Table, roles: Roles, corrections: Corrections) -> Numbers:
    names = [name for role in (*AMOUNTS, *SHARED_NUMBERS) for name in roles.get(role, [])]
    # A rate that is not used still shows which mark is the decimal one.
    names += [name for name, column in table.sample.columns.items() if percent(column).mean() > 0.5]
    return Numbers(table, names, roles.get("visitors", []), corrections.decimal)


def _data_rows(
    table: Table, roles: Roles, names: Names, corrections: Corrections, notes: list[str]
) -> tuple[Table, Names]:
    """Without totals, headings and the traffic that took no part, and with every row named."""

    def columns(*wanted: str) -> list[str]:
        return [name for role in wanted for name in roles.get(role, [])]

    empty = np.all([table[name].matches(BLANK) for name in columns(*AMOUNTS)], axis=0)
    heading = empty & names["variant"].matches(NAMELESS) & ~table.overflow
    carried = carry_down(names, heading)
    numbers = _numbers(table, roles, corrections)
    size = numbers.read(columns(*SIZE_ROLES, "failures")[0], count=True)
    count = numbers.read(columns("conversions", "events", "visitors")[0], count=True)
    labels = [
        column.matches(TOTAL) for name, column in table.columns.items() if name not in columns("segment", "metric")
    ]
    total = total_rows(names, carried, np.any(labels, axis=0), size, count) & ~heading
    if len(columns("segment")) > 1:
        carried["segment"], subtotal = _one_segment([table[name] for name in columns("segment")])
        total |= subtotal
    outside = carried["variant"].matches(UNASSIGNED) & ~total
    if total.any():
        notes.append(f"{plural(total.sum(), 'total row')} ignored.")
    if outside.any():
        notes.append(f"{plural(outside.sum(), 'row')} of traffic outside the variants ignored.")

    keep = ~(total | outside | heading)
    if not keep.any():
        raise Refusal("The table has no rows of counts, only totals or empty lines.")
    table, carried = table.take(keep), {role: column[keep] for role, column in carried.items()}
    if "segment" in carried:
        carried["segment"] = _unknown_segment(carried, size[keep])
    if "date" in carried:
        carried["variant"] = without_stray_stops(carried["variant"])
    return table, qualified(carried, table, roles)


def _one_segment(dimensions: list[Column]) -> tuple[Column, np.ndarray]:
    """Several dimensions as one, and the rows that add up only some of them."""
    overall = np.all([each.matches(f"|{OVERALL}") for each in dimensions], axis=0)
    subtotal = np.any([each.matches(OVERALL) for each in dimensions], axis=0) & ~overall
    return Column.repeat("", len(overall)).where(overall, Column.join(dimensions)), subtotal


def _unknown_segment(names: Names, size: np.ndarray) -> Column:
    """An empty segment is the overall row, unless somewhere in its experiment it is smaller than another segment."""
    segment, size = names["segment"], np.nan_to_num(size, posinf=0)
    key = group(*(column.folded.codes for role, column in names.items() if role != "segment"))
    largest = np.zeros(int(key.max()) + 1)
    np.maximum.at(largest, key, size * ~segment.matches(f"|{OVERALL}"))
    small = segment.blank & (size > 0) & (size < largest[key])
    experiment = names["experiment"].folded.codes if "experiment" in names else np.zeros(len(size), int)
    return Column.repeat("(not set)", len(size)).where(segment.blank & any_in(experiment, small), segment)
