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
from .roles import OUTCOME_ROLES, PERIOD, SIZE_ROLES, ColumnRole, columns_of
from .vocabulary import normal

NOUNS = {
    ColumnRole.EXPERIMENT: "experiment",
    ColumnRole.VARIANT: "variant",
    ColumnRole.METRIC: "metric",
    ColumnRole.SEGMENT: "segment",
    ColumnRole.USER: "person",
}


def describe_columns(piece: Piece) -> list[str]:
    if piece.beside or piece.visitors:
        return _describe_join(piece)
    notes = []
    if piece.layout is not GENERAL:
        notes.append(f"{piece.layout.name}.")
    if ColumnRole.OUTCOME in piece.roles and not any(map(is_place, columns_of(piece.roles, ColumnRole.USER))):
        notes.append(f"One row a person, in {plural(len(piece.table), 'row')}.")
    if namings := _namings(piece.roles):
        notes.append(f"{'; '.join(namings)}.")
    notes.append(_measures(piece.roles))
    if piece.layout is GENERAL and (spare := _spare(piece)):
        notes.append(f"Not used: {listed(spare)}.")
    if piece.is_advertising:
        notes.append("Ad platforms do not split traffic evenly, so an uneven split is not a fault here.")
    return notes


def _describe_join(piece: Piece) -> list[str]:
    person, times = columns_of(piece.roles, ColumnRole.USER), columns_of(piece.roles, ColumnRole.DATE)
    notes = [f"{'; '.join(namings)}."] if (namings := _namings(piece.roles)) else []
    if piece.visitors:
        notes.append(
            f"Each row of {quoted(piece.label)} is an order, and {quoted(piece.visitors.label)} has the visitors."
        )
    for events in piece.beside:
        notes += [note for note in events.notes if note not in piece.notes]
        [own], when = events.roles[ColumnRole.USER], columns_of(events.roles, ColumnRole.DATE)
        since = f", from each person's first {listed(times)} by {listed(when)}" if times and when else ""
        if piece.is_log:
            notes.append("Each row is an event. A person counts from their first row that has a variant.")
        else:
            ids = listed(dict.fromkeys([*person, own]))
            notes.append(f"{quoted(events.label)} is joined to {quoted(piece.label)} on {ids}{since}.")
    parts = list(filter(None, (piece, *piece.beside, piece.visitors)))
    used = {SOURCE, *(name for part in parts for name in part.table.columns.keys() - unused(part.table, part.roles))}
    spare = dict.fromkeys(name for part in parts for name in part.table.columns if name not in used)
    return [*notes, f"Not used: {listed(spare)}."] if spare else notes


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


def _spare(piece: Piece) -> list[str]:
    table = piece.table
    periods = [table.scope.get(end) for end in PERIOD]
    slices = [name for name in table.columns if normal(name) in table.scope and table.sample[name].distinct == 1]
    return [name for name in unused(table, piece.roles) if name not in (SOURCE, *slices) and table[name] not in periods]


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
