"""Realistic lifts: measured lifts, shrunk by what the healthy experiments of the portfolio have shown."""

import numpy as np
import pandas as pd

from ..inference.groups import Array, Groups
from ..inference.shrinkage import Spread
from ..settings import Settings
from .models import variance
from .sums import control_rows

COLUMNS = ["realistic_lift", "realistic_lower", "realistic_upper", "p_no_better"]
ALL_PRIMARY = ""  # the key of the fit across primary metrics, for those too rare to have their own


def realistic_lifts(
    arms: pd.DataFrame, healthy: Array, settings: Settings
) -> tuple[dict[str, Array], dict[str, Spread]]:
    """The columns above for each arm, and the fitted spread of true lifts for each metric that has one."""
    out = {name: np.full(len(arms), np.nan) for name in COLUMNS}
    metrics, live = Groups(arms["m"].to_numpy()), arms["size"].to_numpy() > 0
    logs, noise = _log_values(arms, metrics)
    usable = (
        healthy & live & (arms["lacks"].to_numpy() == 0) & metrics.all(~live | np.isfinite(logs + noise))[metrics.of]
    )
    is_control, primary = arms["is_control"].to_numpy(), arms["primary"].to_numpy()
    control, sign = control_rows(arms, metrics), arms["sign"].to_numpy()

    code, names = pd.factorize(arms["metric"])
    enough = np.bincount(code, usable & is_control) >= settings.min_portfolio
    pools = {names[i]: (usable & (code == i),) * 2 for i in np.flatnonzero(enough)}
    if (usable & primary & is_control).sum() >= settings.min_portfolio and (
        rare := usable & primary & ~enough[code]
    ).any():
        pools[ALL_PRIMARY] = usable & primary, rare

    spreads = {}
    for name, (teachers, pupils) in pools.items():
        spreads[name] = Spread.fit(logs[teachers], noise[teachers], Groups(metrics.of[teachers]))
        at = np.flatnonzero(pupils)
        variant = np.flatnonzero(~is_control[at])
        rows = at[variant]
        gains = spreads[name].shrink(
            (sign * logs)[at], noise[at], Groups(metrics.of[at]), variant, np.searchsorted(at, control[rows])
        )
        ends = sign[rows] * [gains.quantile((1 + side * settings.interval) / 2) for side in (-1, 1)]
        lifts = np.expm1([sign[rows] * gains.mean, np.minimum(*ends), np.maximum(*ends)])
        for column, values in zip(COLUMNS, [*lifts, gains.cdf(0)], strict=True):
            out[column][rows] = values
    return out, spreads


def _log_values(arms: pd.DataFrame, metrics: Groups) -> tuple[Array, Array]:
    """Each arm's log rate, and its noise variance at the pooled rate, so that a lucky arm does not look surer."""
    size, total = arms["size"].to_numpy(), arms["total"].to_numpy()
    conversion, mean, wait = (arms["model"].eq(name).to_numpy() for name in ("conversion", "mean", "wait"))
    with np.errstate(all="ignore"):
        pooled = (metrics.sum(total) / metrics.sum(size))[metrics.of]
        spread = variance(arms)
        spread = np.where(mean, (metrics.sum(np.nan_to_num(spread * size)) / metrics.sum(size))[metrics.of], spread)
        noise = spread / (size * pooled) * np.select([conversion, mean], [1 - pooled, 1 / pooled], 1)
        logs = np.log((total + np.where(mean, 0, 0.5)) / (size + np.where(mean, 0, 0.5 / pooled)))
    return np.where(wait, -logs, logs), np.where(noise > 0, noise, np.nan)
