"""Rows that the people's own do not give: visitors who bought nothing, and the last day of a test sent all at once."""

import numpy as np
import pandas as pd

from ....meaning.statements import fold
from ....people.sql import DAY
from ....people.sums import Sums
from ....wording import plural, quoted
from ...problems import Refusal

WEEK = 7


def with_visitors(sums: Sums, visitors: pd.DataFrame) -> tuple[Sums, str]:
    """Everyone who is not among the buyers is a zero. By day, if each day has at least as many visitors as buyers.

    Args:
        sums: Of the buyers, under their names as text.
        visitors: A checked counts table with one metric.

    Raises:
        Refusal: Some variant has more buyers than visitors.
    """
    names = [role for role in ("experiment", "variant") if role in sums.groups]
    everyone = visitors["segment"].isna() | visitors["segment"].notna().all()
    visitors = visitors[everyone].sort_values("date", kind="stable")
    if is_running := visitors["cumulative"].any():
        visitors = visitors.drop_duplicates([*names, "segment"], keep="last")
    is_dated = "day" in sums.groups and visitors["date"].notna().all() and not is_running

    for keys in ([*names, "day"], names) if is_dated else (names,):
        groups = visitors.assign(day=visitors["date"]).groupby(keys, sort=False, as_index=False)["visitors"].sum()
        into = _index(groups[keys]).get_indexer(_index(sums.groups[keys]))
        zeros = groups["visitors"].to_numpy() - np.bincount(into + 1, sums.people.rows, len(groups) + 1)[1:]
        if (into >= 0).all() and (zeros >= 0).all():
            buyers = plural(int(sums.people.rows.sum()), "buyer")
            days = (
                " Days are not used, since some have more buyers than visitors."
                if is_dated and "day" not in keys
                else ""
            )
            note = f"The orders are of {buyers}. The other {plural(int(zeros.sum()), 'visitor')} count as zeros.{days}"
            return sums.pooled(groups[keys], into).with_zeros(zeros), note
    short = [*sums.groups["variant"][into < 0], *groups["variant"][zeros < 0]]
    problem = f"{quoted(short[0])} has more buyers among the orders than it has visitors."
    raise Refusal(problem, "Export both files for the same variants and days.")


def _index(keys: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([column if name == "day" else column.map(fold) for name, column in keys.items()])


def with_last_day(sums: Sums, latest: float) -> Sums:
    """Days are those of assignment. Where all came within a week, an empty day shows how long events have run since."""
    groups, last_day = sums.groups, pd.Timestamp((latest - 1) // DAY, unit="D")
    days = groups["day"].groupby(sums.numbered("experiment"))
    is_short = (days.transform("max") - days.transform("min") < pd.Timedelta(days=WEEK - 1)) & (
        days.transform("max") < last_day
    )
    ends = groups[is_short].drop_duplicates([name for name in ("experiment", "variant") if name in groups])
    if ends.empty:
        return sums
    groups = pd.concat([groups, ends.assign(day=last_day)], ignore_index=True)
    return sums.pooled(groups, np.arange(len(sums.groups)))
