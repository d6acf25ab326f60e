"""Copies of experiments, to be changed and analysed as a portfolio of their own."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..domain.design import Design
from ..inference.groups import Array, Groups
from .measurement import Measurement
from .observations import Observation


class Copies(NamedTuple):
    design: Design
    observations: Observation
    originals: Array  # for each of the design's arms, the row that it was copied from


def copies_of(measured: Measurement, experiments: Array) -> Copies:
    """One for each of these `experiments`, in order. The same one may be asked for several times."""
    by_experiment = measured.arms.by_experiment
    rows = by_experiment.rows_of(experiments)
    copy = np.repeat(np.arange(len(experiments)), by_experiment.sizes[experiments])
    arms = measured.arms[rows]
    arms = replace(
        arms,
        metric=replace(arms.metric, id=_renumbered(copy, arms.metric.id), experiment_id=copy),
        variant=replace(arms.variant, id=_renumbered(copy, arms.variant.id)),
    )
    return Copies(Design(measured.experiments[experiments], arms), observations_of(measured.observations, rows), rows)


def _renumbered(copy: Array, ids: Array) -> Array:
    return np.unique(copy * (ids.max() + 1) + ids, return_inverse=True)[1]


def observations_of(observations: Observation, arms: Array) -> Observation:
    """Those of each of these arms in turn, numbered by its place among them."""
    by_arm = np.argsort(observations.arm, kind="stable")
    groups = Groups(observations.arm[by_arm])
    return replace(observations[by_arm[groups.rows_of(arms)]], arm=np.repeat(np.arange(len(arms)), groups.sizes[arms]))
