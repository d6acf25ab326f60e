"""Realistic lifts: measured lifts, shrunk by what the healthy experiments of the portfolio have shown."""

import numpy as np
import pandas as pd

from ...domain.settings import Settings
from ...inference.groups import Array, Groups
from ...inference.shrinkage import Spread
from ..models import is_model, variance
from ..sums import control_rows

COLUMNS = ["realistic_lift", "realistic_lower", "realistic_upper", "p_no_better"]
ALL_PRIMARY = ""  # the key of the fit across primary metrics, for those too rare to have their own


def realistic_lifts(
    arms: pd.DataFrame, healthy: Array, settings: Settings
) -> tuple[dict[str, Array], dict[str, Spread]]:
    """The columns above for each arm, and the fitted spread of true lifts for each metric that has one."""
    out = {name: np.full(len(arms), np.nan) for name in COLUMNS}
    metrics, live = Groups(arms["m"].to_numpy()), arms["size"].to_numpy() > 0
    levels, noise = _levels(arms, metrics)
    usable = (
        healthy
        & live
        & (arms["lacks"].to_numpy() == 0)
        & metrics.all(~live | (np.isfinite(levels) & np.isfinite(noise)))[metrics.of]
    )
    is_control, primary = arms["is_control"].to_numpy(), arms["primary"].to_numpy()
    control, sign = control_rows(arms, metrics), arms["sign"].to_numpy()
    wait = is_model(arms, "wait")

    code, names = pd.factorize(arms["metric"])
    enough = np.bincount(code, usable & is_control) >= settings.min_portfolio
    pools = {names[i]: (usable & (code == i),) * 2 for i in np.flatnonzero(enough)}
    if (usable & primary & is_control).sum() >= settings.min_portfolio and (
        rare := usable & primary & ~enough[code]
    ).any():
        pools[ALL_PRIMARY] = usable & primary, rare

    spreads = {}
    for name, (teachers, pupils) in pools.items():
        spreads[name] = Spread.fit(levels[teachers], noise[teachers], Groups(metrics.of[teachers]))
        at = np.flatnonzero(pupils)
        variant = np.flatnonzero(~is_control[at])
        rows = at[variant]
        logs = spreads[name].shrink(
            levels[at], noise[at], Groups(metrics.of[at]), variant, np.searchsorted(at, control[rows])
        )
        logs = logs.times(np.where(wait[rows], -1, 1))  # levels are of events, and more of them is a shorter wait
        ends = [logs.quantile((1 + side * settings.interval) / 2) for side in (-1, 1)]
        for column, values in zip(COLUMNS, [*np.expm1([logs.mean, *ends]), logs.times(sign[rows]).cdf(0)], strict=True):
            out[column][rows] = values
    return out, spreads


def _levels(arms: pd.DataFrame, metrics: Groups) -> tuple[Array, Array]:
    """Each arm's level, as `shrinkage` defines it, and its noise variance."""
    size, total = arms["size"].to_numpy(), arms["total"].to_numpy()
    conversion, mean = (is_model(arms, name) for name in ("conversion", "mean"))
    with np.errstate(all="ignore"):
        pooled = (metrics.sum(total) / metrics.sum(size))[metrics.of]
        spread = variance(arms)
        spread = np.where(mean, (metrics.sum(np.nan_to_num(spread * size)) / metrics.sum(size))[metrics.of], spread)
        noise = spread / (size * pooled) * np.select([conversion, mean], [1 - pooled, 1 / pooled], 1)
        levels = 2 * np.sqrt((total + np.where(mean, 0, 0.375)) / (size * pooled + np.where(mean, 0, 0.375)))
    return np.where((levels > 0) & (pooled > 0), levels, np.nan), np.where(noise > 0, noise, np.nan)
