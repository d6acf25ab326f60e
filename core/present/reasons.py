"""Each verdict's reason, as sentences that a manager can read aloud."""

from math import floor
from typing import Any, NamedTuple

from ..domain.settings import Settings
from ..wording import bar, chance, clipped, gap, lift, percent, plural, quoted, risk, span
from .labels import call


class Facts(NamedTuple):
    """One experiment, as its reason needs it. Odds and lifts are the challenger's; P(best) and loss, the leader's."""

    verdict: str
    metric: str
    model: str
    variants: int
    days: float
    control: str
    winner: str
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
    few_in_control: bool
    guardrail: str  # the one that the challenger fails
    p_harm: float
    rival: str  # a runner-up that is about as good
    passed_over: str  # a likelier best that fails a guardrail
    lacks: str
    fault: str  # what blocks a verdict
    caution: str  # what casts doubt on a win
    also: str  # other metrics' decisive results


def reason(it: Facts, settings: Settings) -> str:
    return f"{call(it.verdict, it.winner, it.control)}. {SENTENCES[it.verdict](it, settings)}{it.also}"


def why(it: Any) -> str:
    """An experiment's reason without its opening call, for where that stands apart as a heading."""
    return it.reason.removeprefix(f"{call(it.verdict, it.winner, it.control)}. ")


def _effect(it: Facts) -> str:
    if it.few_in_control or it.lift != it.lift:
        return gap(it.difference, it.model)
    return f"{lift(it.lift)} ({span(it.lift_lower, it.lift_upper)})"


def _ship(it: Facts, _: Settings) -> str:
    text = (
        f"It is {chance(it.p_beat_control)} likely to beat {quoted(it.control)}, "
        f"and changes {clipped(it.metric)} by {_effect(it)}."
    )
    if it.rival:
        text += f" {quoted(it.rival)} is about as good."
    if it.passed_over:
        text += f" {quoted(it.passed_over)} does better, but fails a guardrail."
    return f"{text} Take care: {it.caution[0].lower()}{it.caution[1:]}" if it.caution else text


def _check_data(it: Facts, _: Settings) -> str:
    return it.fault


def _hurts(it: Facts) -> str:
    return f"is {chance(it.p_harm)} likely to hurt {clipped(it.guardrail)}, a guardrail."


def _keep_control(it: Facts, settings: Settings) -> str:
    name, others = quoted(it.challenger), " No other variant is worth running on." if it.variants > 2 else ""
    if it.guardrail:
        why = f"{name} {'wins, but ' * it.better}{_hurts(it)}"
    elif it.worse:
        why = f"{name} is worse: it changes {clipped(it.metric)} by {_effect(it)}."
    else:
        why = (
            f"{name} is unlikely to win: it changes {clipped(it.metric)} by {_effect(it)}, with under a "
            f"{percent(settings.futility)} chance of a {percent(settings.min_lift)} gain."
        )
    return why + others


def _no_difference(it: Facts, settings: Settings) -> str:
    return (
        f"{quoted(it.challenger)} changes {clipped(it.metric)} by {_effect(it)}, "
        f"so a gain or a loss of {percent(settings.min_lift)} is unlikely."
    ) + f" It is surely a little worse, though, so {quoted(it.control)} is the safer choice." * bool(it.worse)


def _odds(it: Facts) -> str:
    loss = risk(it.expected_loss, it.estimate, it.model)
    cost = f", and choosing it now risks {loss} of {clipped(it.metric)}" if it.expected_loss >= 0 else ""
    return f"is {chance(it.p_best)} likely to be best{cost}."


def _keep_running(it: Facts, settings: Settings) -> str:
    text = f"{quoted(it.leader)} {_odds(it)}"
    if it.days < settings.min_days:
        return f"{text} It has run {it.days:.0f} of the {plural(settings.min_days, 'day')} that a call needs."
    if it.guardrail:
        return f"{text} {quoted(it.challenger)} {_hurts(it)}"
    if not it.better and it.p_beat_control >= it.bar:
        return f"{text} The data is too uneven for that to be a safe call yet."
    if not it.p_beat_control > 0.5:
        return text
    if it.variants == 2:
        return f"{text} A winner needs {bar(it.bar)}."
    odds = bar(it.p_beat_control, floor) if it.p_beat_control > 0.99 else chance(it.p_beat_control)
    return f"{text} {quoted(it.challenger)} is {odds} likely to beat control, and a winner needs {bar(it.bar)}."


def _lacking(it: Facts, settings: Settings) -> str:
    event = "conversion" if it.model == "conversion" else "event"
    return {
        "visitors": f"Each variant needs at least {plural(settings.min_visitors, 'visitor')}.",
        "events": f"It needs at least {plural(settings.min_events, event)} in all.",
        "buyers": f"{quoted(it.metric)} still rests on too few people for its odds to be trusted.",
        "odds": "Control and a variant each need traffic, and values that vary.",
    }[it.lacks]


def _too_early(it: Facts, settings: Settings) -> str:
    return _lacking(it, settings)


def _inconclusive(it: Facts, settings: Settings) -> str:
    if it.p_best != it.p_best:
        return f"It ended too soon to tell. {_lacking(it, settings)}"
    ending = "with no clear answer" if it.lacks == "nothing" else "on too little data"
    return f"It ended {ending}. The best bet, {quoted(it.leader)}, {_odds(it)}"


SENTENCES = {
    "ship": _ship,
    "check_data": _check_data,
    "keep_control": _keep_control,
    "no_difference": _no_difference,
    "keep_running": _keep_running,
    "too_early": _too_early,
    "inconclusive": _inconclusive,
}
