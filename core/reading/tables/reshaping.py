"""Tables of other shapes become long: one row a variant, one column an amount."""

from ..cells import Table
from ..problems import MAX_COUNTS
from .pivots import from_fractions, from_outline, turned
from .steps import from_events, from_list, from_tally
from .wide import side_by_side

# Each gives the long table, or None if the table has another shape.
SHAPES = (
    (side_by_side, "Variants are side by side, each with its own columns."),
    (from_fractions, "One column gives the conversions out of the visitors."),
    (turned, "Variants are in columns, and amounts in rows."),
    (from_events, "The users who did each event are measured against those who entered."),
    (from_list, "Each amount is on a row of its own."),
    (from_tally, "Each variant has one row for those who converted and one for the rest."),
    (from_outline, "Each experiment's variants are listed under its total, as in a pivot table."),
)


def reshape(table: Table) -> tuple[Table, list[str]]:
    """The table in its long shape, with a note on the shape that it had."""
    if len(table) <= MAX_COUNTS:
        for shape, note in SHAPES:
            if (long := shape(table)) is not None:
                return long, [note]
    return table, []
