"""What the numbers and the name say of each metric's fitness to decide."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..batch import Batch, Each
from ..domain.metric import Stage
from ..inference.groups import Array, Groups
from .names import read_name
from .numbering import Numbering

FEWEST_DAYS = 7  # from which a mean without an sd can take its variance
FEWEST_EXCEPTIONS = 5  # that an arm would have shown at the others' rate, if its 0% or 100% were not by design
# None or all of an arm can truly buy, sign up or ask for a refund. A click on something that only one arm has cannot.
OPEN_TO_DESIGN = [Stage.UNKNOWN, Stage.CLICK, Stage.VIEW]


@dataclass(frozen=True, eq=False)
class Fitness(Batch):
    stage: Each[Stage]
    is_trait: Each[bool]
    by_design: Each[bool]
    outdated: Each[bool]
    has_variance: Each[bool]
    covers_everyone: Each[bool]  # it is not about a later step's visitors only
    share: Each[float]  # of visitors who converted


def assess_fitness(rows: Numbering, experiments: Groups, names: Array, models: Array) -> Fitness:
    table = rows.table
    codes, distinct = pd.factorize(names)
    stage, is_trait = np.array([(says.stage, says.is_trait) for says in map(read_name, distinct)])[codes].T
    stage = np.where([model.is_conditional for model in models], np.maximum(stage, Stage.PER_ORDER), stage)
    is_proportion = np.array([model.is_proportion for model in models])
    counts_events = np.array([model.counts_events for model in models])

    metrics = Groups(rows.metric[rows.a_row_of_each(rows.arm)])
    visitors, conversions = (np.bincount(rows.arm, table[name].fillna(0)) for name in ("visitors", "conversions"))
    reach = np.full(len(names), np.nan)
    np.fmax.at(reach, rows.metric, table["visitors"].to_numpy())
    has_sd = np.bincount(rows.metric, table["sd"].notna() | table["order_count"].notna()) > 0
    with np.errstate(all="ignore"):
        return Fitness(
            stage=stage,
            is_trait=is_trait.astype(bool),
            by_design=is_proportion & np.isin(stage, OPEN_TO_DESIGN) & _all_or_nothing(visitors, conversions, metrics),
            outdated=np.bincount(rows.metric, table["outdated"]) > 0,
            has_variance=counts_events | has_sd | _has_a_week(rows, ~(counts_events | has_sd)),
            covers_everyone=~(reach < experiments.max(reach)[experiments.of] / 2),
            share=np.where(is_proportion, metrics.sum(conversions) / metrics.sum(visitors), np.nan),
        )


def _has_a_week(rows: Numbering, wanted: Array) -> Array:
    """For each metric that is wanted, whether it has enough days to show its variance."""
    own = wanted[rows.metric] & ~np.isnan(rows.time)
    metric_and_day = np.unique(np.c_[rows.metric[own], rows.time[own]], axis=0)
    return np.bincount(metric_and_day[:, 0].astype(int), minlength=len(wanted)) >= FEWEST_DAYS


def _all_or_nothing(visitors: Array, conversions: Array, metrics: Groups) -> Array:
    """Whether some arm is at 0% or 100% and chance cannot explain it, or everyone is at 100%."""
    failures, everyone = visitors - conversions, metrics.sum(visitors)[metrics.of]
    extreme = np.zeros(len(visitors), bool)
    for count in (conversions, failures):
        expected = visitors * metrics.sum(count)[metrics.of] / np.maximum(everyone - visitors, 1)
        extreme |= (count == 0) & (expected >= FEWEST_EXCEPTIONS)
    return metrics.any(extreme) | ((metrics.sum(failures) == 0) & (metrics.sum(conversions) > 0))
