"""How a table was read, in plain words."""

import pandas as pd

from ..meaning.controls import choose_controls
from ..wording import listed, plural, quoted
from .cells import Roles
from .columns.people.headings import is_place
from .layouts.pieces import Piece
from .layouts.scope import unused
from .layouts.stacking import SOURCE
from .layouts.vendors import GENERAL
from .roles import OUTCOME_ROLES, SIZE_ROLES, ColumnRole, columns_of
from .vocabulary import normal

NOUNS = {
    ColumnRole.EXPERIMENT: "experiment",
    ColumnRole.VARIANT: "variant",
    ColumnRole.METRIC: "metric",
    ColumnRole.SEGMENT: "segment",
    ColumnRole.USER: "person",
}


def describe_columns(piece: Piece) -> list[str]:
    notes = []
    if piece.layout is not GENERAL:
        notes.append(f"{piece.layout.name}.")
    if ColumnRole.OUTCOME in piece.roles and not any(map(is_place, columns_of(piece.roles, ColumnRole.USER))):
        notes.append(f"One row a person, in {plural(len(piece.table), 'row')}.")
    if namings := _namings(piece.roles):
        notes.append(f"{'; '.join(namings)}.")
    notes.append(_measures(piece.roles))
    if piece.layout is GENERAL and (spare := [name for name in unused(piece.table, piece.roles) if name != SOURCE]):
        notes.append(f"Not used: {listed(spare)}.")
    if piece.is_advertising:
        notes.append("Ad platforms do not split traffic evenly, so an uneven split is not a fault here.")
    return notes


def _namings(roles: Roles) -> list[str]:
    """Where a heading does not say so itself."""
    headings = {role: roles[role][0] for role in NOUNS if role in roles}
    return [
        f"{quoted(heading)} names the {NOUNS[role]}"
        for role, heading in headings.items()
        if normal(heading) != role and heading != SOURCE and not (role == ColumnRole.USER and is_place(heading))
    ]


def _measures(roles: Roles) -> str:
    outcomes, sizes = (
        listed(dict.fromkeys(columns_of(roles, *kind)))
        for kind in ((*OUTCOME_ROLES, ColumnRole.CONVERSION_VALUE), (*SIZE_ROLES, ColumnRole.COST))
    )
    return f"It measures {outcomes} against {sizes}." if sizes else f"It measures {outcomes}."


def describe_controls(table: pd.DataFrame) -> list[str]:
    if table.empty:
        return []
    is_control, assumed = choose_controls(table)
    known = table["variant"][is_control & ~assumed].unique()
    notes = [f"Control: {listed(known, 4)}."] if len(known) else []
    guessed = table[is_control & assumed].drop_duplicates("experiment")
    if len(guessed) == 1 and not notes:
        notes.append(f"Control: {listed(guessed['variant'])}, assumed because it comes first.")
    elif len(guessed):
        experiments = plural(len(guessed), "experiment")
        notes.append(f"In {experiments} no variant is named as the control, so the first is assumed.")
    return notes
