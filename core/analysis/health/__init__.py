"""Health checks on the data itself, one a file."""

from dataclasses import dataclass

import numpy as np

from ...batch import Batch, Each
from ...domain.settings import Settings
from ...domain.verdict import Flag
from ...inference.groups import Array
from ..measurement import Measurement
from .check import Check
from .crossover import Crossover
from .drift import DriftingLift
from .imbalance import Imbalance
from .interaction import Interaction
from .large_lift import LargeLift
from .no_outcome import NoOutcome
from .no_spread import NoSpread
from .not_as_defined import NotAsDefined
from .outage import TrackingOutage
from .outdated import Outdated
from .outlier import Outlier
from .overdispersed import Overdispersed
from .reversed import ReversedLift
from .simpson import SimpsonsParadox
from .split_changed import SplitChanged
from .srm import SampleRatioMismatch, UnevenDelivery
from .stale import Stale

_LISTED: list[type[Check]] = [
    SampleRatioMismatch,
    UnevenDelivery,
    SplitChanged,
    TrackingOutage,
    SimpsonsParadox,
    NoSpread,
    NoOutcome,
    Outdated,
    Interaction,
    Imbalance,
    NotAsDefined,
    ReversedLift,
    DriftingLift,
    Overdispersed,
    Outlier,
    Crossover,
    LargeLift,
    Stale,
]
CHECKS: dict[str, type[Check]] = {check.flag: check for check in _LISTED}


@dataclass(frozen=True, eq=False)
class Finding(Batch):
    """A check that an experiment fails."""

    experiment_id: Each[int]
    arm: Each[int]  # where it shows
    flag: Each[Flag]
    blocks: Each[bool]
    message: Each[str]

    def broken(self, experiments: int) -> Array:
        """For each experiment, whether a finding blocks its verdict."""
        return np.bincount(self.experiment_id, self.blocks, experiments) > 0


def run_checks(measured: Measurement, settings: Settings) -> Finding:
    """Sorted by experiment, with blocking findings first."""
    checks = [check(measured, settings) for check in CHECKS.values()]
    places = [(check, _most_telling(check)) for check in checks]
    rows = np.concatenate([arms for _, arms in places])
    findings = Finding(
        experiment_id=measured.arms.metric.experiment_id[rows],
        arm=rows,
        flag=np.array([check.flag for check, arms in places for _ in arms], object),
        blocks=np.concatenate([check.blocks()[arms] for check, arms in places]),
        message=np.array([check.message(arm) for check, arms in places for arm in arms.tolist()], object),
    )
    return findings[np.lexsort((~findings.blocks, findings.experiment_id))]


def _most_telling(check: Check) -> Array:
    """One faulty arm in each experiment: where it blocks, else on the primary metric, else the first."""
    rows, metric = np.flatnonzero(check.shows()), check.arms.metric
    rows = rows[np.lexsort((~metric.is_primary[rows], ~check.blocks()[rows]))]
    return rows[np.unique(metric.experiment_id[rows], return_index=True)[1]]
