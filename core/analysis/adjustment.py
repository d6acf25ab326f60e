"""Each arm's sums once its people's history is allowed for, and how much of its variance that leaves."""

from dataclasses import dataclass, replace

import numpy as np

from ..batch import Batch, Each
from ..domain.design import Arm
from ..models import Sums


@dataclass(frozen=True, eq=False)
class Adjusted(Batch):
    sums: Sums  # only the total has moved
    variance_left: Each[float]  # 1 without history


def adjust_for_history(arms: Arm, sums: Sums) -> Adjusted:
    """A metric is adjusted in all of its arms or in none. The slopes were fitted when its people were counted."""
    wanted = arms.metric.uses_history & (sums.squares_left > 0)
    if not wanted.any():
        return Adjusted(sums, np.ones(len(arms)))
    metrics = arms.by_metric
    with np.errstate(all="ignore"):
        # The people of one segment or one week are not average, and must not be made to look it.
        shared = (metrics.sum(sums.shift) / metrics.sum(sums.visitors))[metrics.of]
        moved = replace(sums, total=sums.total + sums.shift - sums.visitors * shared)
        left = arms.ask_model(lambda model, sums: model.variance_left(sums), sums)
        possible = arms.ask_model(lambda model, sums: model.allows(model.observed(sums)), moved)
    keeps_its_sign = (moved.total > 0) == (sums.total > 0)
    sound = wanted & possible & keeps_its_sign & (left > 0) & np.isfinite(left)
    applies = sound & metrics.all(sound | (sums.size == 0))[metrics.of]
    return Adjusted(replace(sums, total=np.where(applies, moved.total, sums.total)), np.where(applies, left, 1))
