"""Whether each metric has enough data, and whether each variant is better or worse than control at the bar."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np
from scipy import special

from ..batch import Batch, Each, choose
from ..domain.design import Arm, Design
from ..domain.settings import Settings
from ..inference.groups import Array
from ..models import Sums
from .comparison import Comparison
from .dispersion import Dispersion
from .strata.noise import DailyNoise


class Shortfall(Enum):
    """What a metric lacks before it can be judged."""

    NOTHING = auto()
    SD = auto()
    VISITORS = auto()
    EVENTS = auto()
    BUYERS = auto()
    POSTERIOR = auto()


@dataclass(frozen=True, eq=False)
class Significance(Batch):
    shortfall: Each[Shortfall]
    bar: Each[float]
    better: Each[bool]
    worse: Each[bool]

    @cached_property
    def enough_data(self) -> Each[bool]:
        return self.shortfall == Shortfall.NOTHING


def bar_for(variants: Array | int, settings: Settings) -> Array:
    """The chance of beating control that a call needs: Bonferroni's correction over the variants besides control."""
    return 1 - (1 - settings.bar) / np.maximum(variants - 1, 1)


def assess(
    design: Design, totals: Sums, dispersion: Dispersion, noise: DailyNoise, comparison: Comparison, settings: Settings
) -> Significance:
    arms, effect = design.arms, comparison.effect
    metrics = arms.by_metric
    # With no control there is nothing to beat but all the others, and P(best) needs no correction for their number.
    open_contest = design.experiments.control_guessed[arms.metric.experiment_id] & arms.metric.is_primary
    bar = np.where(open_contest[metrics.first], settings.bar, bar_for(metrics.sum(totals.size > 0), settings))
    chance = np.where(open_contest, comparison.ranking.p_best, effect.p_beat_control)

    caution = np.where(dispersion.from_allowance, 1, noise.caution * _pooling_penalty(arms, totals, dispersion))
    firm = (caution <= 1) | (np.abs(effect.score) >= special.ndtri(bar)[metrics.of] * np.sqrt(caution))
    # A flat prior alone can favour a tiny arm, so the counts must point the same way.
    merit, bar = arms.merit(totals), bar[metrics.of]
    return Significance(
        shortfall=_shortfall(arms, totals, dispersion, comparison, settings)[metrics.of],
        bar=bar,
        better=firm & (chance >= bar) & (merit > merit[arms.control]),
        worse=firm & (effect.p_beat_control <= 1 - bar) & (merit < merit[arms.control]),
    )


def _pooling_penalty(arms: Arm, totals: Sums, dispersion: Dispersion) -> Array:
    """How many times larger a difference of means' variance is with the two arms' variances swapped.

    A small arm with few large orders has a low sd just when it has a low mean, so a call must hold with the other's.
    """
    size, variance, control = totals.size, dispersion.value, arms.control
    with np.errstate(all="ignore"):
        own = variance / size + variance[control] / size[control]
        swapped = variance / size[control] + variance[control] / size
        return np.where(arms.ask_model(lambda model: model.counts_events), 1, np.fmax(swapped / own, 1))


def _shortfall(arms: Arm, totals: Sums, dispersion: Dispersion, comparison: Comparison, settings: Settings) -> Array:
    """One value a metric."""
    metrics, live = arms.by_metric, totals.size > 0
    events = metrics.sum(np.where(arms.ask_model(lambda model: model.counts_events), totals.total, np.inf))
    fewest_visitors = metrics.min(np.where(live | arms.variant.is_control, totals.visitors, np.nan))
    few_buyers = metrics.any(live & ~(dispersion.buyers >= settings.min_buyers))  # their mean looks surer than it is
    unranked = metrics.any(live & np.isnan(comparison.ranking.p_best))
    return choose(
        [
            (metrics.any((totals.size > 1) & np.isnan(dispersion.value)), Shortfall.SD),
            (fewest_visitors < settings.min_visitors, Shortfall.VISITORS),
            (events < settings.min_events, Shortfall.EVENTS),
            (few_buyers, Shortfall.BUYERS),
            (unranked | metrics.all(np.isnan(comparison.effect.p_beat_control)), Shortfall.POSTERIOR),
        ],
        Shortfall.NOTHING,
    )
