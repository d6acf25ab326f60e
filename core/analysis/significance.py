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
from .bar import bar_for
from .comparison import Comparison
from .dispersion import Dispersion
from .margin import score_within
from .progress import Progress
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
    """In a non-inferiority test, better and worse on the deciding metric are than control less the margin."""

    shortfall: Each[Shortfall]
    bar: Each[float]  # the team's, by which harm is judged. A plan never makes that wait
    chance: Each[float]  # of being better, or in an open contest of being best
    needed: Each[float]  # the `chance` that counts as better: today's on the deciding metric, and elsewhere the `bar`
    slack: Each[float]  # the margin in standard errors, or 0
    better: Each[bool]
    worse: Each[bool]

    @cached_property
    def enough_data(self) -> Each[bool]:
        return self.shortfall == Shortfall.NOTHING


def assess(
    design: Design,
    totals: Sums,
    dispersion: Dispersion,
    noise: DailyNoise,
    comparison: Comparison,
    progress: Progress,
    settings: Settings,
) -> Significance:
    arms, effect, experiments = design.arms, comparison.effect, design.experiments
    metrics, decides, experiment = arms.by_metric, arms.metric.is_primary, arms.metric.experiment_id
    # With no control there is nothing to beat but all the others, and P(best) needs no correction for their number.
    open_contest = experiments.control_guessed[experiment] & decides
    bar = np.where(open_contest, settings.bar, bar_for(metrics.sum(totals.size > 0), settings)[metrics.of])
    needed = np.where(decides, progress.needed, bar)

    margin = np.where(decides, experiments.protocol.margin[experiment], np.nan)
    within = score_within(margin, arms.metric.sign, effect, settings)
    has_margin = ~np.isnan(within)
    score = np.where(has_margin, within, effect.score)
    p_acceptable = np.where(has_margin, special.ndtr(within), effect.p_beat_control)
    chance = np.where(open_contest, comparison.ranking.p_best, p_acceptable)

    from_days = noise.caution(np.where(score > 0, np.maximum(needed, bar), bar))
    caution = np.where(dispersion.from_allowance, 1, from_days * _pooling_penalty(arms, totals, dispersion))
    cautious = special.ndtr(np.abs(score) / np.sqrt(caution))
    # A flat prior alone can favour a tiny arm, so the counts must point the same way.
    merit = arms.merit(totals)
    to_beat = merit[arms.control] - np.where(has_margin, margin * np.abs(merit[arms.control]), 0)
    return Significance(
        shortfall=_shortfall(arms, totals, dispersion, comparison, settings)[metrics.of],
        bar=bar,
        chance=chance,
        needed=needed,
        slack=np.where(has_margin, within - effect.score, 0),
        better=((caution <= 1) | (cautious >= needed)) & (chance >= needed) & (merit > to_beat),
        worse=((caution <= 1) | (cautious >= bar)) & (p_acceptable <= 1 - bar) & (merit < to_beat),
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
