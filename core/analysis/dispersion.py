"""The dispersion φ with which each arm's posterior is built."""

from dataclasses import dataclass

import numpy as np

from ..batch import Batch, Each
from ..domain.design import Arm
from ..models import Sums
from .strata.noise import DailyNoise


@dataclass(frozen=True, eq=False)
class Dispersion(Batch):
    value: Each[float]  # NaN where nothing shows it
    degrees_of_freedom: Each[float]


def settle_dispersion(arms: Arm, sums: Sums, noise: DailyNoise) -> Dispersion:
    """What the sums show, inflated by what the days show. A mean without an sd takes all of it from the days."""
    own = arms.ask_model(lambda model, sums: model.dispersion(sums), sums)
    from_days = np.isnan(own)
    return Dispersion(
        value=np.where(from_days, noise.dispersion, own * noise.inflation),
        degrees_of_freedom=np.where(from_days, noise.degrees_of_freedom, sums.size - 1),
    )
