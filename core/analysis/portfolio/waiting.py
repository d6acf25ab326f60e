"""What running experiments lose by showing variants that are not the best."""

from enum import StrEnum, auto

import numpy as np
import pandas as pd

from ...batch import NONE, choose
from ...domain.experiment import Status
from ...domain.verdict import Verdict
from ..money import daily_losses, units, valued_arms
from ..results import Results

COLUMNS = ["experiment", "metric", "model", "verdict", "daily_cost", "cost_per_1000", "daily_money"]


class Uncosted(StrEnum):
    """Why an experiment has no cost of waiting."""

    DECIDED = auto()
    ENDED = auto()
    BROKEN = auto()
    TOO_LITTLE = auto()
    GUARDRAIL = auto()  # a gain that a guardrail vetoes is not there to be had


def uncosted(results: Results) -> pd.Series:
    """For each experiment: why it has no cost of waiting, or None."""
    table = results.experiments
    causes = [
        (table["decision"].notna(), Uncosted.DECIDED),
        (table["status"].eq(Status.ENDED) | table["plan_ended"].astype(bool), Uncosted.ENDED),
        (table["verdict"].eq(Verdict.CHECK_DATA), Uncosted.BROKEN),
        (table["too_little"].astype(bool), Uncosted.TOO_LITTLE),
        (table["guardrail"].ne(""), Uncosted.GUARDRAIL),
    ]
    return pd.Series(choose(causes, None), table.index, object)


def waiting_costs(results: Results) -> pd.DataFrame:
    """Running, undecided experiments with healthy data, the dearest first.

    Args:
        results: What `analyze` returned.

    Returns:
        Losses on the `metric` that gives each its value, or else on the one that decides. `daily_cost` is in its own
        units at the last week's traffic, and needs days. `daily_money` is that times its worth. `cost_per_1000` is
        for that many visitors, or whatever else the metric is per.
    """
    table = results.experiments[uncosted(results).isna()]
    if table.empty:
        return pd.DataFrame(columns=COLUMNS)
    measured = results.measured
    arms, metrics, size = measured.arms, measured.arms.by_metric, units(measured)
    deciding = arms.by_experiment.argmax(arms.metric.is_primary.astype(float))
    valued = valued_arms(arms, deciding)
    has_odds = (valued != NONE) & measured.significance.enough_data[valued]
    rows = np.where(has_odds, valued, deciding)[table.index]
    lost = metrics.sum(np.nan_to_num(size * measured.comparison.ranking.expected_loss))
    daily_cost = daily_losses(measured)[rows]
    costs = table.assign(
        **{name: results.variants.loc[rows, name].array for name in ("metric", "model")},
        daily_cost=daily_cost,
        cost_per_1000=1000 * lost[metrics.of[rows]] / metrics.sum(size)[metrics.of[rows]],
        daily_money=daily_cost * arms.metric.worth[rows],
    )
    return costs[COLUMNS].sort_values(["daily_money", "daily_cost", "cost_per_1000"], ascending=False)
