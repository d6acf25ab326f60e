"""Which way is better for each metric."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..batch import choose
from ..domain.metric import Goal, Source
from ..inference.groups import Array
from ..models import MODELS, Model
from .names import read_name
from .statements import Statements


class Goals(NamedTuple):
    goal: Array
    source: Array
    unknown: Array
    contested: Array


@lru_cache(4096)
def suggested_goal(name: str, model: Model) -> Goal | None:
    """A wait or a cost is better lower. Otherwise the name may tell."""
    return Goal.LOWER if model.direction < 0 else read_name(name).goal


def settle_goals(names: Array, models: Array, statements: Statements) -> Goals:
    """Where nothing tells, higher is taken to be better."""
    stated, source = statements.settled("goal")
    suggested = np.array(list(map(suggested_goal, names, models)), object)
    guessed = source == Source.GUESS
    lower = np.where(guessed, suggested, stated) == Goal.LOWER
    unknown = guessed & pd.isna(suggested)
    contested = unknown.copy()
    contested[unknown] = [read_name(name).is_contested for name in names[unknown]]
    return Goals(choose([(lower, Goal.LOWER)], Goal.HIGHER), source, unknown, contested)


def lower_is_better(table: pd.DataFrame) -> Array:
    """For each row of a counts table, going by the table alone."""
    kinds = table.groupby(["metric", "model"], sort=False)
    suggested = np.array([suggested_goal(name, MODELS[model]) == Goal.LOWER for name, model in kinds.groups], bool)
    return np.where(table["goal"].isna(), suggested[kinds.ngroup()], table["goal"].eq(Goal.LOWER))
