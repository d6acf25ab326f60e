"""The rows of a ratio, from those of its two sums and their correlation between people."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..domain.jointly import correlations_with
from ..models import MODELS
from ..models.ratio import MODEL as RATIO

KEYS = ["experiment", "variant", "segment", "date", "day"]
ADDED_UP = [*RATIO.columns, "visitors", "nonzero", "crossovers", "history_shift", "sd", "sd_after_history"]
NOT_CARRIED = [name for model in MODELS.values() for name in model.columns if name != "visitors"]
NOT_CARRIED += ["largest", "correlations", "overlaps"]


class Variable(NamedTuple):
    """Each person's value, by row."""

    mean: pd.Series
    sd: pd.Series

    @classmethod
    def raw(cls, rows: pd.DataFrame) -> "Variable":
        people = rows["visitors"]
        share = rows["conversions"] / people
        sd_of_share = np.sqrt(share * (1 - share) * people / (people - 1).clip(lower=1))
        return cls(rows["mean"].fillna(share).fillna(0), rows["sd"].fillna(sd_of_share).fillna(0))

    def adjusted(self, rows: pd.DataFrame, among: list[pd.Series]) -> "Variable":
        """For history, about the mean history of all variants together."""
        shift, people = rows["history_shift"].fillna(0), rows["visitors"]
        shared = _total(shift, among) / _total(people, among)
        return Variable(self.mean + (shift / people - shared).fillna(0), rows["sd_after_history"].fillna(self.sd))


def ratio_rows(top: pd.DataFrame, base: pd.DataFrame) -> pd.DataFrame:
    """For the experiments in which every row of each has its match in the other, for the same people."""
    base_name = base["metric"].iloc[0] if len(base) else ""
    both = top.merge(base, "outer", KEYS, suffixes=("", " of base"), sort=False)
    correlations = correlations_with(both["correlations"], base_name)
    both["correlation"], both["correlation_left"] = np.where(both[["visitors"]] == 0, 0, correlations).T
    fits = both["correlation"].notna() & (both["visitors"] == both["visitors of base"])
    both = both[fits.groupby(both["experiment"]).transform("all").astype(bool)]
    both = top[KEYS].merge(both, on=KEYS)  # in the order of the file

    # Each segment has a ratio of its own, about which its variance is taken. So the overall rows are made apart.
    in_segment = both["segment"].notna()
    counts_overall = ~in_segment | in_segment.groupby(both["experiment"]).transform("all").astype(bool)
    overall = _about_their_ratio(both[counts_overall].assign(segment=None))
    by_day = overall.groupby(["experiment", "variant", "date", "day"], sort=False, dropna=False)
    overall = overall.assign(**by_day[ADDED_UP].transform("sum", min_count=1))[by_day.cumcount() == 0]

    rows = pd.concat([overall, _about_their_ratio(both[in_segment])], ignore_index=True)
    spreads = {name: np.sqrt(rows[name] / rows["visitors"].clip(lower=1)) for name in ("sd", "sd_after_history")}
    return rows.assign(model=RATIO.name, **spreads)[top.columns].astype(top.dtypes)


def _about_their_ratio(both: pd.DataFrame) -> pd.DataFrame:
    """With sums of squares of y − Rx in place of each sd, where R is the variant's ratio in the row's segment."""
    base = both.filter(like=" of base").rename(columns=lambda name: name.removesuffix(" of base"))
    segment = [both["experiment"], both["segment"].fillna("")]
    series, people = [*segment, both["variant"]], both["visitors"]
    y, x = Variable.raw(both), Variable.raw(base)
    ratio = (_total(people * y.mean, series) / _total(people * x.mean, series)).replace([np.inf, -np.inf], 0).fillna(0)

    def squares(y: Variable, x: Variable, correlation: pd.Series) -> pd.Series:
        everyone, gap = _total(people, series), y.mean - ratio * x.mean
        within = (people - 1).clip(lower=0) * (y.sd**2 - 2 * ratio * correlation * y.sd * x.sd + (ratio * x.sd) ** 2)
        between = people * (gap - (_total(people * gap, series) / everyone).fillna(0)) ** 2
        return (within + between).clip(lower=0) * everyone / (everyone - 1).clip(lower=1)

    y_left, x_left = y.adjusted(both, segment), x.adjusted(base, segment)
    has_history = both["sd_after_history"].notna() | base["sd_after_history"].notna()
    return both.assign(**dict.fromkeys(NOT_CARRIED)).assign(
        **dict(zip(RATIO.columns, (people * x.mean, people * y.mean), strict=True)),
        nonzero=base["nonzero"].fillna(base["conversions"]),
        sd=squares(y, x, both["correlation"]),
        sd_after_history=squares(y_left, x_left, both["correlation_left"]).where(has_history),
        history_shift=(people * (y_left.mean - y.mean - ratio * (x_left.mean - x.mean))).where(has_history),
        outdated=both["outdated"].astype(bool) | base["outdated"].astype(bool),
    )


def _total(values: pd.Series, by: list[pd.Series]) -> pd.Series:
    return values.groupby(by).transform("sum")
