"""Copies of experiments, each with one answer applied, so that one more analysis tries them all."""

from dataclasses import replace

import numpy as np

from ...domain.definitions import MetricDefinition
from ...domain.design import Design
from ...domain.metric import Metric, Source
from ...inference.groups import Array, Groups
from ..measurement import Measurement
from ..observations import Observation
from .doubts import Option


def trial_portfolio(measured: Measurement, options: list[Option]) -> tuple[Design, Observation]:
    """One experiment for each arm of each option, in order."""
    arms = measured.arms
    subjects = np.concatenate([option.arms for option in options])
    experiments = arms.metric.experiment_id[subjects]
    rows = arms.by_experiment.rows_of(experiments)
    copy = np.repeat(np.arange(len(experiments)), arms.by_experiment.sizes[experiments])

    metric, variant = arms.metric[rows], arms.variant[rows]
    is_subject = metric.id == arms.metric.id[subjects][copy]
    option_of_copy = np.repeat(np.arange(len(options)), [len(option.arms) for option in options])
    for number, option in enumerate(options):
        _apply(option.answer, metric, is_subject & (option_of_copy[copy] == number))

    metric = replace(metric, id=_renumbered(copy, metric.id), experiment_id=copy)
    copied = replace(arms[rows], metric=metric, variant=replace(variant, id=_renumbered(copy, variant.id)))
    return Design(measured.experiments[experiments], copied), _observations_of(measured.observations, rows)


def _apply(answer: MetricDefinition, metric: Metric, rows: Array) -> None:
    if answer.role:
        metric.role[rows], metric.role_source[rows] = answer.role, Source.METRIC
    if answer.goal:
        metric.goal[rows], metric.goal_unknown[rows] = answer.goal, False
    if answer.repeats is not None:
        metric.repeats.allowed_for[rows] = answer.repeats
    if answer.returning is not None:
        metric.repeats.same_people_return[rows] = answer.returning


def _renumbered(copy: Array, ids: Array) -> Array:
    return np.unique(copy * (ids.max() + 1) + ids, return_inverse=True)[1]


def _observations_of(observations: Observation, arms: Array) -> Observation:
    """Those of each of these arms in turn, numbered by its place among them."""
    by_arm = np.argsort(observations.arm, kind="stable")
    groups = Groups(observations.arm[by_arm])
    return replace(observations[by_arm[groups.rows_of(arms)]], arm=np.repeat(np.arange(len(arms)), groups.sizes[arms]))
