"""The programme's record: its win rate, its true lifts, what waiting costs and what has changed."""

import numpy as np
import pandas as pd

from ...domain.experiment import Status
from ...domain.metric import Goal, Role
from ...domain.verdict import Verdict
from ...models import MODELS
from ..results import Results
from .realistic import ALL_PRIMARY

CALLS = [Verdict.SHIP, Verdict.KEEP_CONTROL, Verdict.NO_DIFFERENCE]
UNUSABLE = [Verdict.CHECK_DATA, Verdict.TOO_EARLY]
PROPORTIONS = [name for name, model in MODELS.items() if model.is_proportion]


def programme(results: Results, by: str | None = None) -> pd.DataFrame:
    """Win rate and the winners' impact.

    Args:
        results: What `analyze` returned.
        by: "owner", or "month" of an experiment's last data. By default there is one row for all.

    Returns:
        `win_rate` is `winners` out of `usable`, the healthy experiments past too early, of which `open` still run.
        Winners are called sooner than the rest, so counting only decided experiments would flatter. `claimed` and
        `realistic` are the geometric means of the winners' gains in each metric's good direction, and `false_winners`
        is how many are likely to be no better than control. Those three count only winners with a realistic lift.
    """
    table = results.experiments
    won = table["verdict"].eq(Verdict.SHIP)
    judged = won & table["realistic_lift"].notna()
    sign = np.where(table["goal"] == Goal.LOWER, -1, 1)
    parts = pd.DataFrame(
        {
            "usable": ~table["verdict"].isin(UNUSABLE),
            "open": table["verdict"].isin([Verdict.KEEP_RUNNING, Verdict.NEEDS_ANSWER]),
            "winners": won,
            "claimed": np.log1p(table["lift"].where(judged & ~table["few_in_control"]) * sign),
            "realistic": np.log1p(table["realistic_lift"].where(judged & ~table["few_in_control"]) * sign),
            "false_winners": table["p_no_better"].where(judged),
        }
    )
    keys = {None: pd.Series("All", table.index), "owner": table["owner"], "month": table["last_date"].dt.to_period("M")}
    groups = parts.groupby(keys[by].rename(by))
    totals = groups[["usable", "open", "winners", "false_winners"]].sum(min_count=1)
    totals = totals.join(np.expm1(groups[["claimed", "realistic"]].mean())).assign(experiments=groups.size())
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
    measured = variants.loc[pool & ~variants["verdict"].isin(UNUSABLE), "lift"].dropna().abs()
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


def waiting_costs(results: Results) -> pd.DataFrame:
    """Running conversion experiments, by the conversions lost to showing variants that are not the best.

    Args:
        results: What `analyze` returned.

    Returns:
        `daily_cost` is for each day at the last week's traffic, and needs dates. `cost_per_1000` visitors does not.
    """
    table, arms = results.experiments, results.variants[results.variants["role"] == Role.PRIMARY]
    lost = (arms["sample_size"] * arms["expected_loss"]).groupby(arms["experiment"]).sum()
    table = table.assign(cost_per_1000=1000 * table["experiment"].map(lost) / table["sample_size"])
    running = table["model"].isin(PROPORTIONS) & table["status"].ne(Status.ENDED) & ~table["verdict"].isin(UNUSABLE)
    running &= table["guardrail"] == ""  # a vetoed gain is not there to be had
    columns = ["experiment", "metric", "verdict", "daily_cost", "cost_per_1000"]
    return table.loc[running, columns].sort_values(["daily_cost", "cost_per_1000"], ascending=False)


def changes(before: Results, now: Results) -> pd.DataFrame:
    """The experiments with a new winner, a withdrawn call or newly broken data. The column `change` says which.

    Args:
        before: The results of earlier data.
        now: Those of the latest. An experiment that only these have is no change.
    """
    columns = ["experiment", "verdict", "winner"]
    both = now.experiments[columns].merge(before.experiments[columns], "left", "experiment", suffixes=("", "_before"))
    verdict, was = both["verdict"], both["verdict_before"]
    kinds = {
        "newly_broken": verdict.eq(Verdict.CHECK_DATA) & was.ne(Verdict.CHECK_DATA),
        "new_winner": verdict.eq(Verdict.SHIP) & both["winner"].ne(both["winner_before"]),
        "withdrawn": was.isin(CALLS) & verdict.ne(was),
    }
    both["change"] = np.select(list(kinds.values()), list(kinds), "")
    return both[(both["change"] != "") & was.notna()]


def baselines(results: Results) -> pd.DataFrame:
    """By experiment, the `base_rate` and `daily_visitors` with which to plan a test like it."""
    rows = results.variants
    rows = rows[rows["role"].eq(Role.PRIMARY) & rows["model"].isin(PROPORTIONS)]
    pace = results.measured.strata.calendar.pace[rows.index] if len(rows) else []
    rows = rows.assign(base_rate=rows["observed"], daily_visitors=pace)
    rows["daily_visitors"] = rows.groupby("experiment")["daily_visitors"].transform("sum")
    controls = rows[rows["is_control"].astype(bool) & rows["base_rate"].between(0, 1, inclusive="neither")]
    return controls.set_index("experiment")[["base_rate", "daily_visitors"]]
