"""Rows that have the same names and are not a mistake: ads called alike, or the parts of a larger whole."""

import numpy as np
import pandas as pd

from ...models import MODELS
from ..cells import Column, Table, any_in, firsts, group, repeats, total_in
from ..roles import ColumnRole
from .draft import ROW, Draft
from .labels import Names, key_of

ADDITIVE = {ColumnRole.ORDER_COUNT, *(role for model in MODELS.values() for role in model.columns)} - {ColumnRole.MEAN}


def numbered(names: Names, table: Table, size: np.ndarray) -> Column:
    """In a report of totals, the second ad of one name becomes "Name (2)", unless it had no delivery or is a copy."""
    variant, key = names[ColumnRole.VARIANT], key_of(names, *names)
    if not repeats(key).any() or names.keys() & {ColumnRole.DATE, ColumnRole.SEGMENT}:
        return variant
    row = _contents(table)
    number = pd.Series(~repeats(row) & (size > 0)).groupby(key).cumsum().to_numpy()[firsts(row)[row]]
    return Column.join([variant, Column.of([f"({each})" for each in number])], " ").where(number > 1, variant)


def add_up(draft: Draft, table: Table) -> None:
    """Make one row of those with the same names. Exact copies count once, and rows with an sd are left as they are."""
    key = draft.key_as_written(*ROW)
    if not repeats(key).any():
        return
    copy = repeats(_contents(table))[draft["row"]]
    merged = any_in(key, repeats(key) & ~copy) & np.isnan(draft.number(ColumnRole.SD))
    for role in ADDITIVE.intersection(draft):  # a sum would hide a wrong cell
        merged &= ~any_in(key, (draft[role] < 0) | np.isinf(draft[role]))
    draft.note("The rows for {variants} that have the same names are added up.", merged)

    def added(values: np.ndarray) -> np.ndarray:
        return total_in(key, np.where(copy, 0, values))

    if ColumnRole.MEAN in draft:
        people, mean = draft[ColumnRole.VISITORS], draft[ColumnRole.MEAN]
        with np.errstate(all="ignore"):
            pooled = added(np.where(people == 0, 0, people * mean)) / added(people)
        draft[ColumnRole.MEAN] = np.where(merged, pooled, mean)
    for role in ADDITIVE.intersection(draft):
        draft[role] = np.where(merged, added(draft[role]), draft[role])
    draft.keep(~(merged & repeats(key)))


def _contents(table: Table) -> np.ndarray:
    return group(*(column.folded.codes for column in table.columns.values()))
