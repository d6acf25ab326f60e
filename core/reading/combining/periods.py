"""How long a dated row lasts, and the rows at a reading's ends that hold only part of that time."""

import numpy as np
import pandas as pd

from ...domain.counts import stated_lengths
from ..cells import any_in, group, total_in
from .pile import Pile

WEEK = 7
TIMES = ["date", "period_start", "period_end"]
CUT_SHORT = 0.9  # of the traffic that the same day had before
AGREEING = 0.02


def period_lengths(series: np.ndarray, time: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """The days that each of the `rows` covers: as stated, or a week or a month where its series is that far apart."""
    stated, dates = stated_lengths(rows), rows["date"]
    time = np.where(np.isnan(stated), time, np.nan)
    since_first = np.nan_to_num(time - pd.Series(time).groupby(series).transform("min").to_numpy())
    several = any_in(series, since_first > 0)
    lengths = np.where(several & ~any_in(series, since_first % WEEK != 0), WEEK, 1)
    if (sparse := several & ~any_in(series, (since_first > 0) & (since_first < 4 * WEEK))).any():
        monthly = sparse & ~any_in(series, ~dates.dt.is_month_start.to_numpy())
        lengths = np.where(monthly, dates.dt.days_in_month.fillna(1), lengths)
    return np.where(np.isnan(stated), lengths, stated)


def with_lone_periods_undated(table: pd.DataFrame, metric: np.ndarray) -> pd.DataFrame:
    """The totals of one period are not a first day's counts."""
    if not (long := stated_lengths(table) > 1).any():
        return table
    dates = table["date"].groupby(metric)
    is_total = (dates.transform("min") == dates.transform("max")) & ~any_in(metric, ~long)
    return table.assign(date=table["date"].mask(is_total))


def within_later_periods(pile: Pile, among: np.ndarray) -> np.ndarray:
    """Marks the rows that share days with a later part's row, where one of the two is longer than a day."""
    own = among & ~pile.table["cumulative"].to_numpy() & ~np.isnan(pile.time)
    has_periods = any_in(pile.metric, stated_lengths(pile.table) > 1)
    rows, lengths = np.flatnonzero(own & (has_periods | (pile.part > pile.part[0]))), np.ones(len(own))
    if len(rows):
        lengths[rows] = period_lengths(pile.appearance[rows], pile.time[rows], pile.table[TIMES].take(rows))
    # Without a stated period, an earlier row counts by its first day: an export may end inside its last week.
    ends, covered = pile.time + np.where(has_periods, lengths, 1), np.zeros(len(own), bool)
    covering = own & (has_periods | (lengths > 1)) & (pile.part > pile.part[0])
    for part in np.unique(pile.part[covering]):
        later, earlier = np.flatnonzero(covering & (pile.part == part)), np.flatnonzero(own & (pile.part < part))
        rival = later[_last_to_start(pile, later, pile.metric[earlier], ends[earlier])]
        overlaps = (pile.time[rival] < ends[earlier]) & (pile.time[earlier] < pile.time[rival] + lengths[rival])
        others = (pile.sliced_by[rival] == pile.sliced_by[earlier]) & (pile.slice[rival] != pile.slice[earlier])
        covered[earlier] |= (
            (pile.metric[rival] == pile.metric[earlier]) & overlaps & ~(others & pile.is_one_slice[rival])
        )
    return covered


def _last_to_start(pile: Pile, rows: np.ndarray, metric: np.ndarray, before: np.ndarray) -> np.ndarray:
    """For each `metric`, the place among `rows` of its last one that starts `before` a time, if it has one."""
    starts = pile.metric[rows] + 1j * pile.time[rows]  # complex numbers sort by one part and then the other
    order = np.argsort(starts)
    return order[np.searchsorted(starts[order], metric + 1j * before) - 1]


def cut_short(pile: Pile, among: np.ndarray) -> np.ndarray:
    """Marks a part's first or last day where an earlier part has more of it, while they agree on the day beside it.

    An export of "the last 28 days" starts in the middle of a day or a week, and an old export ends in one.
    """
    daily = among & ~pile.table["cumulative"].to_numpy() & ~np.isnan(pile.time) & ~(stated_lengths(pile.table) > 1)
    repeated = daily & ~pile.is_latest(pile.day)
    if not repeated.any():
        return repeated
    by_slice = any_in(pile.metric, pile.is_one_slice)
    day = group(pile.day, pile.slice * by_slice)
    given = group(day, pile.part)
    overall = pile.table["segment"].isna().to_numpy()
    size = total_in(given, pile.size * (overall | ~any_in(given, overall)))
    rows = pile.last_row(given, daily & any_in(pile.day, repeated))
    rows = np.sort(rows[rows >= 0])

    days = pd.DataFrame({"series": pile.appearance[rows], "time": pile.time[rows], "size": size[rows]}, rows)
    days["share"] = days["size"] / days["size"].groupby(day[rows]).shift()
    by_series = days.sort_values("time").groupby("series")["share"]
    first, last = (pd.Series(pile.time).groupby(pile.appearance).transform(end)[rows] for end in ("min", "max"))
    beside = by_series.shift(-1).reindex(rows).where(days["time"] == first)
    beside = beside.fillna(by_series.shift().reindex(rows).where(days["time"] == last))
    short = (days["share"] < CUT_SHORT) & ((beside - 1).abs() <= AGREEING)
    return np.isin(given, given[rows[short]]) & (pile.is_one_slice | ~by_slice)
