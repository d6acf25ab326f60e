"""Where each metric's data stands in its experiment's plan, and the bar that goes with that."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..batch import Batch, Each
from ..domain.design import Arm, Design
from ..domain.settings import Settings
from ..inference.groups import Array
from ..models import Sums
from .bar import Boundary, boundary
from .observations import Observation
from .strata.calendar import Calendar


@dataclass(frozen=True, eq=False)
class Progress(Batch):
    """One row an arm, as if its metric were the one that decides."""

    boundary: Boundary
    needed: Each[float]  # the chance that a winner needs today
    last_day: Each[float]  # that of the plan's final call, once there is data for it

    @property
    def plan_ended(self) -> Each[bool]:
        return ~np.isnan(self.last_day)


def track_progress(
    design: Design, observations: Observation, totals: Sums, calendar: Calendar, settings: Settings
) -> Progress:
    arms, metrics = design.arms, design.arms.by_metric
    experiment = arms.metric.experiment_id
    protocol, variants = design.experiments.protocol[experiment], metrics.sum(totals.size > 0)[metrics.of]
    bars = boundary(protocol, variants, settings, design.experiments.control_guessed[experiment])
    is_last = calendar.days == _first_look_from(protocol.first_days, arms, observations, calendar)
    day = np.asarray(np.where(is_last, protocol.first_days, calendar.days))
    return Progress(
        boundary=bars,
        needed=special.ndtr(bars.score(day)),
        last_day=_first_look_from(protocol.days, arms, observations, calendar),
    )


def _first_look_from(day: Array, arms: Arm, observations: Observation, calendar: Calendar) -> Array:
    """For each arm, the first day of its metric's data that is not before `day`. NaN if there is none yet.

    Weekly snapshots or a gap may skip a plan's last day, and the next day with data then stands for it.
    """
    found = np.full(len(arms.by_metric), np.nan)
    if (reached := calendar.days >= day).any():
        rows = np.flatnonzero(reached[observations.arm])
        arm = observations.arm[rows]
        days = day_of(observations.time[rows], calendar[arm])
        np.fmin.at(found, arms.metric.id[arm], np.where(days >= day[arm], days, np.nan))
    return found[arms.metric.id]


def day_of(time: Array, calendar: Calendar) -> Array:
    """The day of the test on which each time falls, counting from 1."""
    return calendar.days - np.floor(calendar.last_time - time)
