"""The metrics that a later reading lacks: which of them have fallen behind, and which variants they need."""

import numpy as np
import pandas as pd

from ..cells import any_in, group
from .pile import Pile


def left_behind(pile: Pile) -> np.ndarray:
    """Marks the metrics whose experiment has reached a later day, or larger totals, since they were last given."""
    last_of_metric = pile.last_row(pile.metric)[pile.metric]
    behind = pile.table["outdated"].to_numpy()[last_of_metric]
    if not (lacking := ~pile.is_latest(pile.experiment)[last_of_metric]).any():
        return behind
    totals = np.where(np.isnan(pile.time), pile.size, np.nan)
    for progress in (pile.time, totals):
        reached = pd.Series(progress).fillna(-np.inf).groupby(pile.experiment).cummax()
        by_part = reached.groupby(group(pile.experiment, pile.part)).transform("max").to_numpy()
        behind |= lacking & (by_part[pile.last_row(pile.experiment)][pile.experiment] > by_part[last_of_metric])
    return behind


def evened_out(pile: Pile, stands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows to take, and the variant of each, so that every metric has the variants that the newest ones have.

    A variant that a metric lacks gets a copy of another's row, whose counts are then to be emptied.
    """
    up_to_date = any_in(pile.metric, pile.is_latest(pile.experiment))
    stands = stands & any_in(pile.variant, stands & up_to_date)
    overall = pile.table["segment"].isna().to_numpy()
    a_row = _last_of_each(pile, pile.metric, stands & (overall | ~any_in(pile.metric, stands & overall)))
    of_variant = _last_of_each(pile, pile.variant, stands)
    wanted = pd.merge(
        pd.DataFrame({"experiment": pile.experiment[a_row], "row": a_row}),
        pd.DataFrame({"experiment": pile.experiment[of_variant], "variant": pile.variant[of_variant]}),
    )

    rows, step = np.flatnonzero(stands), np.int64(pile.variant.max() + 1)
    present = pd.unique(pile.metric[rows] * step + pile.variant[rows])
    missing = wanted[~np.isin(pile.metric[wanted["row"]] * step + wanted["variant"], present)]
    return np.r_[rows, missing["row"]], np.r_[pile.variant[rows], missing["variant"]]


def _last_of_each(pile: Pile, key: np.ndarray, among: np.ndarray) -> np.ndarray:
    rows = pile.last_row(key, among)
    return rows[rows >= 0]
