"""How a table was read, in plain words."""

import pandas as pd

from ..meaning.controls import choose_controls
from ..wording import listed, plural, quoted
from .layouts.pieces import SOURCE, Piece
from .roles import OUTCOME_ROLES, SIZE_ROLES
from .vocabulary import normal

SAID = {"experiment": "experiment", "variant": "variant", "metric": "metric", "segment": "segment", "user": "person"}


def describe_columns(piece: Piece) -> list[str]:
    table, roles, layout = piece.table, piece.roles, piece.layout
    outcomes = listed(dict.fromkeys(name for role in OUTCOME_ROLES for name in roles.get(role, [])))
    sizes = listed(dict.fromkeys(name for role in SIZE_ROLES for name in roles.get(role, [])))
    named = [
        f"{quoted(roles[role][0])} names the {word}"
        for role, word in SAID.items()
        if role in roles and normal(roles[role][0]) not in (role, normal(SOURCE))
    ]
    notes = [f"{layout.name}."] if layout.name else []
    if "outcome" in roles:
        notes.append(f"One row a person, in {plural(len(table), 'row')}.")
    if named:
        notes.append(f"{'; '.join(named)}.")
    notes.append(f"It measures {outcomes}" + (f" against {sizes}." if sizes else "."))
    used = {name for role, names in roles.items() if role != "ignore" for name in names}
    if not layout.name and (unused := [name for name in table.columns if name not in used and name != SOURCE]):
        notes.append(f"Not used: {listed(unused)}.")
    if layout.any_split:
        notes.append("Ad platforms do not split traffic evenly, so an uneven split is not a fault here.")
    return notes


def describe_controls(table: pd.DataFrame) -> list[str]:
    if table.empty:
        return []
    is_control, assumed = choose_controls(table)
    known = table["variant"][is_control & ~assumed].unique()
    notes = [f"Control: {listed(known, 4)}."] if len(known) else []
    firsts = table[is_control & assumed].drop_duplicates("experiment")
    if len(firsts) == 1 and not notes:
        notes.append(f"Control: {listed(firsts['variant'])}, assumed because it comes first.")
    elif len(firsts):
        notes.append(
            f"In {plural(len(firsts), 'experiment')} no variant is named as the control, so the first is assumed."
        )
    return notes
