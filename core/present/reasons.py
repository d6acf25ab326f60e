"""Each verdict's reason, as sentences that a manager can read aloud."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import floor, isnan
from typing import Any, NamedTuple

import numpy as np

from ..analysis.health import CHECKS
from ..analysis.questions.doubts import Cause
from ..analysis.run import Analysis
from ..analysis.significance import Shortfall
from ..batch import NONE
from ..domain.settings import Settings
from ..domain.verdict import Verdict
from ..inference.groups import Array
from ..models import Model
from ..wording import bar, chance, clipped, lift, percent, plural, quoted, span
from .labels import call
from .questions import question_text
from .shown import risk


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
    bar: float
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


def reasons(analysis: Analysis, settings: Settings) -> list[str]:
    """One for each experiment."""
    return [
        f"{call(it.verdict, it.challenger, it.control)}. {SENTENCES[it.verdict](it, settings)}{it.elsewhere}"
        for it in _facts(analysis)
    ]


def why(it: Any) -> str:
    """An experiment's reason without its opening call, for where that stands apart as a heading."""
    return it.reason.removeprefix(f"{call(it.verdict, it.winner, it.control)}. ")


def joined(texts: Array, owners: Array, separator: str, length: int) -> Array:
    """For each of `length` numbered owners, its texts as one."""
    by_owner = defaultdict(list)
    for owner, text in zip(owners.tolist(), texts, strict=True):
        by_owner[owner].append(text)
    found = np.full(length, "", object)
    found[list(by_owner)] = [separator.join(own) for own in by_owner.values()]
    return found


def _facts(analysis: Analysis) -> Iterator[Facts]:
    measured, decision, findings = analysis.measured, analysis.decision, analysis.findings
    arms, comparison, challenger, leader = measured.arms, measured.comparison, decision.challenger, decision.leader
    effect, significance = comparison.effect[challenger], measured.significance[challenger]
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
        "bar": significance.bar,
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


def _change(it: Facts) -> str:
    if it.as_difference:
        return f"changes {clipped(it.metric)} by {it.model.format_difference(it.difference)}"
    return f"changes {clipped(it.metric)} by {lift(it.lift)} ({span(it.lift_lower, it.lift_upper)})"


def _hurts(it: Facts) -> str:
    return f"is {chance(it.p_harm)} likely to hurt {clipped(it.guardrail)}, a guardrail."


def _standing(it: Facts) -> str:
    text = f"is {chance(it.p_best)} likely to be best"
    if isnan(it.expected_loss):
        return f"{text}."
    return f"{text}, and choosing it now risks {risk(it.expected_loss, it.estimate, it.model)} of {clipped(it.metric)}."


def _ship(it: Facts, _: Settings) -> str:
    beat = "be higher than" if it.goal_unknown else "beat"
    text = f"It is {chance(it.p_beat_control)} likely to {beat} {quoted(it.control)}, and {_change(it)}."
    if it.rival:
        text += f" {quoted(it.rival)} is about as good."
    if it.passed_over:
        text += f" {quoted(it.passed_over)} does better, but has not cleared a guardrail."
    if it.caution:
        text += f" Take care: {it.caution[0].lower()}{it.caution[1:]}"
    return text


def _check_data(it: Facts, _: Settings) -> str:
    return it.fault


def _needs_answer(it: Facts, _: Settings) -> str:
    return f"{it.question} {quoted(it.challenger)} {_change(it)}."


def _keep_control(it: Facts, settings: Settings) -> str:
    name = quoted(it.challenger)
    if it.guardrail:
        text = f"{name} wins, but {_hurts(it)}" if it.better else f"{name} {_hurts(it)}"
    elif it.reversal:
        text = f"{name} has turned worse: {it.reversal}."
    elif it.worse:
        text = f"{name} is {'lower' if it.goal_unknown else 'worse'}: it {_change(it)}."
    else:
        odds = f"under a {percent(settings.futility)} chance of a {percent(settings.min_lift)} gain"
        text = f"{name} is unlikely to win: it {_change(it)}, with {odds}."
    return f"{text} No other variant is worth running on." if it.variants > 2 else text


def _no_difference(it: Facts, settings: Settings) -> str:
    return f"{quoted(it.challenger)} {_change(it)}, so a gain or a loss of {percent(settings.min_lift)} is unlikely."


def _held_up(it: Facts) -> str:
    """What keeps the challenger from a call, other than its own odds. Empty if nothing does."""
    name = quoted(it.challenger)
    if it.reversal:
        return f"{name} cannot be judged on its total: {it.reversal}."
    if it.guardrail:
        return f"{name} wins, but {_hurts(it)}" if it.better else f"{name} {_hurts(it)}"
    if it.unproven and it.better:
        safe = "safe on" if isnan(it.margin) else f"to lose under {percent(it.margin)} on"
        return f"{name} wins, but has not been shown {safe} {clipped(it.unproven)}, a guardrail."
    return ""


def _keep_running(it: Facts, settings: Settings) -> str:
    text = f"{quoted(it.leader)} {_standing(it)}"
    if it.days < settings.min_days:
        return f"{text} It has run {it.days:.0f} of the {plural(settings.min_days, 'day')} that a call needs."
    if obstacle := _held_up(it):
        return obstacle if it.better or it.reversal else f"{text} {obstacle}"
    if not it.has_control and it.p_best < it.bar:
        return f"{text} A winner needs {bar(it.bar)}."
    if not it.better and it.p_beat_control >= it.bar:
        return f"{text} The data is too uneven for that to be a safe call yet."
    if not it.p_beat_control > 0.5:
        return text
    if it.variants == 2:
        return f"{text} A winner needs {bar(it.bar)}."
    odds = bar(it.p_beat_control, floor) if it.p_beat_control > 0.99 else chance(it.p_beat_control)
    return f"{text} {quoted(it.challenger)} is {odds} likely to beat control, and a winner needs {bar(it.bar)}."


def _too_early(it: Facts, settings: Settings) -> str:
    match it.shortfall:
        case Shortfall.VISITORS:
            return f"Each variant needs at least {plural(settings.min_visitors, 'visitor')}."
        case Shortfall.EVENTS:
            return f"It needs at least {plural(settings.min_events, it.model.event_noun)} in all."
        case Shortfall.BUYERS:
            return f"{quoted(it.metric)} still rests on too few people for its odds to be trusted."
        case _:
            return "Control and a variant each need traffic, and values that vary."


def _inconclusive(it: Facts, settings: Settings) -> str:
    if isnan(it.p_best):
        return f"It ended too soon to tell. {_too_early(it, settings)}"
    if obstacle := _held_up(it):
        return f"It ended with no clear answer. {obstacle}"
    ending = "with no clear answer" if it.shortfall is Shortfall.NOTHING else "on too little data"
    return f"It ended {ending}. The best bet, {quoted(it.leader)}, {_standing(it)}"


SENTENCES: dict[Verdict, Callable[[Facts, Settings], str]] = {
    Verdict.SHIP: _ship,
    Verdict.CHECK_DATA: _check_data,
    Verdict.NEEDS_ANSWER: _needs_answer,
    Verdict.KEEP_CONTROL: _keep_control,
    Verdict.NO_DIFFERENCE: _no_difference,
    Verdict.KEEP_RUNNING: _keep_running,
    Verdict.TOO_EARLY: _too_early,
    Verdict.INCONCLUSIVE: _inconclusive,
}
