"""Past experiments as starting points for a plan."""

import numpy as np
import pandas as pd

from ...domain.verdict import Verdict
from ..results import Results

COLUMNS = ["experiment", "metric", "model", "goal", "decides", "base_rate", "sd", "variance_left", "daily_visitors"]


def baselines(results: Results) -> pd.DataFrame:
    """For each experiment and metric, the newest first: its control's figures under the names that `Plan` takes.

    `daily_visitors` is the last week's, and is missing without days. `sd` is missing where the model's own holds.
    """
    variants = results.variants
    rows = variants[variants["is_control"].astype(bool) & variants["verdict"].ne(Verdict.CHECK_DATA)]
    if rows.empty:
        return pd.DataFrame(columns=COLUMNS)
    measured, row = results.measured, rows.index.to_numpy()
    arms, totals, variance_left = measured.arms, measured.counted, measured.dispersion.variance_left
    dispersion = measured.dispersion.value / variance_left
    with np.errstate(invalid="ignore"):
        sd = np.sqrt(dispersion * arms.ask_model(lambda model, rate: model.variance_function(rate), totals.rate))
    shown_wider = (totals.squares > 0) | measured.strata.noise.is_proven | measured.dispersion.from_allowance
    is_own = arms.ask_model(lambda model: model.counts_events) & ~shown_wider
    possible = arms.ask_model(lambda model, value: model.allows(value), measured.comparison.observed)
    rows = rows.assign(
        decides=arms.metric.is_primary[row],
        base_rate=rows["observed"],
        sd=np.where(is_own, np.nan, sd)[row],
        variance_left=np.minimum(variance_left[row], 1),
        daily_visitors=arms.by_metric.sum(measured.strata.calendar.pace)[arms.metric.id[row]],
        last_time=np.where(arms.metric.dated, measured.strata.calendar.last_time, np.nan)[row],
    )
    rows = rows[possible[row] & (rows["base_rate"] > 0) & (sd[row] > 0) & arms.metric.is_outcome[row]]
    return rows.sort_values("last_time", ascending=False, kind="stable")[COLUMNS]
