"""The names, dates and attributes of a table's rows, once its columns have roles."""

import unicodedata

import numpy as np
import pandas as pd

from ..cells import Column, Roles, Table, any_in, firsts, group, is_ascii, repeats, total_in
from ..roles import ColumnRole
from ..values.dates import day_numbers
from ..vocabulary import NAMELESS, reads

Names = dict[str, Column]  # by role
QUALIFIED = (ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.VARIANT)

UNASSIGNED = r"\(not set\)|\(none\)|\(other\)|\$\$_posthog_breakdown_\w+_\$\$"
SEVERAL_VARIANTS = r"\$multiple|__multiple__|\(multiple\)|multiple[ _](?:variants|variations|exposures)"
FLAG_OFF = r"false|disabled"
FLAG_ON = r"true|enabled|on"
NO_VALUE = (
    rf"{NAMELESS}|\(?(?:null|undefined|blank|empty|no value|not[ _]set)\)?|<(?:na|null)>|\\n|#n/a"
    r"|un(?:assigned|bucketed|allocated)|not[ _](?:assigned|bucketed|enrolled|in[ _](?:the[ _])?(?:test|experiment))"
    r"|no[ _]variant|excluded|ineligible|multiple"
)
# "None" may be the variant with no discount, and "NA" a continent, but not beside one that is called control.
NO_VALUE_BESIDE_CONTROL = r"none|nan|n/?a|off|unknown"


def outside_the_test(variant: Column, experiment: np.ndarray | None = None) -> np.ndarray:
    """Which rows hold people who took no part, or were in several variants.

    A tool's own marks, such as `(not set)` and `$multiple`, always do. Words such as `false` or `null`, and blanks,
    do only beside two named variants, so true and false, or on and off, can be the two arms.

    Args:
        variant: The variant's name in each row. One row for each different name is enough.
        experiment: A small whole number for each row's experiment, if there are several.
    """
    experiment = np.zeros(len(variant), int) if experiment is None else experiment

    def beside(pattern: str) -> np.ndarray:
        return any_in(experiment, variant.matches(pattern))

    marked = variant.matches(f"{UNASSIGNED}|{SEVERAL_VARIANTS}")
    suspect = variant.matches(NO_VALUE)
    suspect |= variant.matches(FLAG_OFF) & ~beside(FLAG_ON)
    suspect |= variant.matches(NO_VALUE_BESIDE_CONTROL) & beside("control") & ~beside(FLAG_ON)
    if not suspect.any():
        return marked
    named = ~marked & ~suspect & ~repeats(group(experiment, variant.folded.codes))
    return marked | (suspect & (total_in(experiment, named) >= 2))


def names_of(table: Table, roles: Roles) -> Names:
    """The first column of each role that names a row, outermost first. Days are a kind of date here."""
    names: Names = {role: table[roles[role][0]] for role in (*QUALIFIED, ColumnRole.SEGMENT) if role in roles}
    if ColumnRole.DATE in roles:
        names[ColumnRole.DATE] = table[roles[ColumnRole.DATE][0]]
    elif ColumnRole.DAY in roles:
        names[ColumnRole.DATE] = day_numbers(table[roles[ColumnRole.DAY][0]])
    if ColumnRole.METRIC in roles and reads(roles[ColumnRole.METRIC][0], "metric id"):
        ids, codes = names[ColumnRole.METRIC].values, names[ColumnRole.METRIC].codes
        names[ColumnRole.METRIC] = Column(ids.where(~ids.str.isdigit(), "metric " + ids), codes)
    return names


def key_of(names: Names, *roles: str) -> np.ndarray:
    """A number for each combination of the names in these roles. A role that the table lacks makes no difference."""
    codes = (names[role].folded.codes for role in roles if role in names)
    return group(np.zeros(len(names[ColumnRole.VARIANT]), int), *codes)


def qualified(names: Names, table: Table, roles: Roles) -> Names:
    """Add a role's further columns to just those names that would otherwise stand for two things."""
    names = dict(names)
    for role in QUALIFIED:
        for extra in (table[name].carried_down() for name in roles.get(role, [])[1:]):
            key, codes = key_of(names, ColumnRole.EXPERIMENT, role), extra.folded.codes
            shared = any_in(key, codes != codes[firsts(key)[key]])
            if shared.any():
                names[role] = Column.join([names[role], extra]).where(shared, names[role])
    return names


def one_spelling(column: Column, within: np.ndarray | None = None, weights: np.ndarray | None = None) -> Column:
    """Give a name one code and its commonest spelling. Each group of `within` may spell it in its own way."""
    if not is_ascii(column.values):
        composed = [unicodedata.normalize("NFC", value) for value in column.values.tolist()]
        column = Column(pd.Index(composed, dtype="str"), column.codes)
    if len(column.folded.values) == len(column.values):
        return column
    codes, values = pd.factorize(column.values)
    name = column.folded.codes if within is None else group(within, column.folded.codes)
    spelling = group(name, codes[column.codes])
    commonest_first = np.argsort(-np.bincount(spelling, weights)[spelling], kind="stable")
    best_row = commonest_first[firsts(name[commonest_first])[name]]
    return Column(values, codes[column.codes][best_row])


def without_stray_stops(variant: Column, weights: np.ndarray | None = None) -> Column:
    """Among many rows of "control", a rare "control." is a slip of the hand and not a variant."""
    if not variant.values.str.endswith(".").any():
        return variant
    names = variant.folded.values
    rows = np.bincount(variant.folded.codes, weights, len(names))
    own = Column(variant.values, np.arange(len(variant.values))).folded.codes
    plain = names.get_indexer(names.str.removesuffix("."))[own]
    stray = (plain >= 0) & (3 * rows[own] <= rows[plain])
    return Column(variant.values.where(~stray, variant.values.str.removesuffix(".")), variant.codes)
