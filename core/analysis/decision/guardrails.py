"""What the guardrails say of each variant."""

from dataclasses import dataclass

import numpy as np

from ...batch import NONE, Batch, Each
from ...domain.settings import Settings
from ..measurement import Measurement


@dataclass(frozen=True, eq=False)
class Guardrails(Batch):
    """One row a variant, in the order of their ids."""

    failed: Each[int]  # the arm of the guardrail that it is likeliest to hurt, if that is enough to stop it
    harmed: Each[bool]


def check_guardrails(measured: Measurement, settings: Settings) -> Guardrails:
    variant, guardrail = measured.arms.variant.id, measured.arms.metric.is_guardrail
    worse = guardrail & measured.significance.worse
    harm = np.where(guardrail, 1 - measured.comparison.effect.p_beat_control, np.nan)
    failing = np.flatnonzero((harm >= settings.guardrail_bar) | worse)
    failing = failing[np.argsort(harm[failing])]
    failed = np.full(variant.max() + 1, NONE)
    failed[variant[failing]] = failing
    return Guardrails(failed, np.bincount(variant, worse) > 0)
