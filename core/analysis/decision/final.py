"""A planned test's last day gives its call, however late someone looks."""

from dataclasses import dataclass

import numpy as np

from ...batch import NONE, Batch, Each
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array
from ..copies import copies_of
from ..health import run_checks
from ..measurement import Measurement, measure
from ..progress import day_of
from .guardrails import Guardrails, check_guardrails
from .verdicts import call_on


@dataclass(frozen=True, eq=False)
class FinalCall(Batch):
    """One row an experiment. It is filled in for those whose data goes on after their plan's last day."""

    verdict: Each[Verdict | None] = None
    challenger: Each[int] = NONE  # a row of today's arms
    chance: Each[float] = np.nan
    needed: Each[float] = np.nan


def final_calls(measured: Measurement, challenger: Array, settings: Settings) -> FinalCall:
    """Analyse those experiments again, without the later days."""
    calendar, last_day = measured.strata.calendar[challenger], measured.progress.last_day[challenger]
    found, overrun = FinalCall.blank(len(challenger)), np.flatnonzero(calendar.days > last_day)
    if not len(overrun):
        return found
    design, observations, originals = copies_of(measured, overrun)
    experiment = overrun[design.arms.metric.experiment_id[observations.arm]]
    later = day_of(observations.time, calendar[experiment]) > last_day[experiment]
    then = measure(design, observations[~later], settings)

    verdict, chosen = call_on(then, check_guardrails(then, settings), settings)
    verdict[run_checks(then, settings).broken(len(overrun))] = Verdict.CHECK_DATA
    variant = measured.arms.variant.id  # another metric may have decided then
    same_variant = challenger[overrun] + variant[originals[chosen]] - variant[challenger[overrun]]
    found[overrun] = FinalCall(
        verdict, same_variant, then.significance.chance[chosen], then.significance.needed[chosen]
    )
    return found


def standing(final: FinalCall, today: Array, measured: Measurement, guardrails: Guardrails) -> Array:
    """Where the last day's call takes the place of today's verdict.

    A winner stands unless it has since fallen behind, turned round or put a guardrail in doubt. A stop stands unless
    the later days give a clear call of their own.
    """
    winner = final.challenger
    undone = ~(measured.significance.chance[winner] > 0.5) | measured.arms.variant.is_control[winner]
    undone |= measured.strata.drift.is_reversed[winner] | (guardrails.doubted[measured.arms.variant.id[winner]] != NONE)
    stopped = (final.verdict == Verdict.KEEP_CONTROL) | (final.verdict == Verdict.NO_DIFFERENCE)
    won = (final.verdict == Verdict.SHIP) & ~undone
    return (won & (today != Verdict.SHIP)) | (stopped & (today == Verdict.INCONCLUSIVE))
