"""The names, dates and attributes of a table's rows, once its columns have roles."""

import numpy as np

from .cells import Column, Table, any_in, firsts, group
from .vendors import Roles
from .words import normal

UNASSIGNED = r"\(not set\)|\(none\)|\(other\)|\$\$_posthog_breakdown_\w+_\$\$"


def names_of(table: Table, roles: Roles) -> dict[str, Column]:
    """The first column of each role that names a row, outermost first. Days are a kind of date here."""
    names = {role: table[roles[role][0]] for role in ("experiment", "metric", "variant", "segment") if role in roles}
    if when := roles.get("date") or roles.get("day"):
        names["date"] = table[when[0]]
    if "metric" in roles and normal(roles["metric"][0]) == "metric id":
        values = names["metric"].values
        names["metric"] = Column(values.where(~values.str.isdigit(), "metric " + values), names["metric"].codes)
    return names


def qualified(names: dict[str, Column], table: Table, roles: Roles) -> dict[str, Column]:
    """Add a role's further columns to just those names that would otherwise stand for two things."""
    names = dict(names)
    for role in ("experiment", "metric", "variant"):
        for extra in (table[name].carried_down() for name in roles.get(role, [])[1:]):
            key = group(*(names[each].folded.codes for each in {"experiment", role} if each in names))
            shared = any_in(key, extra.folded.codes != extra.folded.codes[firsts(key)[key]])
            if shared.any():
                names[role] = Column.join([names[role], extra]).where(shared, names[role])
    return names


def without_stray_stops(variant: Column) -> Column:
    """Among many rows of "control", a rare "control." is a slip of the hand and not a variant."""
    stopped = np.flatnonzero(variant.values.str.endswith("."))
    if not len(stopped):
        return variant
    names, rows = variant.folded.values, np.bincount(variant.folded.codes, minlength=len(variant.folded.values))
    own = Column(variant.values, np.arange(len(variant.values))).folded.codes
    plain = names.get_indexer(names.str.removesuffix("."))[own]
    stray = (plain >= 0) & (3 * rows[own] <= rows[plain])
    return Column(variant.values.where(~stray, variant.values.str.removesuffix(".")), variant.codes)
