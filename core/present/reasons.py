"""Each verdict's reason, as sentences that a manager can read aloud."""

from collections.abc import Callable
from math import floor, isnan
from typing import Any

from ..analysis.run import Analysis
from ..analysis.significance import Shortfall
from ..domain.settings import Settings
from ..domain.verdict import Verdict
from ..wording import bar, chance, clipped, lift, percent, plural, quoted, span
from .facts import Facts, facts
from .labels import call
from .shown import risk


def reasons(analysis: Analysis, settings: Settings) -> list[str]:
    """One for each experiment."""
    return [
        f"{call(it.verdict, it.challenger, it.control)}. {SENTENCES[it.verdict](it, settings)}{it.elsewhere}"
        for it in facts(analysis)
    ]


def why(it: Any) -> str:
    """An experiment's reason without its opening call, for where that stands apart as a heading."""
    return it.reason.removeprefix(f"{call(it.verdict, it.winner, it.control)}. ")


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
    if not (it.reversal or it.guardrail or it.unproven):
        return ""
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
