"""Which rows no later reading has replaced."""

import numpy as np
import pandas as pd

from ..cells import any_in, group
from .pile import Pile


def standing_rows(pile: Pile) -> np.ndarray:
    """Each metric's history goes back to its last break, and each day in it comes from the last part that has it."""
    day = group(pile.metric, pd.factorize(pile.time, use_na_sentinel=False)[0])
    since = pile.part[pile.last_row(pile.metric, _breaks(pile))]
    return pile.is_latest(day) & (pile.part >= since[pile.metric])


def _breaks(pile: Pile) -> np.ndarray:
    """Marks the rows that cannot continue their metric's earlier ones: totals, and days of another kind."""
    table, appearance = pile.table, pd.factorize(group(pile.metric, pile.part))[0]
    row, times = pile.last_row(appearance), pd.Series(pile.time).groupby(appearance)
    shape = group(
        pd.factorize(table["model"].array.take(row))[0],
        table["date"].notna().to_numpy()[row],
        any_in(appearance, table["segment"].isna().to_numpy())[row],
    )
    columns = {"shape": shape, "cumulative": table["cumulative"].to_numpy()[row]}
    now = pd.DataFrame(columns | {"first": times.min().to_numpy(), "last": times.max().to_numpy()})

    metric = pile.metric[row]
    so_far = now.assign(first=now["first"].groupby(metric).cummin(), last=now["last"].groupby(metric).cummax())
    before = so_far.groupby(metric).shift()
    # One date's counts are both that day's and the total so far.
    either_kind = (before["first"] == before["last"]) & (before["last"] < now["first"])
    continues = (now["shape"] == before["shape"]) & ((now["cumulative"] == before["cumulative"]) | either_kind)
    return ~(continues & now["first"].notna() & before["first"].notna()).to_numpy()[appearance]
