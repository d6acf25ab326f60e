"""What was tested, with every definition settled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..batch import Batch, Each
from ..inference.groups import Array, Groups
from ..models import Model, Sums
from .experiment import Experiment, Variant
from .metric import Metric


@dataclass(frozen=True, eq=False)
class Arm(Batch):
    """One variant on one metric. Arms are sorted by experiment, then by metric, then by variant."""

    metric: Metric
    variant: Variant
    prior_first: Each[float]  # the two parameters of the prior, in the model's own terms; NaN for its default
    prior_second: Each[float]

    @cached_property
    def by_experiment(self) -> Groups:
        return Groups(self.metric.experiment_id)

    @cached_property
    def by_metric(self) -> Groups:
        return Groups(self.metric.id)

    @cached_property
    def by_model(self) -> list[tuple[Model, Array]]:
        """Each model in use, with its rows."""
        codes, models = pd.factorize(self.metric.model[self.by_metric.first])
        return [(model, np.flatnonzero(codes[self.by_metric.of] == code)) for code, model in enumerate(models)]

    @cached_property
    def control(self) -> Array:
        """For each arm, the row of its control."""
        return self.by_metric.argmax(self.variant.is_control.astype(float))[self.by_metric.of]

    def peers(self, arm: int) -> slice:
        """The rows of all variants on the same metric as this one."""
        metrics = self.by_metric
        return slice(metrics.first[metrics.of[arm]], metrics.last[metrics.of[arm]] + 1)

    def ask_model(self, question: Callable[..., Any], *columns: Any) -> Array:
        """For each arm, the answer of `question(model, *columns)`, which is asked once for each model's rows."""
        if len(self.by_model) == 1:
            return np.broadcast_to(question(self.by_model[0][0], *columns), len(self))
        parts = [question(model, *(column[rows] for column in columns)) for model, rows in self.by_model]
        answers = np.empty(len(self), np.result_type(*parts))
        for (_, rows), part in zip(self.by_model, parts, strict=True):
            answers[rows] = part
        return answers

    def merit(self, sums: Sums) -> Array:
        """The raw rate, signed so that higher is better."""
        return sums.rate * self.ask_model(lambda model: model.direction) * self.metric.sign

    def regrouped(self, metric_id: Array) -> "Arm":
        """The same arms, compared within other groups: a day's, or a segment's."""
        return replace(self, metric=replace(self.metric, id=metric_id))


@dataclass(frozen=True, eq=False)
class Design:
    experiments: Experiment
    arms: Arm
    overlaps: pd.DataFrame | None = None  # the people whom experiments share, as `overlaps_in` gives them
