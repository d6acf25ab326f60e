"""How many more days a running experiment is likely to need at its current traffic, and what each of them costs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...batch import NONE, Batch, Each
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array
from ..measurement import Measurement
from ..money import daily_losses
from .judge import Decision

HORIZON = 365
DAYS = np.unique(np.geomspace(1, HORIZON, 48).round())[:, None]


@dataclass(frozen=True, eq=False)
class Forecast(Batch):
    """One row an experiment. Days are infinite beyond the horizon."""

    days_left_low: Each[float] = np.nan  # by which a decision has one chance in four
    days_left_high: Each[float] = np.nan  # and three in four
    days_to_call: Each[float] = np.nan  # until the plan ends, or without one until a decision has an even chance
    daily_cost: Each[float] = np.nan  # of showing variants that are not the best, in the metric's own units


def forecast(measured: Measurement, decision: Decision, settings: Settings) -> Forecast:
    arms, calendar, challenger = measured.arms, measured.strata.calendar, decision.challenger
    found = Forecast.blank(len(decision))
    running = ~np.isnan(calendar.days[challenger]) & ~measured.experiments.ended

    found.daily_cost[running] = daily_losses(measured)[challenger[running]]

    compared = ~np.isnan(measured.comparison.effect.p_beat_control[challenger])
    # The forecast follows one steady lift over control, so it is silent where something else holds the call up.
    held = measured.significance.better[challenger] & ((decision.guardrail != NONE) | (decision.unproven != NONE))
    open_contest = measured.experiments.control_guessed & (arms.by_metric.sizes[arms.metric.id[challenger]] > 2)
    foreseeable = compared & ~(held | open_contest | measured.strata.drift.is_reversed[challenger])
    undecided = running & foreseeable & (decision.verdict == Verdict.KEEP_RUNNING)
    chance = _chance_of_a_decision(measured, challenger[undecided], settings)
    to_run = measured.experiments.protocol.days - calendar.days[challenger]
    for days, level in ((found.days_left_low, 0.25), (found.days_to_call, 0.5), (found.days_left_high, 0.75)):
        days[undecided] = np.fmin(np.where(chance >= level, DAYS, np.inf).min(axis=0), to_run[undecided])
    planned = (to_run > 0) & ((decision.verdict == Verdict.KEEP_RUNNING) | (decision.verdict == Verdict.TOO_EARLY))
    found.days_to_call[planned] = to_run[planned]
    return found


def _chance_of_a_decision(measured: Measurement, rows: Array, settings: Settings) -> Array:
    """For each of `DAYS` and each of these arms: the predictive probability of a call.

    The log gain is taken as normal. With g times today's data its standard error is 1/√g of today's, and its estimate
    is drawn from today's posterior predictive, whose sd is √(1 − 1/g) of today's standard error. It is decided if it
    would then be clearly better, clearly worse, or unlikely to be worth having.
    """
    effect, calendar = measured.comparison.effect[rows], measured.strata.calendar[rows]
    significance, progress = measured.significance[rows], measured.progress[rows]
    give_up_score = special.ndtri(1 - settings.futility)
    with np.errstate(all="ignore"):
        low, high = np.log1p(np.maximum([effect.gain_low, effect.gain_high], -0.99))
        worthwhile = np.log1p(settings.min_lift) / ((high - low) / (2 * give_up_score))
        growth = 1 + DAYS * np.maximum(calendar.pace, 0) / measured.totals.size[rows]
        error, predictive_sd = 1 / np.sqrt(growth), np.sqrt(1 - 1 / growth)
        win, harm = progress.boundary.score(calendar.days + DAYS) * error, -special.ndtri(significance.bar) * error
        futile = np.where(significance.slack == 0, worthwhile - give_up_score * error, np.nan)
        stop, score = np.minimum(np.fmax(harm, futile), win), effect.score + significance.slack
        chance = special.ndtr((score - win) / predictive_sd) + special.ndtr((stop - score) / predictive_sd)
    return np.where(calendar.days + DAYS < settings.min_days, 0, chance)
