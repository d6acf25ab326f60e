"""Each verdict's reason, as sentences that a manager can read aloud."""

from collections.abc import Callable
from math import isnan
from typing import Any

from ..analysis.run import Analysis
from ..analysis.significance import Shortfall
from ..domain.settings import Settings
from ..domain.verdict import Verdict
from ..wording import bar, chance, clipped, lift, percent, plural, quoted, span
from .facts import Facts, facts
from .labels import call
from .plans import has
from .shown import risk


def reasons(analysis: Analysis, settings: Settings) -> list[str]:
    """One for each experiment."""
    return [
        f"{call(it.verdict, it.challenger, it.control)}. {_sentences(it, settings)}{it.elsewhere}"
        for it in facts(analysis)
    ]


def _sentences(it: Facts, settings: Settings) -> str:
    stands = it.final_stands and it.verdict != Verdict.NEEDS_ANSWER
    return (_final_call if stands else SENTENCES[it.verdict])(it, settings)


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


def _aim(it: Facts) -> str:
    if not isnan(it.own_margin):
        return f"to lose under {percent(it.own_margin)} against {quoted(it.control)}"
    return f"to {'be higher than' if it.goal_unknown else 'beat'} {quoted(it.control)}"


def _wins(it: Facts) -> str:
    return "wins" if isnan(it.own_margin) else "is within its margin"


def _needs(it: Facts) -> str:
    if it.days < it.planned_days and bar(it.needed_at_end) != bar(it.needed):
        return f"needs {bar(it.needed)} today, and {bar(it.needed_at_end)} on day {it.planned_days:.0f}"
    return f"needs {bar(it.needed)}"


def _final_call(it: Facts, _: Settings) -> str:
    """The call of the plan's last day, where all the data would give another."""
    ended = f"When its plan ended after {plural(it.planned_days, 'day')}"
    if it.verdict != Verdict.SHIP:
        return f"{ended}, that was the call. With the days since, {quoted(it.challenger)} {_change(it)}."
    odds = f"it was {has(it.final_chance)} likely {_aim(it)}, and needed {bar(it.final_needed)}"
    return f"{ended}, {odds}. With the days since, it {_change(it)}.{_take_care(it)}"


def _take_care(it: Facts) -> str:
    return f" Take care: {it.caution[0].lower()}{it.caution[1:]}" if it.caution else ""


def _ship(it: Facts, _: Settings) -> str:
    odds = it.p_beat_control if isnan(it.own_margin) else it.chance
    text = f"It is {chance(odds)} likely {_aim(it)}, and {_change(it)}."
    if it.plan_ended and not it.final_verdict:
        text += f" The last day of its plan needs {bar(it.needed)}."
    if it.rival:
        text += f" {quoted(it.rival)} is about as good."
    if it.passed_over:
        text += f" {quoted(it.passed_over)} does better, but has not cleared a guardrail."
    return text + _take_care(it)


def _check_data(it: Facts, _: Settings) -> str:
    return it.fault


def _needs_answer(it: Facts, _: Settings) -> str:
    return f"{it.question} {quoted(it.challenger)} {_change(it)}."


def _keep_control(it: Facts, settings: Settings) -> str:
    name = quoted(it.challenger)
    if it.guardrail:
        text = f"{name} {_wins(it)}, but {_hurts(it)}" if it.better else f"{name} {_hurts(it)}"
    elif it.reversal:
        text = f"{name} has turned worse: {it.reversal}."
    elif it.worse and not isnan(it.own_margin):
        text = f"{name} loses more than the {percent(it.own_margin)} allowed: it {_change(it)}."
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
        return f"{name} {_wins(it)}, but {_hurts(it)}" if it.better else f"{name} {_hurts(it)}"
    if it.unproven and it.better:
        safe = "safe on" if isnan(it.margin) else f"to lose under {percent(it.margin)} on"
        return f"{name} {_wins(it)}, but has not been shown {safe} {clipped(it.unproven)}, a guardrail."
    return ""


def _keep_running(it: Facts, settings: Settings) -> str:
    has_margin = not isnan(it.own_margin)
    within = f"{quoted(it.challenger)} is {has(it.chance)} likely {_aim(it)}." if has_margin else ""
    text = within or f"{quoted(it.leader)} {_standing(it)}"
    if it.days < settings.min_days:
        return f"{text} It has run {it.days:.0f} of the {plural(settings.min_days, 'day')} that a call needs."
    if obstacle := _held_up(it):
        return obstacle if it.better or it.reversal else f"{text} {obstacle}"
    if not it.has_control and it.p_best < it.needed:
        return f"{text} A winner {_needs(it)}."
    if not it.better and it.chance >= it.needed:
        return f"{text} The data is too uneven for that to be a safe call yet."
    if has_margin:
        return f"{text} Shipping it {_needs(it)}."
    if not it.p_beat_control > 0.5:
        return text
    if it.variants == 2:
        return f"{text} A winner {_needs(it)}."
    return (
        f"{text} {quoted(it.challenger)} is {has(it.p_beat_control)} likely to beat control, and a winner {_needs(it)}."
    )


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
    ended = f"Its plan of {plural(it.planned_days, 'day')} ended" if it.plan_ended else "It ended"
    if isnan(it.p_best):
        return f"{ended} too soon to tell. {_too_early(it, settings)}"
    ending = "with no clear answer" if it.shortfall is Shortfall.NOTHING else "on too little data"
    if it.final_verdict == Verdict.SHIP:
        ending = "with a winner, which the days since have undone"
    if obstacle := _held_up(it):
        return f"{ended} {ending}. {obstacle}"
    if isnan(it.own_margin):
        text = f"{ended} {ending}. The best bet, {quoted(it.leader)}, {_standing(it)}"
    else:
        text = f"{ended} {ending}. {quoted(it.challenger)} is {has(it.chance)} likely {_aim(it)}."
    if it.plan_ended and it.chance > 0.5:
        text += f" A winner {'now needs' if it.final_verdict else 'needed'} {bar(it.needed)}."
    return text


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
