"""What the days say that the totals cannot: extra spread, a drifting lift, and a changed traffic split.

Each variant is set against control day by day, so whatever a day does to both cancels out. The steady lift that
the days are measured against is the Mantel–Haenszel ratio.
"""

import numpy as np
import pandas as pd
from scipy import special

from ..inference.groups import Array, Groups
from ..settings import Settings
from .models import own_variance
from .split import steady_visitors
from .sums import spread_over, squares_about_mean

WEEK = 7  # the fewest days from which a spread is taken
UNDATED = {
    "days": np.nan,
    "last_time": np.nan,
    "pace": np.nan,  # size gained each day, lately
    "widening": 1.0,  # what the variance is multiplied by
    "doubt": 1.0,  # the same for a spread that is only suspected, which delays a call but changes no number
    "daily_variance": np.nan,
    "daily_freedom": np.nan,
    "by_day_lift": np.nan,
    "by_day_score": np.nan,
    "by_day_gap": np.nan,  # pooled minus day-by-day, in standard errors
    "drift": False,
    "early_lift": np.nan,
    "late_lift": np.nan,
    "split_changed": False,
}


def with_days(arms: pd.DataFrame, rows: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    arms = arms.assign(steady_visitors=arms["visitors"], **UNDATED)
    dated = rows["overall"] & rows["time"].notna()
    if not dated.any():
        return arms
    grid = spread_over(arms, rows[dated], rows.loc[dated, "time"].to_numpy())
    series = Groups(grid["arm"].to_numpy())
    at = grid["arm"].to_numpy()[series.first]
    own = arms.iloc[at]
    with np.errstate(all="ignore"):  # a day without traffic or events carries no weight
        found = _calendar(own, grid, series) | _comparison(own, grid, series, settings)
        found["steady_visitors"], found["split_changed"] = steady_visitors(grid, series, settings)
    for name, values in found.items():
        column = arms[name].to_numpy(copy=True)
        column[at] = values
        arms[name] = column
    return arms


def _calendar(arms: pd.DataFrame, grid: pd.DataFrame, series: Groups) -> dict[str, Array]:
    time, size = grid["key"].to_numpy(), grid["size"].to_numpy()
    last, cumulative = time[series.last], arms["cumulative"].to_numpy()
    days = np.floor(last - time[series.first]) + 1
    days = np.where(cumulative & ~arms["dated"], np.maximum(days, np.floor(last)), days)
    days = np.where(cumulative & arms["dated"] & (series.sizes == 1), np.nan, days)  # one snapshot hides its age
    recent = time > last[series.of] - WEEK
    since = series.max(np.where(recent, np.nan, time))
    return {"days": days, "last_time": last, "pace": series.sum(size * recent) / np.fmin(last - since, days)}


def _comparison(arms: pd.DataFrame, grid: pd.DataFrame, series: Groups, settings: Settings) -> dict[str, Array]:
    of, cell = series.of, grid["cell"].to_numpy()
    is_control, metrics = arms["is_control"].to_numpy(), Groups(arms["m"].to_numpy())
    conversion, mean, wait = (arms["model"].eq(name).to_numpy() for name in ("conversion", "mean", "wait"))
    control = np.empty(cell.max() + 1, int)
    control[cell[is_control[of]]] = np.flatnonzero(is_control[of])
    control = control[cell]

    n, y = grid["size"].to_numpy(), grid["total"].to_numpy()
    usable = ~is_control[of] & (n > 0) & (n[control] > 0)
    weight = np.where(usable, n * n[control] / (n + n[control]), 0)
    ours, theirs = (np.where(usable, weight * rate, 0) for rate in (y / n, (y / n)[control]))
    weights, our_total, their_total = series.sum(weight), series.sum(ours), series.sum(theirs)
    positive = (our_total > 0) & (their_total > 0)  # otherwise a steady difference stands in for a steady ratio
    ratio = np.where(positive, our_total / their_total, 1)[of]
    residual = ours - ratio * theirs - weight * np.where(positive, 0, (our_total - their_total) / weights)[of]

    # The variance of one visitor, or unit of exposure, on each side. It is 1 for a mean that came without an sd.
    own = own_variance(arms)
    unknown = np.isnan(own)
    people = np.fmax(np.where(unknown, 1, own)[of], squares_about_mean(grid, arms["origin"].to_numpy()[of]) / n)
    base = (y + y[control]) / (ratio * n + n[control])
    unit_v, unit_c = (
        np.where(mean[of], people[side], own[of][side] * rate * np.where(conversion[of], np.maximum(1 - rate, 0.01), 1))
        for side, rate in ((slice(None), ratio * base), (control, base))
    )
    from_v, from_c = (
        np.where(usable & (unit > 0), weight**2 * unit / size, 0) for unit, size in ((unit_v, n), (unit_c, n[control]))
    )
    noise = from_v + ratio**2 * from_c
    standard = np.where(noise > 0, residual / np.sqrt(noise), 0)
    chi_square, freedom = series.sum(standard**2), np.maximum(series.sum(noise > 0) - 1, 0)

    # Drift: the cut between early and late days that explains most, against the scatter that is left.
    pairs = metrics.sum(freedom > 0)[metrics.of]
    before = series.cumsum(noise) / series.sum(noise)[of]
    explained = series.cumsum(np.nan_to_num(residual)) ** 2 / (series.sum(noise)[of] * before * (1 - before))
    cut = series.argmax(np.where((before > 0.05) & (before < 0.95), explained, 0))
    steps = np.where(of == np.roll(of, 1), standard - np.roll(standard, 1), 0)
    scatter = np.minimum((chi_square - explained[cut]) / (freedom - 1), series.sum(steps**2) / (2 * freedom))
    scatter = np.maximum(scatter, np.where(unknown, 0, 1))
    tries = np.minimum(freedom, 8) * pairs
    shifted = (freedom >= 3) & (special.fdtrc(1, freedom - 1, explained[cut] / scatter) * tries < settings.drift_p)
    early_ours, early_theirs = series.cumsum(ours)[cut], series.cumsum(theirs)[cut]
    direction = np.where(wait, -1, 1)  # more events in the same time is a shorter wait
    early = (early_ours / early_theirs) ** direction - 1
    late = ((our_total - early_ours) / (their_total - early_theirs)) ** direction - 1

    # Spread: the pairs share their control, so they count for fewer degrees of freedom than they have.
    all_freedom = metrics.sum(freedom)[metrics.of]
    excess = metrics.sum(np.where(shifted, scatter * freedom, chi_square))[metrics.of] / all_freedom
    overlap = metrics.sum(np.nan_to_num(series.sum(ratio**2 * from_c) / series.sum(noise)) ** 2)[metrics.of] / pairs
    all_freedom = all_freedom / (1 + (pairs - 1) * overlap)
    week = (metrics.max(freedom) >= WEEK - 1)[metrics.of]
    p = np.where(
        week & ~unknown & ~_maturing(arms, grid, series, metrics), special.chdtrc(all_freedom, excess * all_freedom), 1
    )
    widened = p < settings.spread_p
    suspected = ~conversion & ~mean & ~(arms["scatter"].to_numpy() > 0) & (p < settings.spread_doubt_p)
    unsure = (special.stdtrit(all_freedom, settings.bar) / special.ndtri(settings.bar)) ** 2

    scale = np.where(unknown | widened, excess, 1)
    by_day = (our_total - their_total) / weights
    error = np.sqrt(series.sum(from_v + from_c) * scale) / weights
    pooled = series.sum(y) / series.sum(n) - series.sum(y[control]) / series.sum(n[control])
    return {
        "widening": np.where(widened, excess, 1),
        "doubt": np.select([widened, suspected], [unsure, excess * unsure], 1),
        "daily_variance": np.where(unknown & week, excess, np.nan),
        "daily_freedom": all_freedom,
        "by_day_lift": np.where(positive, (our_total / their_total) ** direction - 1, np.nan),
        "by_day_score": arms["sign"].to_numpy() * direction * by_day / error,
        "by_day_gap": np.abs(pooled - by_day) / error,
        "drift": shifted & positive & (np.abs(late - early) > np.maximum(np.abs(early), np.abs(late)) / 2),
        "early_lift": early,
        "late_lift": late,
    }


def _maturing(arms: pd.DataFrame, grid: pd.DataFrame, series: Groups, metrics: Groups) -> Array:
    """Running totals in which earlier visitors go on converting, so that their daily steps are no daily counts."""
    size, total = series.cumsum(grid["size"].to_numpy()), series.cumsum(grid["total"].to_numpy())
    early = series.argmax((size >= size[series.last][series.of] / 4).astype(float))
    then, now = (metrics.sum(total[at]) / metrics.sum(size[at]) for at in (early, series.last))
    shrinking = metrics.any(series.any(grid["size"].to_numpy() < 0))
    per_visitor = arms["model"].isin(["conversion", "mean"]).to_numpy()
    return arms["cumulative"].to_numpy() & per_visitor & ((now > 1.05 * then) | shrinking)[metrics.of]
