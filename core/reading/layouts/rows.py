"""Which rows of a table of counts are data, and what each is called."""

from dataclasses import dataclass

import numpy as np

from ...wording import plural
from ..cells import Column, Roles, Table, any_in
from ..problems import Refusal
from ..roles import AMOUNTS, SIZE_ROLES, ColumnRole, columns_of
from ..values.numbers import BLANK, Numbers
from ..vocabulary import NAMELESS, OVERALL, TOTAL
from .labels import UNASSIGNED, Names, key_of, qualified, without_stray_stops
from .totals import carry_down, total_rows


@dataclass(frozen=True)
class NamedRows:
    table: Table
    names: Names
    notes: tuple[str, ...] = ()


def data_rows(rows: NamedRows, roles: Roles, numbers: Numbers) -> NamedRows:
    """Without totals, headings and the traffic that took no part, and with every row named."""
    table, written = rows.table, rows.names
    empty = np.all([table[name].matches(BLANK) for name in columns_of(roles, *AMOUNTS)], axis=0)
    heading = empty & written[ColumnRole.VARIANT].matches(NAMELESS) & ~table.overflow
    names = carry_down(written, heading)

    sizes = columns_of(roles, *SIZE_ROLES, ColumnRole.FAILURES)
    counts = columns_of(roles, ColumnRole.CONVERSIONS, ColumnRole.EVENTS) or sizes
    size, count = (np.nan_to_num(numbers.read(each[0], count=True), posinf=0) for each in (sizes, counts))
    total = total_rows(written, names, _labelled_as_total(table, roles), size, count) & ~heading
    if len(dimensions := columns_of(roles, ColumnRole.SEGMENT)) > 1:
        names[ColumnRole.SEGMENT], subtotal = _one_segment([table[name] for name in dimensions])
        total |= subtotal
    outside = names[ColumnRole.VARIANT].matches(UNASSIGNED) & ~total

    keep = ~(total | outside | heading)
    if not keep.any():
        raise Refusal("The table has no rows of counts, only totals or empty lines.")
    table, names = table.take(keep), {role: column[keep] for role, column in names.items()}
    if ColumnRole.SEGMENT in names:
        names[ColumnRole.SEGMENT] = _with_unknown_segment(names, size[keep])
    if ColumnRole.DATE in names:
        names[ColumnRole.VARIANT] = without_stray_stops(names[ColumnRole.VARIANT])
    return NamedRows(table, qualified(names, table, roles), _notes(total, outside))


def _notes(total: np.ndarray, outside: np.ndarray) -> tuple[str, ...]:
    notes = []
    if total.any():
        notes.append(f"{plural(total.sum(), 'total row')} ignored.")
    if outside.any():
        notes.append(f"{plural(outside.sum(), 'row')} of traffic outside the variants ignored.")
    return tuple(notes)


def _labelled_as_total(table: Table, roles: Roles) -> np.ndarray:
    """A segment or a metric may well be called Total."""
    exempt = columns_of(roles, ColumnRole.SEGMENT, ColumnRole.METRIC)
    return np.any([column.matches(TOTAL) for name, column in table.columns.items() if name not in exempt], axis=0)


def _one_segment(dimensions: list[Column]) -> tuple[Column, np.ndarray]:
    """Several dimensions as one, and the rows that add up only some of them."""
    overall = np.all([each.matches(f"|{OVERALL}") for each in dimensions], axis=0)
    subtotal = np.any([each.matches(OVERALL) for each in dimensions], axis=0) & ~overall
    return Column.repeat("", len(overall)).where(overall, Column.join(dimensions)), subtotal


def _with_unknown_segment(names: Names, size: np.ndarray) -> Column:
    """An empty segment is the overall row, unless somewhere in its experiment it is smaller than another segment."""
    segment = names[ColumnRole.SEGMENT]
    key = key_of(names, *(role for role in names if role != ColumnRole.SEGMENT))
    largest = np.zeros(int(key.max()) + 1)
    np.maximum.at(largest, key, np.where(segment.matches(f"|{OVERALL}"), 0, size))
    small = segment.blank & (size > 0) & (size < largest[key])
    unknown = segment.blank & any_in(key_of(names, ColumnRole.EXPERIMENT), small)
    return Column.repeat("(not set)", len(size)).where(unknown, segment)
