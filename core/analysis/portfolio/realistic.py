"""Realistic lifts: measured lifts, shrunk by what the healthy experiments have shown (empirical Bayes)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...batch import Batch, Each
from ...domain.design import Arm
from ...domain.settings import Settings
from ...inference.groups import Array, Groups
from ...inference.shrinkage import Mixture, Spread
from ..measurement import Measurement

ALL_PRIMARY = ""  # the key of the fit across primary metrics, for those too rare to have their own


@dataclass(frozen=True, eq=False)
class RealisticLift(Batch):
    lift: Each[float] = np.nan
    lower: Each[float] = np.nan
    upper: Each[float] = np.nan
    p_no_better: Each[float] = np.nan


class Pool(NamedTuple):
    """The arms to which one distribution of true lifts is fitted, and those that it shrinks."""

    fit_rows: Array
    shrunk_rows: Array


def shrink_lifts(measured: Measurement, healthy: Array, settings: Settings) -> tuple[RealisticLift, dict[str, Spread]]:
    """Each arm's realistic lift, and the fitted distribution of true lifts for each metric that has one."""
    arms, metrics = measured.arms, measured.arms.by_metric
    levels, noise = _levels(measured)
    live = measured.totals.size > 0
    complete = metrics.all(~live | ((levels > 0) & (noise > 0) & np.isfinite(levels + noise)))[metrics.of]
    usable = healthy[arms.metric.experiment_id] & live & measured.significance.enough_data & complete
    direction = arms.ask_model(lambda model: model.direction)

    found, distributions = RealisticLift.blank(len(arms)), {}
    for name, (fit_rows, rows) in _pools(arms, usable, settings).items():
        fit = distributions[name] = Spread.fit(levels[fit_rows], noise[fit_rows], Groups(metrics.of[fit_rows]))
        variant = np.flatnonzero(~arms.variant.is_control[rows])
        control, shrunk = np.searchsorted(rows, arms.control[rows[variant]]), rows[variant]
        log_lifts = fit.shrink(levels[rows], noise[rows], Groups(metrics.of[rows]), variant, control)
        found[shrunk] = _summary(log_lifts.times(direction[shrunk]), arms.metric.sign[shrunk], settings)
    return found, distributions


def _levels(measured: Measurement) -> tuple[Array, Array]:
    levels, noise = np.empty((2, len(measured.arms)))
    for model, rows in measured.arms.by_model:
        metrics = Groups(measured.arms.metric.id[rows])
        with np.errstate(all="ignore"):
            levels[rows], noise[rows] = model.levels(measured.totals[rows], measured.dispersion.value[rows], metrics)
    return levels, noise


def _pools(arms: Arm, usable: Array, settings: Settings) -> dict[str, Pool]:
    """A metric that enough experiments have is a pool of its own. Rarer primary metrics learn from all primary ones."""
    codes, names = pd.factorize(arms.metric.name[arms.by_metric.first])
    code, one_each, primary = codes[arms.by_metric.of], usable & arms.variant.is_control, arms.metric.is_primary
    common = np.bincount(code, one_each) >= settings.min_portfolio

    pools = {}
    for own in np.flatnonzero(common):
        rows = np.flatnonzero(usable & (code == own))
        pools[names[own]] = Pool(rows, rows)
    rare = usable & primary & ~common[code]
    if rare.any() and (one_each & primary).sum() >= settings.min_portfolio:
        pools[ALL_PRIMARY] = Pool(np.flatnonzero(usable & primary), np.flatnonzero(rare))
    return pools


def _summary(log_lifts: Mixture, sign: Array, settings: Settings) -> RealisticLift:
    return RealisticLift(
        lift=np.expm1(log_lifts.mean.astype(float)),
        lower=np.expm1(log_lifts.quantile((1 - settings.interval) / 2)),
        upper=np.expm1(log_lifts.quantile((1 + settings.interval) / 2)),
        p_no_better=log_lifts.times(sign).cdf(0),
    )
