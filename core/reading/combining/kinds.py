"""One date cannot show whether it holds that day's counts or running totals, but the days that it joins can."""

import numpy as np
import pandas as pd

from ..corrections import Rows

SHRINKAGE = 0.1  # of the traffic, that a corrected export may lose, as when bots are taken out
BUSIEST = 3  # times the traffic of the day before
CORRECTION = 0.05  # by which a running total may fall over several days
SEVERAL_DAYS = 3


def possible_kinds(arms: pd.DataFrame, key: np.ndarray) -> pd.DataFrame:
    """For each `key`, whether the new rows could be of each of the `Rows`. Neither, if they do not follow on.

    Args:
        arms: The `last` time of an arm's new rows, with that time's `last_size` and `last_total`. The same columns
            ending in _was are those of the rows that they join, as are `first_was`, `size_was` and `cumulative_was`.
        key: The arms that are judged together. Those with a history of several dates speak for the rest.
    """
    apart, has_history = arms["last"] - arms["last_was"], arms["first_was"] < arms["last_was"]
    kept, fell = 1 - CORRECTION * (apart.abs() >= SEVERAL_DAYS), pd.Series(False, arms.index)
    for now, was in (("last_size", "last_size_was"), ("last_total", "last_total_was")):
        fell |= ((apart > 0) & (arms[now] < kept * arms[was])) | ((apart < 0) & (arms[was] < kept * arms[now]))
    signs = arms[["last_size", "last_size_was", "size_was", "cumulative_was"]].assign(
        history=has_history, fell=fell, older=apart < 0, same_date=apart == 0
    )
    speaks = (has_history | ~has_history.groupby(key).transform("any")).to_numpy()
    mean = signs[speaks].groupby(key[speaks]).mean()

    was_cumulative = mean["cumulative_was"] > 0.5
    could_be_total = mean["last_size"] >= (1 - SHRINKAGE) * mean["size_was"]
    is_a_usual_day = mean["last_size"] <= BUSIEST * mean["last_size_was"]
    cumulative = np.select(
        [(mean["history"] == 1) & was_cumulative, mean["history"] == 1, mean["same_date"] == 1],
        [could_be_total | (mean["older"] == 1), could_be_total & ~is_a_usual_day, was_cumulative],
        mean["fell"] < 0.25,  # running totals do not fall, but figures that rise can be of either kind
    )
    is_settled = (mean["history"] == 1) | (mean["same_date"] == 1)
    return pd.DataFrame({Rows.DAILY: ~(was_cumulative & is_settled), Rows.CUMULATIVE: cumulative})
