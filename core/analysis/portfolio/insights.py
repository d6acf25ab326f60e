"""The programme's record: its win rate and its true lifts."""

import numpy as np
import pandas as pd

from ...domain.metric import Goal, Role
from ...domain.verdict import Verdict
from ..results import Results
from .realistic import ALL_PRIMARY


def programme(results: Results, by: str | None = None, metric: str | None = None) -> pd.DataFrame:
    """Win rate and the winners' impact.

    Args:
        results: What `analyze` returned.
        by: "metric", "owner", or "month" of an experiment's last data. Those that have none form a group of their own.
            By default there is one row for all.
        metric: Only the experiments that this metric decides. Gains on different metrics are not alike.

    Returns:
        `experiments` are `broken`, have `too_little` data, or are `usable`. `win_rate` is `winners` out of the usable
        ones, of which `open` still run: winners are called sooner, so counting only decided experiments would flatter.
        `claimed` and `realistic` are plain averages of the winners' gains, in each metric's good direction. They are
        over the winners that are `averaged`, which leaves out those recorded as `stopped`, those that had only to be
        `not_worse`, and those `in_points` for want of a percentage. `realistic` is over the `shrunk` among them, as
        is `false_winners`, the number that are likely to be no better than control.
    """
    table = results.experiments if metric is None else results.experiments[results.experiments["metric"] == metric]
    won, broken = table["verdict"].eq(Verdict.SHIP), table["verdict"].eq(Verdict.CHECK_DATA)
    too_little = table["too_little"].astype(bool) & ~broken & ~won
    stopped = won & table["decision"].eq("stopped")
    not_worse = won & ~stopped & table["margin"].notna()
    in_points = won & ~(stopped | not_worse) & (table["few_in_control"] | table["lift"].isna())
    averaged = won & ~(stopped | not_worse | in_points)
    shrunk = averaged & table["realistic_lift"].notna()
    counted = pd.DataFrame(
        {
            "broken": broken,
            "too_little": too_little,
            "usable": ~(broken | too_little),
            "open": table["verdict"].isin([Verdict.KEEP_RUNNING, Verdict.NEEDS_ANSWER]) & ~too_little,
            "winners": won,
            "stopped": stopped,
            "not_worse": not_worse,
            "in_points": in_points,
            "averaged": averaged,
            "shrunk": shrunk,
            "false_winners": table["p_no_better"].where(shrunk),
        }
    )
    sign = np.where(table["goal"] == Goal.LOWER, -1, 1)
    gains = (
        table[["lift", "realistic_lift"]].mul(sign, axis=0).where(averaged).set_axis(["claimed", "realistic"], axis=1)
    )
    months = pd.to_datetime(table["last_date"]).dt.to_period("M")
    key = {None: pd.Series("All", table.index), "metric": table["metric"], "owner": table["owner"], "month": months}[by]
    groups = counted.join(gains).groupby(key.rename(by), dropna=False)
    totals = groups[list(counted)].sum(min_count=1).assign(experiments=groups.size(), **groups[list(gains)].mean())
    return totals.assign(win_rate=totals["winners"] / totals["usable"].replace(0, np.nan))


def true_lifts(results: Results) -> pd.DataFrame:
    """The share of variants by the size of their lift, up or down, as `measured` and as the fit says is `true`.

    Args:
        results: What `analyze` returned.

    Returns:
        Three bands of lifts, each from `lower` to `upper`. No rows where the portfolio is too small for a fit.
    """
    metric, variants = fitted_metric(results), results.variants
    pool = variants["role"].eq(Role.PRIMARY) if metric == ALL_PRIMARY else variants["metric"].eq(metric)
    measured = (
        variants.loc[pool & variants["verdict"].ne(Verdict.CHECK_DATA) & ~variants["too_little"], "lift"].dropna().abs()
    )
    if metric not in results.spreads or measured.empty:
        return pd.DataFrame(columns=["lower", "upper", "measured", "true"], dtype=float)

    small = max(results.settings.min_lift, 0.001)
    large = round(measured.quantile(0.7) / 0.05) * 0.05
    edges = np.array([small, min(max(large, 2.5 * small), (1 + small) / 2)])
    true = results.spreads[metric].lifts
    within = true.cdf(np.log1p(edges)) - true.cdf(np.log1p(-edges))
    return pd.DataFrame(
        {
            "lower": [0, *edges],
            "upper": [*edges, np.inf],
            "measured": np.histogram(measured, [0, *edges, np.inf])[0] / len(measured),
            "true": np.diff([0, *within, 1]),
        }
    )


def fitted_metric(results: Results) -> str:
    """The fit that speaks for the portfolio: that of all primary metrics, else of the commonest one."""
    preferred = [ALL_PRIMARY, *results.experiments["metric"].value_counts().index, *results.spreads]
    return next((name for name in preferred if name in results.spreads), ALL_PRIMARY)
