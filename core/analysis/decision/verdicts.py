"""The decision rule, applied to what was measured."""

import numpy as np
from scipy import special

from ...batch import NONE
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array, Groups
from ..measurement import Measurement
from .guardrails import Guardrails
from .rule import Evidence, decide


def call_on(measured: Measurement, guardrails: Guardrails, settings: Settings) -> tuple[Array, Array]:
    """Each experiment's verdict on all its data, as if it were healthy, and its challenger."""
    arms, rows = measured.arms, _contenders(measured)
    groups = Groups(arms.metric.experiment_id[rows])
    effect, significance = measured.comparison.effect, measured.significance
    guardrails = guardrails[arms.variant.id[rows]]
    # Expected losses differ as the posterior means do, and the means keep their digits.
    mean = measured.comparison.estimate.mean[rows]
    mean = np.where(np.isnan(mean), np.inf, mean)  # a wait with no events has no finite mean
    drift = measured.strata.drift[rows]
    worse_lately = drift.late_score + significance.slack[rows] <= -special.ndtri(significance.bar[rows])
    seen = Evidence(
        better=significance.better[rows],
        worse=np.where(drift.is_reversed, worse_lately, significance.worse[rows]),
        rank=arms.metric.sign[rows] * mean,
        gain_low=effect.gain_low[rows],
        gain_high=effect.gain_high[rows],
        vetoed=guardrails.harmed != NONE,
        held=(guardrails.doubted != NONE) | (guardrails.unproven != NONE),
        unsteady=drift.is_reversed,
        needs_gain=np.isnan(measured.experiments.protocol.margin[groups.of]),
        has_control=~measured.experiments.control_guessed[groups.of],
    )
    first = rows[groups.first]
    waiting = ~measured.experiments.ended & (measured.strata.calendar.days[first] < settings.min_days)
    verdict, chosen = decide(seen, groups, settings, early=~significance.enough_data[first], waiting=waiting)
    undecided = (verdict == Verdict.TOO_EARLY) | (verdict == Verdict.KEEP_RUNNING)
    verdict[undecided & (measured.experiments.ended | measured.progress.plan_ended[first])] = Verdict.INCONCLUSIVE
    return verdict, rows[chosen]


def _contenders(measured: Measurement) -> Array:
    """The primary metric's variants that have traffic. Where none has, all of them."""
    arms, experiments = measured.arms, measured.arms.by_experiment
    variants, live = arms.metric.is_primary & ~arms.variant.is_control, measured.totals.size > 0
    return np.flatnonzero(variants & (live | ~experiments.any(variants & live)[experiments.of]))
