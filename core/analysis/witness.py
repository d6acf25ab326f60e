"""Money is slow to give a clear result. Where it decides only by a guess, purchases may speak for it if it agrees."""

from dataclasses import replace

import numpy as np

from ..domain.design import Arm, Design
from ..domain.metric import Role, Source, Stage
from ..domain.settings import Settings
from ..inference.groups import Array
from ..models import Sums
from .bar import bar_for
from .comparison import Comparison
from .progress import Progress

AGREEMENT = 0.8  # how likely the money must be to have moved the same way


def with_purchases_as_witness(
    design: Design, totals: Sums, comparison: Comparison, progress: Progress, settings: Settings
) -> Arm:
    """The arms, with purchases as primary wherever they are clear, the money is not, and the two agree."""
    arms, experiments, metric = design.arms, design.arms.by_experiment, design.arms.metric
    guessed = design.experiments.primary_guessed & np.isnan(design.experiments.protocol.margin)  # a margin is for one
    money = metric.is_primary & (metric.stage <= Stage.REVENUE) & guessed[experiments.of]
    if not money.any():
        return arms
    witness = _purchases(arms, totals, experiments.any(money)[experiments.of])

    chance, bar = comparison.effect.p_beat_control, bar_for(arms.by_metric.sizes[metric.id], settings)
    wins, loses = chance >= progress.needed, chance <= 1 - bar
    on_money = np.bincount(arms.variant.id, np.where(money, chance, 0))[arms.variant.id]
    agrees = (wins & (on_money >= AGREEMENT)) | (loses & (on_money <= 1 - AGREEMENT))
    objects = (wins | loses) & (money | (witness & ~agrees))
    switched = (experiments.any(witness & agrees) & ~experiments.any(objects))[experiments.of]
    if not switched.any():
        return arms
    role = metric.role.copy()
    role[switched & money], role[switched & witness] = Role.SECONDARY, Role.PRIMARY
    return replace(arms, metric=replace(metric, role=role))


def _purchases(arms: Arm, totals: Sums, among: Array) -> Array:
    """Marks, in each experiment, the share of all visitors who bought, if there is one and it has no role."""
    metric, experiments = arms.metric, arms.by_experiment
    reach = arms.by_metric.sum(totals.visitors)[metric.id]
    fit = among & np.isin(metric.stage, [Stage.PURCHASE, Stage.CONVERSION]) & metric.is_outcome & ~metric.outdated
    fit &= arms.ask_model(lambda model: model.is_proportion) & (reach >= experiments.max(reach)[experiments.of] / 2)
    fit[fit] = metric.role_source[fit] == Source.GUESS
    nearest = experiments.argmax(np.where(fit, -metric.stage, np.nan))
    return fit & (metric.id == metric.id[nearest][experiments.of])
