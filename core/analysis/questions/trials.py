"""Copies of experiments, each with one answer applied, so that one more analysis tries them all."""

from dataclasses import replace

import numpy as np

from ...domain.definitions import MetricDefinition
from ...domain.design import Design
from ...domain.forms import USUAL_CAP
from ...domain.metric import Metric, Source
from ...inference.groups import Array
from ..copies import copies_of, observations_of
from ..measurement import Measurement
from ..observations import Observation
from .doubts import Option


def trial_portfolio(
    measured: Measurement, options: list[Option], capped: Observation | None
) -> tuple[Design, Observation]:
    """One experiment for each arm of each option, in order."""
    metric = measured.arms.metric
    subjects = np.concatenate([option.arms for option in options])
    design, observations, originals = copies_of(measured, metric.experiment_id[subjects])
    copy = design.arms.metric.experiment_id

    is_subject = metric.id[originals] == metric.id[subjects][copy]
    option_of_copy = np.repeat(np.arange(len(options)), [len(option.arms) for option in options])
    for number, option in enumerate(options):
        _apply(option.answer, design.arms.metric, is_subject & (option_of_copy[copy] == number))
    if capped is not None:  # its arms are numbered after the others
        both = Observation.joined(measured.observations, replace(capped, arm=capped.arm + len(metric)))
        is_capped = (design.arms.metric.cap == USUAL_CAP) & np.isnan(metric.cap[originals])
        observations = observations_of(both, originals + len(metric) * is_capped)
    return design, observations


def _apply(answer: MetricDefinition, metric: Metric, rows: Array) -> None:
    if answer.role:
        metric.role[rows], metric.role_source[rows] = answer.role, Source.METRIC
    if answer.goal:
        metric.goal[rows], metric.goal_unknown[rows] = answer.goal, False
    if answer.cap:
        metric.cap[rows] = answer.cap
    if answer.repeats is not None:
        metric.repeats.allowed_for[rows] = answer.repeats
    if answer.returning is not None:
        metric.repeats.same_people_return[rows] = answer.returning
