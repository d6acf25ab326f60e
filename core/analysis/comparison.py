"""Each arm's posterior, and what follows from it: an estimate, P(best), expected loss, and the lift over control."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..batch import Batch, Each
from ..domain.design import Arm
from ..domain.settings import Settings
from ..inference.best import beats, best
from ..inference.groups import Array, Groups
from ..inference.posterior import Posterior
from ..inference.ratio import ratio_quantiles
from ..models import Sums
from .dispersion import Dispersion

FEW_CONVERSIONS = 5  # below this in control, a percentage lift says more about the prior than about the data


@dataclass(frozen=True, eq=False)
class Estimate(Batch):
    mean: Each[float] = np.nan
    lower: Each[float] = np.nan
    upper: Each[float] = np.nan
    variance: Each[float] = np.nan


@dataclass(frozen=True, eq=False)
class Ranking(Batch):
    p_best: Each[float] = np.nan
    expected_loss: Each[float] = np.nan


@dataclass(frozen=True, eq=False)
class Effect(Batch):
    """A variant against control. Chances, scores and gains are in the good direction, and lifts are not."""

    p_beat_control: Each[float] = np.nan
    lift: Each[float] = np.nan
    lift_lower: Each[float] = np.nan
    lift_upper: Each[float] = np.nan
    difference: Each[float] = np.nan
    score: Each[float] = np.nan  # standard errors ahead
    gain_low: Each[float] = np.nan  # the gain's quantiles at the give-up chance
    gain_high: Each[float] = np.nan
    few_in_control: Each[bool] = False

    @property
    def as_difference(self) -> Each[bool]:
        """Whether it is told as a plain difference, because a percentage would mean little or nothing."""
        return self.few_in_control | np.isnan(self.lift)


@dataclass(frozen=True, eq=False)
class Comparison(Batch):
    """One row an arm. What cannot be computed is NaN."""

    estimate: Estimate
    ranking: Ranking
    effect: Effect
    observed: Each[float] = np.nan

    def columns(self) -> dict[str, Array]:
        """Under their names in the result tables."""
        return {
            "observed": self.observed,
            "estimate": self.estimate.mean,
            "estimate_lower": self.estimate.lower,
            "estimate_upper": self.estimate.upper,
            "estimate_variance": self.estimate.variance,
            "p_best": self.ranking.p_best,
            "p_beat_control": self.effect.p_beat_control,
            "expected_loss": self.ranking.expected_loss,
            "lift": self.effect.lift,
            "lift_lower": self.effect.lift_lower,
            "lift_upper": self.effect.lift_upper,
            "difference": self.effect.difference,
            "few_in_control": self.effect.few_in_control,
        }


def posteriors(arms: Arm, sums: Sums, dispersion: Dispersion) -> Iterator[tuple[Array, Posterior]]:
    """For each model: the rows whose arms have a posterior, and those posteriors."""
    possible = (sums.size > 0) & (dispersion.value > 0)
    metrics = arms.by_metric
    with np.errstate(all="ignore"):
        pooled_rate = (metrics.sum(sums.total) / metrics.sum(sums.size))[metrics.of]
    for model, own in arms.by_model:
        if len(rows := own[possible[own]]):
            prior = model.with_default((arms.prior_first[rows], arms.prior_second[rows]), pooled_rate[rows])
            yield rows, model.posterior(sums[rows], dispersion.value[rows], dispersion.degrees_of_freedom[rows], prior)


def compare(arms: Arm, counted: Sums, sums: Sums, dispersion: Dispersion, settings: Settings) -> Comparison:
    """All but `observed` goes by the `sums`, which are those that were `counted` once history is allowed for."""
    found = Comparison.blank(len(arms))
    found.observed[:] = arms.ask_model(lambda model, sums: model.observed(sums), counted)
    metrics, sign = arms.by_metric, arms.metric.sign
    with_traffic = metrics.sum(sums.size > 0)[metrics.of]

    for rows, posterior in posteriors(arms, sums, dispersion):
        lower, upper = posterior.interval(settings.interval)
        found.estimate[rows] = Estimate(posterior.mean, lower, upper, posterior.variance)

        groups = Groups(metrics.of[rows])
        rivals = groups.sizes[groups.of]
        complete = (rivals > 1) & (rivals == with_traffic[rows])  # the best of only some rivals would mislead
        if complete.any():
            found.ranking[rows[complete]] = _rank(posterior[complete], groups.of[complete], sign[rows[complete]])

        compared = ~arms.variant.is_control[rows] & np.isin(arms.control[rows], rows)
        if compared.any():
            variant, control = rows[compared], arms.control[rows[compared]]
            pairs = posterior[np.searchsorted(rows, [variant, control])]
            known = np.where(rivals[compared] == 2, found.ranking.p_best[variant], np.nan)
            found.effect[variant] = _effect(pairs, sign[variant], known, sums.total[control], settings)
    return found


def _rank(posterior: Posterior, metric: Array, sign: Array) -> Ranking:
    groups = Groups(metric)
    return Ranking(*best(posterior, groups, sign[groups.first]))


def _effect(pairs: Posterior, sign: Array, chance: Array, control_total: Array, settings: Settings) -> Effect:
    """`pairs` has variants in its first row and their controls in its second. `chance` is NaN where not yet known."""
    variant, control = pairs[0], pairs[1]
    if (unknown := np.isnan(chance)).any():
        chance[unknown] = beats(pairs[:, unknown], sign[unknown])
    tail = (1 - settings.interval) / 2
    levels = np.array([0.5, tail, 1 - tail, settings.futility, 1 - settings.futility])
    median, lower, upper, low, high = ratio_quantiles(variant, control, levels) - 1
    difference = variant.mean - control.mean
    return Effect(
        p_beat_control=chance,
        lift=median,
        lift_lower=lower,
        lift_upper=upper,
        difference=difference,
        score=sign * (variant.mode - control.mode) / np.hypot(variant.width, control.width),
        gain_low=np.where(sign > 0, low, -high),
        gain_high=np.where(sign > 0, high, -low),
        few_in_control=pairs.positive & np.isfinite(difference) & (control_total < FEW_CONVERSIONS),
    )
