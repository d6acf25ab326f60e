"""Each experiment's verdict, and the variants that its reason speaks of."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...batch import NONE, Batch, Each
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array, Groups
from ..measurement import Measurement
from .guardrails import Guardrails, check_guardrails
from .rule import Evidence, decide


@dataclass(frozen=True, eq=False)
class Decision(Batch):
    """One row an experiment. The other fields are rows of arms, or NONE."""

    verdict: Each[Verdict]
    challenger: Each[int]  # the winner, or else the best variant other than control
    leader: Each[int]  # the winner, or else the likeliest best, which may be control
    rival: Each[int]  # a runner-up that is about as good as the challenger
    passed_over: Each[int]  # a likelier best than the challenger, which has not cleared a guardrail
    guardrail: Each[int]  # the one that the challenger is likely to harm
    unproven: Each[int]  # a guardrail that it is not yet shown to be safe on


def judge(measured: Measurement, broken: Array, settings: Settings) -> Decision:
    """`broken` marks the experiments that failed a blocking check."""
    guardrails = check_guardrails(measured, settings)
    verdict, challenger = _verdicts(measured, guardrails, settings)
    undecided = (verdict == Verdict.TOO_EARLY) | (verdict == Verdict.KEEP_RUNNING)
    verdict[undecided & measured.experiments.ended] = Verdict.INCONCLUSIVE
    verdict[broken] = Verdict.CHECK_DATA

    arms, experiments = measured.arms, measured.arms.by_experiment
    guardrails = guardrails[arms.variant.id]
    cleared = (guardrails.doubted == NONE) & (guardrails.unproven == NONE)
    p_best = np.where(arms.metric.is_primary, measured.comparison.ranking.p_best, np.nan)
    likeliest = _highest(experiments, p_best)
    others = ~arms.variant.is_control & cleared & (np.arange(len(arms)) != challenger[experiments.of])
    return Decision(
        verdict=verdict,
        challenger=challenger,
        leader=np.where(verdict == Verdict.SHIP, challenger, likeliest),
        rival=_highest(experiments, np.where(others & (p_best >= settings.rival), p_best, np.nan)),
        passed_over=np.where(~cleared[likeliest] & (likeliest != challenger), likeliest, NONE),
        guardrail=guardrails.doubted[challenger],
        unproven=guardrails.unproven[challenger],
    )


def _highest(groups: Groups, values: Array) -> Array:
    return np.where(groups.all(np.isnan(values)), NONE, groups.argmax(values))


def _verdicts(measured: Measurement, guardrails: Guardrails, settings: Settings) -> tuple[Array, Array]:
    """As if all were running and healthy, with each one's challenger."""
    arms, rows = measured.arms, _contenders(measured)
    groups = Groups(arms.metric.experiment_id[rows])
    effect, significance = measured.comparison.effect, measured.significance
    guardrails = guardrails[arms.variant.id[rows]]
    # Expected losses differ as the posterior means do, and the means keep their digits.
    mean = measured.comparison.estimate.mean[rows]
    mean = np.where(np.isnan(mean), np.inf, mean)  # a wait with no events has no finite mean
    drift = measured.strata.drift[rows]
    worse_lately = drift.late_score <= -special.ndtri(significance.bar[rows])
    seen = Evidence(
        better=significance.better[rows],
        worse=np.where(drift.is_reversed, worse_lately, significance.worse[rows]),
        rank=arms.metric.sign[rows] * mean,
        gain_low=effect.gain_low[rows],
        gain_high=effect.gain_high[rows],
        vetoed=guardrails.harmed != NONE,
        held=(guardrails.doubted != NONE) | (guardrails.unproven != NONE),
        unsteady=drift.is_reversed,
        has_control=~measured.experiments.control_guessed[groups.of],
    )
    first = rows[groups.first]
    waiting = ~measured.experiments.ended & (measured.strata.calendar.days[first] < settings.min_days)
    verdict, chosen = decide(seen, groups, settings, early=~significance.enough_data[first], waiting=waiting)
    return verdict, rows[chosen]


def _contenders(measured: Measurement) -> Array:
    """The primary metric's variants that have traffic. Where none has, all of them."""
    arms, experiments = measured.arms, measured.arms.by_experiment
    variants, live = arms.metric.is_primary & ~arms.variant.is_control, measured.totals.size > 0
    return np.flatnonzero(variants & (live | ~experiments.any(variants & live)[experiments.of]))
