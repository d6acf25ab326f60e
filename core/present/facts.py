"""What each experiment's reason needs to know, gathered from the steps of the analysis."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from ..analysis.health import CHECKS
from ..analysis.questions.doubts import Cause
from ..analysis.run import Analysis
from ..analysis.significance import Shortfall
from ..batch import NONE
from ..domain.verdict import Verdict
from ..inference.groups import Array
from ..models import Model
from ..wording import clipped, lift, quoted
from .questions import question_text


class Facts(NamedTuple):
    """One experiment, as its reason needs it. Odds and lifts are the challenger's; P(best) and loss, the leader's."""

    verdict: Verdict
    metric: str
    model: Model
    variants: int
    days: float
    control: str
    leader: str
    challenger: str
    p_best: float
    estimate: float
    expected_loss: float
    p_beat_control: float
    chance: float  # the one that is held against the bar
    needed: float
    needed_at_end: float
    own_margin: float
    planned_days: float
    plan_ended: bool
    final_verdict: Verdict | None  # that of the plan's last day, where the data goes on
    final_stands: bool
    final_chance: float
    final_needed: float
    better: bool
    worse: bool
    lift: float
    lift_lower: float
    lift_upper: float
    difference: float
    as_difference: bool
    goal_unknown: bool
    has_control: bool
    reversal: str  # how the challenger's lift has changed sign
    guardrail: str  # the one that the challenger is likely to harm
    p_harm: float
    unproven: str  # a guardrail that it is not yet shown to be safe on
    margin: float
    question: str
    rival: str
    passed_over: str
    shortfall: Shortfall
    fault: str  # what blocks a verdict
    caution: str  # what casts doubt on a win
    elsewhere: str  # other metrics' decisive results


def joined(texts: Array, owners: Array, separator: str, length: int) -> Array:
    """For each of `length` numbered owners, its texts as one."""
    by_owner = defaultdict(list)
    for owner, text in zip(owners.tolist(), texts, strict=True):
        by_owner[owner].append(text)
    found = np.full(length, "", object)
    found[list(by_owner)] = [separator.join(own) for own in by_owner.values()]
    return found


def facts(analysis: Analysis) -> Iterator[Facts]:
    measured, decision, findings = analysis.measured, analysis.decision, analysis.findings
    arms, comparison, challenger, leader = measured.arms, measured.comparison, decision.challenger, decision.leader
    effect, significance = comparison.effect[challenger], measured.significance[challenger]
    protocol, progress = measured.experiments.protocol, measured.progress[challenger]
    faults = findings[findings.blocks]
    cautions = findings[np.array([CHECKS[flag].qualifies_a_win for flag in findings.flag], bool)]

    def at(values: Array, rows: Array, otherwise: object) -> Array:
        return np.where(rows == NONE, np.array(otherwise, values.dtype), values[rows])

    columns = {
        "verdict": decision.verdict,
        "metric": arms.metric.name[challenger],
        "model": arms.metric.model[challenger],
        "variants": arms.by_metric.sizes[arms.metric.id[challenger]],
        "days": measured.strata.calendar.days[challenger],
        "control": arms.variant.name[arms.control[challenger]],
        "leader": at(arms.variant.name, leader, ""),
        "challenger": arms.variant.name[challenger],
        "p_best": at(comparison.ranking.p_best, leader, np.nan),
        "estimate": at(comparison.estimate.mean, leader, np.nan),
        "expected_loss": at(comparison.ranking.expected_loss, leader, np.nan),
        "p_beat_control": effect.p_beat_control,
        "chance": significance.chance,
        "needed": significance.needed,
        "needed_at_end": special.ndtr(progress.boundary.score(protocol.days)),
        "own_margin": np.where(significance.slack == 0, np.nan, protocol.margin),
        "planned_days": protocol.days,
        "plan_ended": progress.plan_ended,
        "final_verdict": decision.final.verdict,
        "final_stands": decision.final_stands,
        "final_chance": decision.final.chance,
        "final_needed": decision.final.needed,
        "better": significance.better,
        "worse": significance.worse,
        "lift": effect.lift,
        "lift_lower": effect.lift_lower,
        "lift_upper": effect.lift_upper,
        "difference": effect.difference,
        "as_difference": effect.as_difference,
        "guardrail": at(arms.metric.name, decision.guardrail, ""),
        "p_harm": 1 - at(comparison.effect.p_beat_control, decision.guardrail, np.nan),
        "unproven": at(arms.metric.name, decision.unproven, ""),
        "margin": at(arms.metric.margin, decision.unproven, np.nan),
        "goal_unknown": arms.metric.goal_unknown[challenger],
        "has_control": ~measured.experiments.control_guessed,
        "reversal": _reversals(analysis),
        "question": _questions(analysis),
        "rival": at(arms.variant.name, decision.rival, ""),
        "passed_over": at(arms.variant.name, decision.passed_over, ""),
        "shortfall": significance.shortfall,
        "fault": joined(faults.message, faults.experiment_id, " ", len(decision)),
        "caution": joined(cautions.message, cautions.experiment_id, " ", len(decision)),
        "elsewhere": _on_other_metrics(analysis),
    }
    return map(Facts._make, zip(*(columns[name].tolist() for name in Facts._fields), strict=True))


def _reversals(analysis: Analysis) -> Array:
    drift = analysis.measured.strata.drift[analysis.decision.challenger]
    sentences = np.full(len(drift), "", object)
    sentences[drift.is_reversed] = [
        f"its lift went from {lift(early)} in the early days to {lift(late)} later"
        for early, late in zip(drift.early_lift[drift.is_reversed], drift.late_lift[drift.is_reversed], strict=True)
    ]
    return sentences


def _questions(analysis: Analysis) -> Array:
    """Each experiment's first open question, with the harm that raised it."""
    outcomes, arms, observed = analysis.questions, analysis.measured.arms, analysis.measured.comparison.observed

    def sentence(cause: Cause, arm: int) -> str:
        question = question_text(cause, arms.metric.name[arm])
        if cause != Cause.HARM:
            return question
        after, before = map(arms.metric.model[arm].format, observed[[arm, arms.control[arm]]])
        return f"{question} It goes from {before} to {after} with {quoted(arms.variant.name[arm])}."

    experiments, first = np.unique(arms.metric.experiment_id[outcomes.arm], return_index=True)
    sentences = np.full(len(analysis.decision), "", object)
    sentences[experiments] = list(map(sentence, outcomes.cause[first], outcomes.arm[first]))
    return sentences


def _on_other_metrics(analysis: Analysis) -> Array:
    """For each experiment, sentences on the other metrics with a decisive result that its reason has not told."""
    arms, significance, decision = analysis.measured.arms, analysis.measured.significance, analysis.decision
    experiment = arms.metric.experiment_id
    judged = (decision.verdict != Verdict.CHECK_DATA) & (decision.verdict != Verdict.TOO_EARLY)
    decisive = (significance.better | significance.worse) & significance.enough_data & judged[experiment]
    harm = analysis.questions[analysis.questions.cause == Cause.HARM].arm
    told = np.r_[decision.guardrail, harm[np.unique(experiment[harm], return_index=True)[1]]]
    rows = np.setdiff1d(np.flatnonzero(decisive & arms.metric.is_outcome & ~arms.metric.is_primary), told)
    # One variant speaks for each metric and direction.
    rows = np.sort(rows[np.unique(2 * arms.metric.id[rows] + significance.better[rows], return_index=True)[1]])

    metrics_of = defaultdict(list)
    for row in rows[np.lexsort((significance.better[rows], arms.variant.id[rows]))].tolist():
        better = significance.better[row]
        if arms.metric.goal_guessed[row]:
            way = "higher" if better == (arms.metric.sign[row] > 0) else "lower"
        else:
            way = "better" if better else "worse"
        metrics_of[experiment[row], arms.variant.name[row], better, way].append(clipped(arms.metric.name[row]))
    sentences = np.full(len(decision), "", object)
    for (own, variant, _, way), metrics in metrics_of.items():
        sentences[own] += f" {quoted(variant)} is clearly {way} on {', '.join(metrics)}."
    return sentences
