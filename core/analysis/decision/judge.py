"""Each experiment's verdict, and the variants that its reason speaks of."""

from dataclasses import dataclass

import numpy as np

from ...batch import NONE, Batch, Each
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array, Groups
from ..measurement import Measurement
from .final import FinalCall, final_calls, standing
from .guardrails import check_guardrails
from .verdicts import call_on


@dataclass(frozen=True, eq=False)
class Decision(Batch):
    """One row an experiment. Whole numbers are rows of arms, or NONE."""

    verdict: Each[Verdict]
    challenger: Each[int]  # the winner, or else the best variant other than control
    leader: Each[int]  # the winner, or else the likeliest best, which may be control
    rival: Each[int]  # a runner-up that is about as good as the challenger
    passed_over: Each[int]  # a likelier best than the challenger, which has not cleared a guardrail
    guardrail: Each[int]  # the one that the challenger is likely to harm
    unproven: Each[int]  # a guardrail that it is not yet shown to be safe on
    final: FinalCall
    final_stands: Each[bool]  # the verdict is that call, which all the data would not give


def judge(measured: Measurement, broken: Array, settings: Settings) -> Decision:
    """`broken` marks the experiments that failed a blocking check."""
    guardrails = check_guardrails(measured, settings)
    verdict, challenger = call_on(measured, guardrails, settings)
    final = final_calls(measured, challenger, settings)
    stands = standing(final, verdict, measured, guardrails) & ~broken
    verdict[stands] = final.verdict[stands]
    challenger = np.where(stands & (verdict == Verdict.SHIP), final.challenger, challenger)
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
        final=final,
        final_stands=stands,
    )


def _highest(groups: Groups, values: Array) -> Array:
    return np.where(groups.all(np.isnan(values)), NONE, groups.argmax(values))
