"""What each variant would be worth in a year, if all of its test's traffic got it in place of control."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..batch import NONE, Batch, Each
from ..domain.design import Arm
from ..domain.settings import Settings
from ..inference.groups import Array
from .measurement import Measurement
from .portfolio.realistic import RealisticLift

YEAR = 365


@dataclass(frozen=True, eq=False)
class YearlyValue(Batch):
    """One row an arm, in money. It needs a worth, days, and data that is healthy and enough."""

    value: Each[float] = np.nan  # from the realistic lift where there is one
    lower: Each[float] = np.nan
    upper: Each[float] = np.nan
    claimed: Each[float] = np.nan  # from the lift as measured


def units(measured: Measurement) -> Array:
    """What each arm's metric is per: visitors for a conversion rate, results for a cost per result."""
    return measured.arms.ask_model(
        lambda model, sums: sums.size if model.direction > 0 else sums.total, measured.totals
    )


def daily_units(measured: Measurement) -> Array:
    """For each arm, its metric's units on an average day of the test, in all variants together."""
    metrics = measured.arms.by_metric
    return metrics.sum(units(measured))[metrics.of] / measured.strata.calendar.days


def valued_arms(arms: Arm, deciding: Array) -> Array:
    """For one arm of each experiment's deciding metric: that variant's arm on the metric that values it, or NONE.

    Only one does, or an order would count both as a purchase and as revenue. It is the deciding metric if that has a
    worth, or else the nearest to the money that has one and is no guardrail.
    """
    metric, experiments = arms.metric, arms.by_experiment
    fit = (
        ~np.isnan(metric.worth) & ~metric.is_guardrail & (arms.variant.id == arms.variant.id[deciding][experiments.of])
    )
    nearest = experiments.argmax(np.where(fit, np.where(metric.is_primary, 0, -metric.stage), np.nan))
    return np.where(fit[nearest], nearest, NONE)


def daily_losses(measured: Measurement) -> Array:
    """For each arm, what its metric loses in a day of the last week's traffic by showing variants that are not best."""
    metrics, calendar = measured.arms.by_metric, measured.strata.calendar
    with np.errstate(all="ignore"):
        lost = calendar.pace * units(measured) / measured.totals.size * measured.comparison.ranking.expected_loss
    return np.where(np.isnan(calendar.days), np.nan, metrics.sum(np.nan_to_num(lost))[metrics.of])


def yearly_values(measured: Measurement, realistic: RealisticLift, healthy: Array, settings: Settings) -> YearlyValue:
    """The change in the metric, times a year's units, times its worth. A fall is a gain where lower is better."""
    arms, effect, estimate = measured.arms, measured.comparison.effect, measured.comparison.estimate
    if np.isnan(arms.metric.worth).all():
        return YearlyValue.blank(len(arms))
    trusted = healthy[arms.metric.experiment_id] & measured.significance.enough_data
    money = np.where(trusted, arms.metric.sign * arms.metric.worth * YEAR * daily_units(measured), np.nan)

    baseline, as_measured = estimate.mean[arms.control], np.array([effect.lift, effect.lift_lower, effect.lift_upper])
    expected = np.where(np.isnan(realistic.lift), as_measured, [realistic.lift, realistic.lower, realistic.upper])
    reach = special.ndtri((1 + settings.interval) / 2) * np.sqrt(estimate.variance + estimate.variance[arms.control])
    differences = effect.difference + np.array([[0], [-1], [1]]) * reach
    value, *ends = money * np.where(effect.as_difference, differences, baseline * expected)
    claimed = money * np.where(effect.as_difference, effect.difference, baseline * effect.lift)
    return YearlyValue(value, np.minimum(*ends), np.maximum(*ends), claimed)
