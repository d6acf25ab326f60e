"""The traffic split: whether it follows the plan, and which plan it looks like when it does not."""

import numpy as np
import pandas as pd
from scipy import special

from ..domain.settings import Settings
from ..inference.groups import Array, Groups

USUAL_SHARES = (
    np.array([1, 2, 5, 10, 15, 20, 25, 30, 100 / 3, 40, 50, 60, 200 / 3, 70, 75, 80, 85, 90, 95, 98, 99]) / 100
)


def split_p(visitors: Array, shares: Array, groups: Groups) -> Array:
    """The p-value of Pearson's test of each group's visitors against its planned shares."""
    expected = shares * groups.sum(visitors)[groups.of]
    with np.errstate(all="ignore"):
        terms = np.where(visitors == expected, 0, (visitors - expected) ** 2 / expected)
    return special.chdtrc(np.maximum(groups.sum(shares > 0) - 1, 1), groups.sum(terms))


def traffic(arms: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """One row for each variant of each experiment, from the metric that counts the most visitors."""
    metrics, experiments = Groups(arms["m"].to_numpy()), Groups(arms["e"].to_numpy())
    fullest = experiments.argmax(metrics.sum(arms["visitors"].to_numpy())[metrics.of])
    names = ["e", "variant", "size", "steady_visitors", "allocation", "any_split", "split_changed"]
    split = arms.loc[metrics.of == metrics.of[fullest][experiments.of], names]
    groups = Groups(split["e"].to_numpy())
    visitors, plan = split["steady_visitors"].to_numpy(), split["allocation"].fillna(1).to_numpy()
    with np.errstate(invalid="ignore"):
        planned, share = plan / groups.sum(plan)[groups.of], visitors / groups.sum(visitors)[groups.of]
    p = split_p(visitors, planned, groups)
    has_traffic = split["size"].to_numpy() > 0
    starved = ~has_traffic & (planned > 0) & groups.any(has_traffic)[groups.of]
    off_plan = ((p < settings.split_p) | groups.any(starved))[groups.of]

    suggested, usual = np.full(len(split), np.nan), np.zeros(len(split), bool)
    if (open_ := off_plan & ~groups.any(starved | ~(visitors > 0))[groups.of]).any():
        suggested[open_], usual[open_] = _nearest_plan(visitors[open_], Groups(groups.of[open_]), settings)
    return split.assign(
        share=share,
        planned=planned,
        p=p[groups.of],
        starved=starved,
        off_plan=off_plan,
        suggested=suggested,
        usual=usual,
    )


def _nearest_plan(visitors: Array, groups: Groups, settings: Settings) -> tuple[Array, Array]:
    """The usual plan that fits best, and whether it fits at all. Where none does, the observed shares."""
    share, rest = visitors / groups.sum(visitors)[groups.of], groups.sizes[groups.of] - 1
    odd = np.zeros(len(share), bool)
    odd[groups.argmax(np.abs(share - 1 / (rest + 1)))] = True
    plans = np.where(odd, USUAL_SHARES[:, None], (1 - USUAL_SHARES[:, None]) / rest)
    # Among several variants, people hold one back or favour one, or else they think in tenths.
    plans = np.where((rest == 1) | (np.abs(USUAL_SHARES[:, None] - 0.3) > 0.19), plans, plans[0])
    tenths = np.maximum(np.round(share * 10), 1)
    plans = np.vstack([plans, np.where(groups.sum(tenths)[groups.of] == 10, tenths / 10, plans[0])])
    nearest = plans[groups.sum((share - plans) ** 2 / plans).argmin(axis=0)[groups.of], np.arange(len(share))]
    fits = (split_p(visitors, nearest, groups) >= settings.split_p)[groups.of]
    return np.where(fits, nearest, share), fits


def steady_visitors(grid: pd.DataFrame, series: Groups, settings: Settings) -> tuple[Array, Array]:
    """For each arm of a daily grid: its visitors since the split last changed, and whether it ever did."""
    visitors, cell, of = grid["visitors"].to_numpy(), grid["cell"].to_numpy(), series.of
    today = np.maximum(visitors, 0)
    whole = series.sum(today)[of]
    later = whole - series.cumsum(today)
    today_all, later_all, whole_all = (np.bincount(cell, values)[cell] for values in (today, later, whole))
    freedom = np.bincount(cell, whole > 0)[cell] - 1

    expected = today_all * whole / whole_all
    scatter = series.sum(np.bincount(cell, np.nan_to_num((today - expected) ** 2 / expected))[cell])
    all_freedom = freedom[series.first] * (series.sum(today_all > 0) - 1)
    changed = (all_freedom > 0) & (special.chdtrc(all_freedom, scatter) < settings.split_p)

    terms = (today / today_all - later / later_all) ** 2 / (today + later) * today_all * later_all
    unlike_later = changed[of] & (np.bincount(cell, np.nan_to_num(terms))[cell] > _critical(freedom, settings.split_p))
    turn = series.max(np.where(unlike_later, np.arange(len(of)), -1))
    return np.where(turn >= 0, later[turn], series.sum(visitors)), changed


def _critical(freedom: Array, p: float) -> Array:
    return special.chdtri(np.arange(1, freedom.max() + 3), p)[np.maximum(freedom - 1, 0).astype(int)]
