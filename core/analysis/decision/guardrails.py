"""What the guardrails say of each variant: clear harm stops it, and a doubt makes it wait."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...batch import NONE, Batch, Each
from ...domain.settings import Settings
from ...inference.groups import Array
from ..margin import score_within
from ..measurement import Measurement


@dataclass(frozen=True, eq=False)
class Guardrails(Batch):
    """One row a variant, in the order of their ids. Each field is the row of a guardrail's arm, or NONE."""

    harmed: Each[int]  # clearly, and beyond its margin
    doubted: Each[int]  # likely to be harmed, clearly or not
    unproven: Each[int]  # not yet shown to be within its stated margin, or worse with no odds to judge by


def check_guardrails(measured: Measurement, settings: Settings) -> Guardrails:
    """An experiment's guardrails share each error rate among them (Bonferroni), or many harmless ones would stop it.

    A guardrail whose direction is unknown takes no part. It is asked about instead.
    """
    arms, significance = measured.arms, measured.significance
    variant = arms.variant.id
    live = (np.bincount(variant, measured.totals.size) > 0)[variant] & ~arms.variant.is_control
    guardrail = arms.metric.is_guardrail & ~arms.metric.goal_unknown & live
    how_many = np.maximum(np.bincount(variant, guardrail), 1)[variant]
    p_no_loss = measured.comparison.effect.p_beat_control
    within = score_within(arms.metric.margin, arms.metric.sign, measured.comparison.effect, settings)
    p_safe = np.where(np.isnan(within), p_no_loss, special.ndtr(within))

    # Without a percentage lift there is no margin to measure by, so any clear loss counts.
    harmed = guardrail & significance.worse & (np.fmax(p_safe, p_no_loss) <= (1 - significance.bar) / how_many)
    doubted = harmed | (guardrail & (p_safe <= (1 - settings.guardrail_bar) / how_many))
    merit = arms.merit(measured.totals)
    blind = np.isnan(p_no_loss) & ~(merit >= merit[arms.control])
    unproven = guardrail & (blind | (~np.isnan(arms.metric.margin) & ~(p_safe >= settings.guardrail_bar)))

    def least_safe(chosen: Array) -> Array:
        rows, found = np.flatnonzero(chosen), np.full(variant.max() + 1, NONE)
        rows = rows[np.argsort(-p_safe[rows])]
        found[variant[rows]] = rows
        return found

    clear = least_safe(harmed)
    return Guardrails(clear, np.where(clear == NONE, least_safe(doubted), clear), least_safe(unproven))
