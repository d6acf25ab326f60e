"""Files of one date each that are read together, which are judged as an import would be but cannot be asked about."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..cells import any_in, group
from ..corrections import Rows
from ..layouts import frames
from ..layouts.draft import EXPERIMENT, Draft
from ..validation.keys import check_dates
from ..validation.periods import Shape, Trends
from .kinds import SEVERAL_DAYS, possible_kinds
from .pile import Pile
from .slices import latest_of_each_day


def with_single_days_settled(pile: Pile) -> Pile:
    """`cumulative` is settled anew in each experiment whose history goes on with files of one date each."""
    experiment, table, time = pile.experiment, pile.table, pd.Series(pile.time)
    dates, cumulative = time.groupby(group(experiment, pile.part)), table["cumulative"].to_numpy()
    single = (dates.transform("min") == dates.transform("max")).to_numpy() & ~cumulative
    is_first = pile.part == pd.Series(pile.part).groupby(experiment).transform("min").to_numpy()
    is_last_date = (time == time.groupby(experiment).transform("max")).to_numpy()

    is_known = (table["date"].isna() | table["period_start"].notna()).to_numpy()
    joined = ~any_in(experiment, (~is_first & ~single) | is_known)
    joined &= any_in(experiment, ~is_first) & any_in(experiment, ~is_last_date)
    if not (current := latest_of_each_day(pile, joined)).any():
        return pile
    history = frames.draft(table[current].assign(experiment=experiment[current].astype(str)), "")
    check_dates(history)
    steps = _steps(pile, current, history, is_first)
    possible = possible_kinds(steps, steps["experiment"].to_numpy()).reindex(experiment[current], fill_value=False)
    daily, running = (possible[kind].to_numpy() for kind in (Rows.DAILY, Rows.CUMULATIVE))
    trends, own = Trends.of(history), history.key(*EXPERIMENT)
    shape = trends.shapes()[own]  # what one file of all the dates would show, which no import gets to see
    likelier = any_in(own, cumulative[current]) | _seldom_and_growing(trends, own, pile.time[current])
    is_running = np.where(shape == Shape.UNCLEAR, running & (likelier | ~daily), shape == Shape.CUMULATIVE)
    settled, found = (np.isin(experiment, experiment[current][rows]) for rows in (daily | running, is_running))
    return replace(pile, table=table.assign(cumulative=np.where(settled, found, cumulative)))


def _steps(pile: Pile, rows: np.ndarray, history: Draft, is_first: np.ndarray) -> pd.DataFrame:
    """For `possible_kinds`: each single date beside the first file's history, or else beside the date before."""
    is_average, overall = history.has_model(lambda model: model.is_average), pile.table["segment"].isna().to_numpy()
    keys = {"experiment": pile.experiment, "arm": group(pile.metric, pile.variant, pile.slice), "last": pile.time}
    days = pd.DataFrame(keys | {"is_first": is_first, "cumulative": pile.table["cumulative"]})[rows]
    days = days.assign(last_size=history.sizes(), last_total=np.where(is_average, np.nan, history.amounts()))
    days = days[(overall | ~any_in(pile.metric, overall & rows))[rows]]
    days = days.groupby([*keys, "is_first", "cumulative"], as_index=False).sum(min_count=1)

    opening = days[days["is_first"]].groupby("arm")
    whole = opening.last().assign(first=opening["last"].min(), size=opening["last_size"].sum())
    whole = whole.assign(size=whole["last_size"].where(whole["cumulative"], whole["size"])).query("first < last")
    before = days.groupby("arm").shift().assign(first=lambda day: day["last"], size=lambda day: day["last_size"])
    has_history = days["arm"].isin(whole.index)
    before = before.mask(has_history, whole.reindex(days["arm"]).set_axis(days.index), axis="index")
    steps = days.join(before.astype(float).add_suffix("_was"))
    return steps[steps["last_was"].notna() & ~(has_history & steps["is_first"])]


def _seldom_and_growing(trends: Trends, experiment: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The guess where an import would ask. Daily files come daily, so these hold running totals."""
    last = pd.Series(time).groupby(experiment).transform("max")
    gap = last - pd.Series(time).where(time < last).groupby(experiment).transform("max")
    return (gap >= SEVERAL_DAYS).to_numpy() & ((trends.falls == 0) & (trends.rises > 0))[experiment]
