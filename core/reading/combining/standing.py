"""Which rows no later reading has replaced."""

import numpy as np
import pandas as pd

from .periods import cut_short, within_later_periods
from .pile import Pile
from .slices import latest_of_each_day
from .uniform import YES_NO, can_share_a_history


def standing_rows(pile: Pile) -> np.ndarray:
    """Each metric's history goes back to its last break, and each day in it comes from the last part that has it."""
    since = pile.part[pile.last_row(pile.metric, _breaks(pile))]
    unbroken = pile.part >= since[pile.metric]
    whole = unbroken & ~cut_short(pile, unbroken)
    whole &= ~within_later_periods(pile, whole)
    return latest_of_each_day(pile, whole)


def _breaks(pile: Pile) -> np.ndarray:
    """Marks the rows that cannot continue their metric's earlier ones: totals, and days of another kind."""
    row, times = pile.last_row(pile.appearance), pd.Series(pile.time).groupby(pile.appearance)
    now = pile.table[["model", "cumulative", "date", "period_start"]].take(row).reset_index(drop=True)
    now = now.assign(by_date=now["date"].notna(), first=times.min().to_numpy(), last=times.max().to_numpy())

    now["sliced_by"], metric = pile.sliced_by[row], pile.metric[row]
    so_far = now.assign(
        first=now["first"].groupby(metric).cummin(),
        last=now["last"].groupby(metric).cummax(),
        model=now["model"].mask(now["model"] == YES_NO).groupby(metric).ffill().fillna(YES_NO),
    )
    before = so_far.groupby(metric).shift()
    dated = now["first"].notna() & before["first"].notna() & (now["by_date"] == before["by_date"])
    # One date's counts are both that day's and the total so far.
    either_kind = (before["first"] == before["last"]) & (before["last"] < now["first"]) & before["period_start"].isna()
    same_kind = (now["cumulative"] == before["cumulative"]) | either_kind
    beside = now["first"].isna() & before["first"].isna() & (now["sliced_by"] == before["sliced_by"])
    goes_on = (dated & same_kind) | (beside & pile.is_one_slice[row])
    return ~(goes_on & can_share_a_history(now["model"], before["model"])).to_numpy()[pile.appearance]
