"""What the numbers say of each metric's fitness to decide."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..batch import Batch, Each
from ..inference.groups import Array, Groups
from .names import Stage, read_name
from .numbering import Numbering

FEWEST_DAYS = 7  # from which a mean without an sd can take its variance
FEWEST_EXCEPTIONS = 5  # that an arm would have shown at the others' rate, if its 0% or 100% were not by design
TELLING_STAGES = [Stage.PROFIT, Stage.REVENUE, Stage.PURCHASE, Stage.CONVERSION, Stage.UNWANTED]


@dataclass(frozen=True, eq=False)
class Fitness(Batch):
    is_outcome: Each[bool] = True
    has_variance: Each[bool] = True
    covers_everyone: Each[bool] = True  # it is not about a later step's visitors only
    stage: Each[int] = Stage.UNKNOWN
    share: Each[float] = np.nan  # of visitors who converted


def assess_fitness(rows: Numbering, experiments: Groups, names: Array, models: Array) -> Fitness:
    if len(experiments) == len(names):  # each has one metric, so there is nothing to choose
        return Fitness.blank(len(names))
    table = rows.table
    stage, is_trait = np.array([(says.stage, says.is_trait) for says in map(read_name, names)]).T
    visitors, conversions = (np.bincount(rows.arm, table[name].fillna(0)) for name in ("visitors", "conversions"))
    metrics = Groups(rows.metric[rows.a_row_of_each(rows.arm)])
    is_proportion = np.array([model.is_proportion for model in models])
    # None or all of an arm can truly buy, or ask for a refund.
    by_design = is_proportion & _all_or_nothing(visitors, conversions, metrics) & ~np.isin(stage, TELLING_STAGES)

    has_sd = np.bincount(rows.metric, table["sd"].notna() | table["order_count"].notna()) > 0
    days = pd.Series(rows.time).groupby(rows.metric).nunique().to_numpy()
    reach = pd.Series(table["visitors"].to_numpy()).groupby(rows.metric).max().to_numpy()
    with np.errstate(invalid="ignore"):
        return Fitness(
            is_outcome=~(is_trait.astype(bool) | by_design),
            has_variance=np.array([model.counts_events for model in models]) | has_sd | (days >= FEWEST_DAYS),
            covers_everyone=~(reach < experiments.max(reach)[experiments.of] / 2),
            stage=stage,
            share=np.where(is_proportion, metrics.sum(conversions) / metrics.sum(visitors), np.nan),
        )


def _all_or_nothing(visitors: Array, conversions: Array, metrics: Groups) -> Array:
    """Whether some arm is at 0% or 100% and chance cannot explain it, or everyone is at 100%."""
    failures, everyone = visitors - conversions, metrics.sum(visitors)[metrics.of]
    extreme = np.zeros(len(visitors), bool)
    for count in (conversions, failures):
        expected = visitors * metrics.sum(count)[metrics.of] / np.maximum(everyone - visitors, 1)
        extreme |= (count == 0) & (expected >= FEWEST_EXCEPTIONS)
    return metrics.any(extreme) | (metrics.sum(failures) == 0)
