"""How long a dated row lasts, and the rows at a reading's ends that hold only part of that time."""

import numpy as np
import pandas as pd

from ..cells import any_in, group, total_in
from .pile import Pile

WEEK = 7
CUT_SHORT = 0.9  # of the traffic that the same day had before
AGREEING = 0.02


def period_lengths(series: np.ndarray, time: np.ndarray, dates: pd.Series) -> np.ndarray:
    """For each row, the days that it covers: a week or a month where all its series' dates are that far apart."""
    since_first = time - pd.Series(time).groupby(series).transform("min").to_numpy()
    several = any_in(series, since_first > 0)
    lengths = np.where(several & ~any_in(series, since_first % WEEK != 0), WEEK, 1)
    if (sparse := several & ~any_in(series, (since_first > 0) & (since_first < 4 * WEEK))).any():
        monthly = sparse & ~any_in(series, ~dates.dt.is_month_start.to_numpy())
        lengths = np.where(monthly, dates.dt.days_in_month.fillna(1), lengths)
    return lengths


def within_later_periods(pile: Pile, among: np.ndarray) -> np.ndarray:
    """Marks the rows whose dates lie inside the weeks or months of a later part, which counts them too."""
    later = np.flatnonzero((pile.part > pile.part[0]) & ~pile.table["cumulative"].to_numpy())
    covered = np.zeros(len(pile.part), bool)
    if not len(later):
        return covered
    time, metric, part = pile.time[later], pile.metric[later], pile.part[later]
    lengths = period_lengths(group(metric, part), time, pile.table["date"].take(later))
    rows = pd.DataFrame({"part": part, "metric": metric, "start": time, "end": time + lengths})
    for number, own in rows[(lengths > 1) & among[later]].groupby("part"):
        span = own.groupby("metric").agg({"start": "min", "end": "max"}).reindex(pile.metric)
        covered |= (pile.part < number) & (span["start"].to_numpy() <= pile.time) & (pile.time < span["end"].to_numpy())
    return covered


def cut_short(pile: Pile, among: np.ndarray) -> np.ndarray:
    """Marks a part's first or last day where an earlier part has more of it, while they agree on the day beside it.

    An export of "the last 28 days" starts in the middle of a day or a week, and an old export ends in one.
    """
    daily = among & ~pile.table["cumulative"].to_numpy() & ~np.isnan(pile.time)
    repeated = daily & ~pile.is_latest(pile.day)
    if not repeated.any():
        return repeated
    given = group(pile.day, pile.part)
    overall = pile.table["segment"].isna().to_numpy()
    size = total_in(given, pile.size * (overall | ~any_in(given, overall)))
    rows = pile.last_row(given, daily & any_in(pile.day, repeated))
    rows = np.sort(rows[rows >= 0])

    days = pd.DataFrame({"series": pile.appearance[rows], "time": pile.time[rows], "size": size[rows]}, rows)
    days["share"] = days["size"] / days["size"].groupby(pile.day[rows]).shift()
    by_series = days.sort_values("time").groupby("series")["share"]
    first, last = (pd.Series(pile.time).groupby(pile.appearance).transform(end)[rows] for end in ("min", "max"))
    beside = by_series.shift(-1).reindex(rows).where(days["time"] == first)
    beside = beside.fillna(by_series.shift().reindex(rows).where(days["time"] == last))
    short = (days["share"] < CUT_SHORT) & ((beside - 1).abs() <= AGREEING)
    return np.isin(given, given[rows[short]])
