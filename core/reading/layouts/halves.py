"""A table that gives nothing alone, since it is one half of a join."""

from enum import Enum

from ..questions import Unclear
from ..roles import OUTCOME_ROLES, ColumnRole, columns_of
from .joins import has_outcomes, may_join
from .pieces import Piece


class Half(Enum):
    """What it holds, and what it lacks."""

    ASSIGNMENTS = "It says who was assigned, and waits for the file of what they did, with the same ids."
    EVENTS = "It says what people did, and waits for the file of their variants, with the same ids."
    VISITORS = "It counts visitors, and waits for the file of their orders, each with its variant."


def half_of(piece: Piece) -> Half | None:
    """It may still be a whole table whose headings are not understood."""
    roles = piece.roles
    if not (may_join(piece) and piece.doubt and piece.doubt.question is Unclear.MAPPING) or piece.beside:
        return None
    if ColumnRole.USER in roles:
        if ColumnRole.VARIANT not in roles:
            return Half.EVENTS
        return None if has_outcomes(piece) else Half.ASSIGNMENTS
    is_understood = set(piece.table.columns) <= set(columns_of(roles, *roles))
    is_traffic = roles.keys() >= {ColumnRole.VARIANT, ColumnRole.VISITORS} and not columns_of(roles, *OUTCOME_ROLES)
    return Half.VISITORS if is_traffic and is_understood else None
