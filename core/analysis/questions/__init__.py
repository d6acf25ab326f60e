"""No call rests on a guess that matters: where the answers to a doubt lead to different actions, it is asked."""

from dataclasses import dataclass

import numpy as np

from ...batch import Batch, Each
from ...domain.definitions import MetricDefinition
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array
from ..decision.judge import Decision, judge
from ..health import run_checks
from ..measurement import Measurement, measure
from ..observations import Observation
from .doubts import Cause, Option, options
from .trials import trial_portfolio


@dataclass(frozen=True, eq=False)
class Outcome(Batch):
    """What one answer to an open question would make of one experiment."""

    cause: Each[Cause] = None
    answer: Each[MetricDefinition] = None
    arm: Each[int] = 0  # a row of the metric that is asked about: for harm, the winner's
    verdict: Each[Verdict] = None
    winner: Each[str | None] = None


def open_questions(
    measured: Measurement, decision: Decision, settings: Settings, capped: Observation | None
) -> Outcome:
    """Every answer to every doubt that matters. `capped` has the same arms with the usual cap, where there is one."""
    found = [option for option in options(measured, decision, settings, capped) if len(option.arms)]
    if not found:
        return Outcome.blank(0)
    option = np.repeat(np.arange(len(found)), [len(each.arms) for each in found])
    arm = np.concatenate([each.arms for each in found])
    experiment = measured.arms.metric.experiment_id[arm]

    verdict, winner = decision.verdict[experiment], _winners(measured, decision)[experiment]
    action = _actions(verdict, winner)
    tried = ~np.array([each.is_assumed for each in found])[option]
    verdict[tried], winner[tried] = _try(measured, [each for each in found if not each.is_assumed], settings, capped)

    cause, answer = np.empty((2, len(found)), object)
    cause[:], answer[:] = [each.cause for each in found], [each.answer for each in found]
    doubt = np.unique(arm * len(Cause) + np.unique(cause, return_inverse=True)[1][option], return_inverse=True)[1]
    matters = np.bincount(doubt, _actions(verdict, winner) != action)[doubt] > 0
    return Outcome(cause[option], answer[option], arm, verdict, winner)[matters]


def _try(
    measured: Measurement, untried: list[Option], settings: Settings, capped: Observation | None
) -> tuple[Array, Array]:
    trial = measure(*trial_portfolio(measured, untried, capped), settings)
    decision = judge(trial, run_checks(trial, settings).broken(len(trial.experiments)), settings)
    return decision.verdict, _winners(trial, decision)


def _winners(measured: Measurement, decision: Decision) -> Array:
    winners = measured.arms.variant.name[decision.challenger]
    winners[decision.verdict != Verdict.SHIP] = None
    return winners


def _actions(verdict: Array, winner: Array) -> Array:
    """Equal where a manager would do the same."""
    same = {Verdict.NO_DIFFERENCE: Verdict.KEEP_CONTROL, Verdict.TOO_EARLY: Verdict.KEEP_RUNNING}
    return np.array([f"{same.get(call, call)} {name}" for call, name in zip(verdict, winner, strict=True)], object)
