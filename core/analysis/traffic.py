"""The traffic split: whether it follows the plan, and which plan it looks like when it does not."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..batch import Batch, Each
from ..domain.design import Arm
from ..domain.settings import Settings
from ..inference.groups import Array, Groups
from ..models import Sums
from .strata.split_history import SplitHistory

USUAL_PERCENTAGES = [1, 2, 5, 10, 15, 20, 25, 30, 100 / 3, 40, 50, 60, 200 / 3, 70, 75, 80, 85, 90, 95, 98, 99]
SESSIONS_PER_PERSON = 50  # E[s²] / E[s], by which χ² grows when people bring s sessions each; a generous allowance


@dataclass(frozen=True, eq=False)
class Traffic(Batch):
    """One row a variant, in the order of their ids."""

    arm: Each[int]  # its row in the metric that counts the most visitors, on which the split is judged
    share: Each[float]
    planned: Each[float]
    starved: Each[bool]  # it has no traffic, though the plan gives it some
    off_plan: Each[bool]  # its experiment's split is
    excusable: Each[bool]  # it is a split of sessions, and people with many of them could explain it
    suggested: Each[float]  # for a split that is off plan: the usual plan that fits, or else the share itself
    usual: Each[bool]  # a usual plan fits


def split_p(visitors: Array, shares: Array, groups: Groups, design_effect: float = 1) -> Array:
    """The p-value of Pearson's test of each group's visitors against its planned shares."""
    expected = shares * groups.sum(visitors)[groups.of]
    with np.errstate(all="ignore"):
        terms = np.where(visitors == expected, 0, (visitors - expected) ** 2 / expected)
    return special.chdtrc(np.maximum(groups.sum(shares > 0) - 1, 1), groups.sum(terms) / design_effect)


def check_traffic(arms: Arm, totals: Sums, history: SplitHistory, settings: Settings) -> Traffic:
    metrics, experiments = arms.by_metric, arms.by_experiment
    fullest = experiments.argmax(metrics.sum(totals.visitors)[metrics.of])
    rows = np.flatnonzero(metrics.of == metrics.of[fullest][experiments.of])
    groups, visitors = Groups(experiments.of[rows]), history.steady_visitors[rows]

    planned = _shares(np.nan_to_num(arms.variant.allocation[rows], nan=1), groups)
    has_traffic = totals.size[rows] > 0
    starved = ~has_traffic & (planned > 0) & groups.any(has_traffic)[groups.of]
    off_plan = ((split_p(visitors, planned, groups) < settings.split_p) | groups.any(starved))[groups.of]
    explained = (split_p(visitors, planned, groups, SESSIONS_PER_PERSON) >= settings.split_p) & ~groups.any(starved)
    excusable = off_plan & arms.metric.repeats.of_size[rows] & explained[groups.of]

    suggested, usual = np.full(len(rows), np.nan), np.zeros(len(rows), bool)
    if (odd := off_plan & groups.all(visitors > 0)[groups.of]).any():
        suggested[odd], usual[odd] = _nearest_plan(visitors[odd], Groups(groups.of[odd]), settings)
    return Traffic(rows, _shares(visitors, groups), planned, starved, off_plan, excusable, suggested, usual)


def _shares(amounts: Array, groups: Groups) -> Array:
    with np.errstate(invalid="ignore"):
        return amounts / groups.sum(amounts)[groups.of]


def _nearest_plan(visitors: Array, groups: Groups, settings: Settings) -> tuple[Array, Array]:
    """The usual plan that fits best, and whether it fits at all. Where none does, the observed shares."""
    share = _shares(visitors, groups)
    plans = _usual_plans(share, groups)
    closest = groups.sum((share - plans) ** 2 / plans).argmin(axis=0)
    nearest = plans[closest[groups.of], np.arange(len(share))]
    fits = (split_p(visitors, nearest, groups) >= settings.split_p)[groups.of]
    return np.where(fits, nearest, share), fits


def _usual_plans(share: Array, groups: Groups) -> Array:
    """One plan a row: the odd variant out gets a usual share and the others the rest, or all get whole tenths."""
    others, usual = groups.sizes[groups.of] - 1, np.array(USUAL_PERCENTAGES)[:, None] / 100
    odd_one = np.zeros(len(share), bool)
    odd_one[groups.argmax(np.abs(share - 1 / (others + 1)))] = True
    plans = np.where(odd_one, usual, (1 - usual) / others)

    # Among several variants, people hold one back or favour one. Any other plan gives way to the first.
    plans = np.where((others == 1) | (usual <= 0.1) | (usual >= 0.5), plans, plans[0])
    tenths = np.maximum(np.round(share * 10), 1)
    return np.vstack([plans, np.where(groups.sum(tenths)[groups.of] == 10, tenths / 10, plans[0])])
