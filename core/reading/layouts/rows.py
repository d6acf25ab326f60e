"""Which rows of a table of counts are data, and what each is called."""

from dataclasses import dataclass

import numpy as np

from ...wording import listed, plural
from ..cells import Table
from ..corrections import BlankSegment, Corrections
from ..problems import Refusal
from ..roles import AMOUNTS, SIZE_ROLES, ColumnRole, columns_of
from ..values.numbers import BLANK, Numbers
from ..vocabulary import NAMELESS, TOTAL, is_exact
from .advertising import by_kind_of_result
from .labels import Names, key_of, outside_the_test, qualified, without_stray_stops
from .namesakes import numbered
from .pieces import Piece
from .segments import one_segment, settle_blanks
from .totals import carry_down, total_rows
from .vendors import GENERAL


@dataclass(frozen=True)
class NamedRows:
    table: Table
    names: Names
    notes: tuple[str, ...] = ()
    unclear: np.ndarray | None = None  # the rows whose empty segment could mean two things


def data_rows(piece: Piece, written: Names, numbers: Numbers, corrections: Corrections) -> NamedRows:
    """Without totals, headings and the traffic that took no part, and with every row named."""
    table, roles = piece.table, piece.roles
    nameless = written[ColumnRole.VARIANT].matches(NAMELESS)
    amounts = columns_of(roles, *AMOUNTS, ColumnRole.COST) if nameless.any() else []
    empty = np.all([table[name].matches(BLANK) for name in amounts], axis=0)
    heading = empty & nameless & ~table.overflow
    names = carry_down(written, heading)

    sizes = columns_of(roles, *SIZE_ROLES, ColumnRole.FAILURES, ColumnRole.COST)
    counts = columns_of(roles, ColumnRole.CONVERSIONS, ColumnRole.EVENTS) or sizes
    size, count = (
        np.nan_to_num(numbers.read(name, count=name not in columns_of(roles, ColumnRole.COST)), posinf=0)
        for name in (sizes[0], counts[0])
    )
    total = total_rows(written, names, _labelled_as_total(piece, nameless), size, count) & ~heading
    if len(dimensions := columns_of(roles, ColumnRole.SEGMENT)) > 1:
        names[ColumnRole.SEGMENT], subtotal = one_segment([table[name] for name in dimensions])
        total |= subtotal
    outside = _outside(names, ~total & ~heading, table.overflow)

    keep = ~(total | outside | heading)
    if not keep.any():
        raise Refusal("The table has no rows of counts, only totals or empty lines.")
    notes = _notes(names, total, outside)
    table, names, unclear = table.take(keep), {role: column[keep] for role, column in names.items()}, None
    if ColumnRole.SEGMENT in names:
        names[ColumnRole.SEGMENT], unclear = settle_blanks(
            names, size[keep], count[keep], corrections.blank_segment, _usual_blank(piece)
        )
    if ColumnRole.DATE in names:
        names[ColumnRole.VARIANT] = without_stray_stops(names[ColumnRole.VARIANT])
    names = qualified(names, table, roles)
    if piece.layout.levels and ColumnRole.METRIC in names:
        names[ColumnRole.EXPERIMENT] = by_kind_of_result(names, piece.title)
    if piece.compares_ads:
        names[ColumnRole.VARIANT] = numbered(names, table, size[keep])
    return NamedRows(table, names, notes, unclear)


def _outside(names: Names, data: np.ndarray, overflow: np.ndarray) -> np.ndarray:
    """A line whose cells may have shifted stays, to be reported."""
    outside = np.zeros(len(data), bool)
    if data.any():
        outside[data] = outside_the_test(names[ColumnRole.VARIANT][data], key_of(names, ColumnRole.EXPERIMENT)[data])
    return outside & ~(overflow & names[ColumnRole.VARIANT].blank)


def _notes(names: Names, total: np.ndarray, outside: np.ndarray) -> tuple[str, ...]:
    notes = []
    if total.any():
        notes.append(f"{plural(total.sum(), 'total row')} ignored.")
    if outside.any():
        labels = listed((label or "(blank)" for label in names[ColumnRole.VARIANT][outside].text.unique()), 4)
        notes.append(f"{plural(outside.sum(), 'row')} of traffic outside the variants ignored: {labels}.")
    return tuple(notes)


def _labelled_as_total(piece: Piece, nameless: np.ndarray) -> np.ndarray:
    """Among the rows that name no variant. A segment or a metric may well be called Total."""
    labelled, exempt = nameless.copy(), columns_of(piece.roles, ColumnRole.SEGMENT, ColumnRole.METRIC)
    if nameless.any():
        columns = (column[nameless].compact() for name, column in piece.table.columns.items() if name not in exempt)
        labelled[nameless] = np.any([column.matches(TOTAL) for column in columns], axis=0)
    return labelled


def _usual_blank(piece: Piece) -> BlankSegment | None:
    """The counts table's own `segment` is empty on overall rows. Tools leave a dimension empty where it is unknown."""
    if all(map(is_exact, piece.roles[ColumnRole.SEGMENT])):
        return BlankSegment.TOTAL
    return None if piece.layout is GENERAL else BlankSegment.UNKNOWN
