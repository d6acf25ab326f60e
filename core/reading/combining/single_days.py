"""One date cannot show whether it holds that day's counts or running totals, but the history that it joins can."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..cells import any_in, group, total_in
from ..layouts import frames
from ..layouts.draft import EXPERIMENT
from ..validation.keys import check_dates
from ..validation.periods import Shape, Trends
from .pile import Pile

FAR_APART = 3  # days. Daily files come daily, so those that come seldom and only grow hold running totals.
RESTART = 0.5  # a running total that falls below this share of an earlier one has begun again


def with_single_days_settled(pile: Pile) -> Pile:
    """`cumulative` is settled anew in each experiment whose history goes on with files of one date each."""
    experiment, table = pile.experiment, pile.table
    cumulative, time = table["cumulative"].to_numpy().copy(), pd.Series(pile.time)
    dates = time.groupby(group(experiment, pile.part))
    single = (dates.transform("min") == dates.transform("max")).to_numpy() & ~cumulative
    is_first = pile.part == pd.Series(pile.part).groupby(experiment).transform("min").to_numpy()
    is_last_date = (time == time.groupby(experiment).transform("max")).to_numpy()

    joined = ~any_in(experiment, (~is_first & ~single) | table["date"].isna().to_numpy())
    joined &= any_in(experiment, ~is_first) & any_in(experiment, ~is_last_date)
    current = joined & pile.is_latest(pile.day)
    if not current.any():
        return pile
    running, settled = _are_running(table[current], experiment[current], pile.time[current])
    is_running, is_settled = (np.isin(experiment, experiment[current][rows]) for rows in (running, settled))
    return replace(pile, table=table.assign(cumulative=np.where(is_settled, is_running, cumulative)))


def _are_running(rows: pd.DataFrame, experiment: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row: whether its experiment's rows are running totals, and whether they make one history at all."""
    history = frames.draft(rows.assign(experiment=experiment.astype(str)), "")
    check_dates(history)
    trends, own = Trends.of(history), history.key(*EXPERIMENT)
    shape, stated = trends.shapes()[own], rows["cumulative"].to_numpy()

    def largest(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        return pd.Series(values).where(among).groupby(experiment).transform("max").to_numpy()

    last = largest(time, np.ones(len(time), bool))
    only_grows = (last - largest(time, time < last) >= FAR_APART) & ((trends.falls == 0) & (trends.rises > 0))[own]
    running = (shape == Shape.CUMULATIVE) | ((shape == Shape.UNCLEAR) & (any_in(experiment, stated) | only_grows))
    size = total_in(group(experiment, pd.factorize(time)[0]), history.sizes())
    return running, ~any_in(experiment, ~stated & (size < RESTART * largest(size, stated)))
