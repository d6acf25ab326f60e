"""Copies of experiments, each with one answer applied, so that one more analysis tries them all."""

import numpy as np

from ...domain.definitions import MetricDefinition
from ...domain.design import Design
from ...domain.metric import Metric, Source
from ...inference.groups import Array
from ..copies import copies_of
from ..measurement import Measurement
from ..observations import Observation
from .doubts import Option


def trial_portfolio(measured: Measurement, options: list[Option]) -> tuple[Design, Observation]:
    """One experiment for each arm of each option, in order."""
    metric = measured.arms.metric
    subjects = np.concatenate([option.arms for option in options])
    design, observations, originals = copies_of(measured, metric.experiment_id[subjects])
    copy = design.arms.metric.experiment_id

    is_subject = metric.id[originals] == metric.id[subjects][copy]
    option_of_copy = np.repeat(np.arange(len(options)), [len(option.arms) for option in options])
    for number, option in enumerate(options):
        _apply(option.answer, design.arms.metric, is_subject & (option_of_copy[copy] == number))
    return design, observations


def _apply(answer: MetricDefinition, metric: Metric, rows: Array) -> None:
    if answer.role:
        metric.role[rows], metric.role_source[rows] = answer.role, Source.METRIC
    if answer.goal:
        metric.goal[rows], metric.goal_unknown[rows] = answer.goal, False
    if answer.repeats is not None:
        metric.repeats.allowed_for[rows] = answer.repeats
    if answer.returning is not None:
        metric.repeats.same_people_return[rows] = answer.returning
