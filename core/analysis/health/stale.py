"""A running experiment whose data stops well before the others'."""

from functools import cached_property

import numpy as np

from ...domain.verdict import Flag
from ...inference.groups import Array
from ...wording import plural
from .check import Check


class Stale(Check):
    flag = Flag.STALE
    title = "Data stops early"
    fix = "Mark it as ended if it has, or check the export."

    @cached_property
    def days_behind(self) -> Array:
        experiments = self.arms.by_experiment
        last_date = np.where(self.arms.metric.dated, self.measured.strata.calendar.last_time, np.nan)
        return np.fmax.reduce(last_date) - experiments.max(last_date)[experiments.of]

    def shows(self) -> Array:
        running = ~self.measured.experiments.ended[self.arms.metric.experiment_id]
        running &= ~self.measured.progress.plan_ended
        return running & (self.days_behind > self.settings.stale_days)

    def message(self, arm: int) -> str:
        return f"Its data stops {plural(self.days_behind[arm], 'day')} before the newest experiment's."
