"""What is particular to tables of advertising: their cost, their kinds of result, and late results."""

import re

import numpy as np
import pandas as pd

from ...meaning.names import Stage, read_name
from ...models import MODELS
from ..cells import Column, any_in, firsts, group
from ..roles import ColumnRole
from ..vocabulary import is_exact, normal
from .draft import Draft
from .labels import Names, key_of

TOTALS = [model.value_column for model in MODELS.values() if not model.is_average]
NOT_PLURAL = r"^(?:(?:total|unique|all|number of|sum of|of|num) )+|(?<=ch)es$|(?<=[^s])s$"


def paid_for(outcomes: list[str]) -> str | None:
    """The outcome nearest the money, by its heading alone, so that every export of one report chooses alike."""
    wanted = [name for name in outcomes if read_name(name).stage != Stage.UNWANTED]
    return min(reversed(wanted), key=lambda name: (read_name(name).stage, not is_exact(name)), default=None)


def cost_per(heading: str) -> str:
    """A metric's name: "Cost per purchase" for "# of Purchases"."""
    return f"Cost per {re.sub(NOT_PLURAL, '', normal(heading))}"


def by_kind_of_result(names: Names, title: str) -> Column:
    """The experiments, each parted by the kind of result where its ads have different ones, which cannot be compared.

    `title` is the name of the experiment where no column gives one.
    """
    kind = names[ColumnRole.METRIC]
    experiment = names.get(ColumnRole.EXPERIMENT, Column.repeat(title, len(kind)))
    key, ad = key_of(names, ColumnRole.EXPERIMENT), key_of(names, ColumnRole.EXPERIMENT, ColumnRole.VARIANT)

    def varies(within: np.ndarray) -> np.ndarray:
        return any_in(key, kind.folded.codes != kind.folded.codes[firsts(within)[within]])

    return Column.join([experiment, kind]).where(varies(key) & ~varies(ad), experiment)


def credit_late_results(draft: Draft) -> None:
    """A result on a day without delivery came of an earlier day's, so it moves to the nearest day that had some."""
    size, value = draft.sizes(), draft.amounts()
    late = (size == 0) & (value > 0) & np.isfinite(value) & ~draft.has_model(lambda model: model.is_average)
    if not late.any():
        return
    segment = draft.get(ColumnRole.SEGMENT, Column.repeat("", draft.row_count))
    arm = group(draft.key_as_written("experiment", "metric", "variant"), segment.blank.astype(int))
    series = group(arm, segment.folded.codes)
    order = np.argsort(draft.key_as_written("when"), kind="stable")
    delivered = pd.Series(np.where(size > 0, np.arange(len(size)), np.nan)[order], order)
    target = pd.Series(np.nan, order)
    for key in (series[order], arm[order]):
        target = target.fillna(delivered.groupby(key).ffill()).fillna(delivered.groupby(key).bfill())
    moved = late & target.sort_index().notna().to_numpy()
    into = target.sort_index().to_numpy()[moved].astype(int)
    for role in {*TOTALS, "order_count"}.intersection(draft):
        leaving = np.where(moved & np.isfinite(draft[role]), draft[role], 0)
        draft[role] = draft[role] - leaving + np.bincount(into, leaving[moved], draft.row_count)
    if moved.any():
        draft.notes.append("Results that came without any delivery are counted on the nearest day that had some.")
