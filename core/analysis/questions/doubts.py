"""The guesses that could matter to a verdict, each with its possible answers."""

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from ...domain.definitions import MetricDefinition
from ...domain.design import Arm
from ...domain.forms import DOMINANCE, USUAL_CAP
from ...domain.metric import Goal, Role, Source, Stage
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array
from ..decision.judge import Decision
from ..health.no_outcome import doubtful_outcome
from ..measurement import Measurement
from ..observations import Observation, totals

OUTRUNNING = 0.1  # of lift, beyond that of the deciding metric


class Cause(StrEnum):
    HARM = auto()  # a winner clearly harms a metric that has no role
    DIRECTION = auto()  # nothing says which way is better
    REPEATS = auto()  # one person may count more than once
    RETURNING = auto()  # the same people may come back on different days
    OUTCOME = auto()  # the only metric does not look like an outcome
    CAP = auto()  # a few people dominate


class Option(NamedTuple):
    """One answer to one doubt, for each of several metrics. `arms` has a row of each."""

    cause: Cause
    arms: Array
    answer: MetricDefinition
    is_assumed: bool = False  # the analysis has gone by this answer already


def options(
    measured: Measurement, decision: Decision, settings: Settings, capped: Observation | None
) -> Iterator[Option]:
    """Only cheap signs are looked for here. Whether a doubt matters is found by trying its answers."""
    metric = measured.arms.metric
    first = measured.arms.by_metric.first
    first = first[metric.is_primary[first] | metric.is_guardrail[first]]
    deciding, verdict = metric[first], decision.verdict[metric.experiment_id[first]]
    judged = (verdict != Verdict.CHECK_DATA) & (verdict != Verdict.TOO_EARLY)
    called = judged & (verdict != Verdict.KEEP_RUNNING) & (verdict != Verdict.INCONCLUSIVE)

    yield from _harm(measured, decision, settings)
    yield Option(Cause.OUTCOME, first[doubtful_outcome(measured)[first]], MetricDefinition(role=Role.PRIMARY))

    undirected = first[judged & np.where(deciding.is_primary, deciding.goal_contested, deciding.goal_unknown)]
    yield from (Option(Cause.DIRECTION, undirected, MetricDefinition(goal=goal)) for goal in Goal)

    # Doubt about repeats can only weaken a call, or excuse a split of sessions.
    traffic = measured.traffic
    split_judged_on = measured.arms.by_metric.first[metric.id[traffic.arm[traffic.excusable]]]
    may_repeat = np.union1d(first[called], split_judged_on)
    may_repeat = may_repeat[metric.repeats.is_open[may_repeat]]
    yield Option(Cause.REPEATS, may_repeat, MetricDefinition(repeats=True))
    yield Option(Cause.REPEATS, may_repeat, MetricDefinition(repeats=False), is_assumed=True)

    may_return = first[judged & deciding.repeats.allowed_for & deciding.repeats.returning_is_open]
    yield Option(Cause.RETURNING, may_return, MetricDefinition(returning=True), is_assumed=True)
    yield Option(Cause.RETURNING, may_return, MetricDefinition(returning=False))

    if capped is not None:
        dominated = first[
            (verdict != Verdict.CHECK_DATA) & np.isnan(deciding.cap) & _dominated(measured, capped)[first]
        ]
        yield Option(Cause.CAP, dominated, MetricDefinition(cap=USUAL_CAP))
        yield Option(Cause.CAP, dominated, MetricDefinition(cap=1), is_assumed=True)


def _dominated(measured: Measurement, capped: Observation) -> Array:
    """Marks the metrics on which the people above the cap cause most of some variant's variance."""
    arms = measured.arms
    in_full, with_cap = (
        arms.ask_model(lambda model, sums: model.dispersion(sums), sums)
        for sums in (measured.counted, totals(capped, arms))
    )
    return arms.by_metric.any(with_cap < (1 - DOMINANCE) * in_full)[arms.by_metric.of]


def _harm(measured: Measurement, decision: Decision, settings: Settings) -> Iterator[Option]:
    """An experiment's metrics without a role share the error rate of the decision bar."""
    arms, p_no_loss = measured.arms, measured.comparison.effect.p_beat_control
    metric, variant = arms.metric, arms.variant.id
    watched = ~metric.is_primary & metric.is_outcome & np.isin(variant, _winners(measured, decision))
    watched &= ~_diagnostic(arms)
    watched[watched] = metric.role_source[watched] == Source.GUESS
    how_many = np.maximum(np.bincount(variant, watched), 1)[variant]
    clear = measured.significance.worse & (p_no_loss <= (1 - settings.bar) / how_many)
    # Money that came without odds cannot fall clearly, yet must not fall unseen.
    merit = arms.merit(measured.totals)
    fell = merit < merit[arms.control] - settings.min_lift * np.abs(merit[arms.control])
    harmed = np.flatnonzero(watched & (clear | (np.isnan(p_no_loss) & (metric.stage <= Stage.REVENUE) & fell)))

    # A rise is harm too if lower is better. One that only keeps pace with the win is taken to be part of it.
    effect, challenger = measured.comparison.effect, decision.challenger[metric.experiment_id]
    rose = measured.significance.better & (1 - p_no_loss <= (1 - settings.bar) / how_many)
    outran = effect.lift_lower > np.abs(effect.lift[challenger]) + OUTRUNNING
    soared = np.flatnonzero(watched & metric.goal_unknown & rose & outran)

    unknown = metric.goal_unknown[harmed]
    yield Option(Cause.HARM, soared, MetricDefinition(role=Role.GUARDRAIL, goal=Goal.LOWER))
    yield Option(Cause.HARM, harmed[~unknown], MetricDefinition(role=Role.GUARDRAIL))
    yield Option(Cause.HARM, harmed[unknown], MetricDefinition(role=Role.GUARDRAIL, goal=Goal.HIGHER))
    yield Option(Cause.HARM, np.r_[harmed, soared], MetricDefinition(role=Role.SECONDARY), is_assumed=True)
    yield Option(Cause.HARM, harmed[unknown], MetricDefinition(goal=Goal.LOWER), is_assumed=True)


def _diagnostic(arms: Arm) -> Array:
    """Once cost decides, the rates on the way to a result only explain it: a cheaper ad may well get fewer clicks."""
    cost_decides = arms.by_experiment.any(arms.metric.is_primary & arms.ask_model(lambda model: model.measures_cost))
    on_the_way = arms.ask_model(lambda model: model.is_proportion) & (arms.metric.stage != Stage.UNWANTED)
    return cost_decides[arms.by_experiment.of] & on_the_way


def _winners(measured: Measurement, decision: Decision) -> Array:
    """The variants that ship. Where the deciding metric is a guess, also those that win on one as near the money."""
    arms, challenger = measured.arms, measured.arms.variant.id[decision.challenger]
    might_decide = arms.metric.is_outcome & (arms.metric.stage <= Stage.CONVERSION)
    wins_somewhere = np.bincount(arms.variant.id, measured.significance.better & might_decide) > 0
    undecided = (decision.verdict == Verdict.KEEP_RUNNING) | (decision.verdict == Verdict.INCONCLUSIVE)
    could_win = undecided & measured.experiments.primary_guessed & wins_somewhere[challenger]
    return challenger[(decision.verdict == Verdict.SHIP) | could_win]
