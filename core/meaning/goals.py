"""Which way is better for each metric."""

import re

import numpy as np
import pandas as pd

from ..batch import choose
from ..domain.metric import Goal
from ..domain.settings import Settings
from ..inference.groups import Array
from ..models import MODELS

UNWANTED = (
    r"churn(?:ed|s)?|bounc(?:e|es|ed)|errors?|crash(?:es|ed)?|fail(?:s|ed|ures?)|latency|wait(?:s|ing)?|refund(?:s|ed)?"
    r"|cancel(?:s|l?ed|l?ations?)?|unsub(?:s|scribe[sd]?)?|uninstalls?|complaints?|abandon(?:s|ed|ments?)?|chargebacks?"
    r"|drop ?offs?|(?:load|response) time"
)
# Words that turn such a name round, or make it something else: "crash free", "waiting list".
EXCEPT = r"no|non|not|free|without|saved?|recover\w*|prevent\w*|avoid\w*|resolved|list|flow|\w+ page|to|until|before"


def lower_is_better(table: pd.DataFrame) -> np.ndarray:
    """For each row: as its `goal` says or, without one, whether it is a wait or is named for something unwanted."""
    codes, names = pd.factorize(table["metric"])
    words = [re.sub(r"[_\W]+|(?<=[a-z])(?=[A-Z])", " ", name).lower() for name in names]
    unwanted = [re.search(rf"\b(?:{UNWANTED})\b", name) and not re.search(rf"\b(?:{EXCEPT})\b", name) for name in words]
    assumed = (
        np.array(unwanted, bool)[codes]
        | table["model"].isin([name for name, model in MODELS.items() if model.direction < 0]).to_numpy()
    )
    return np.where(table["goal"].isna(), assumed, table["goal"].eq("lower"))


def settle_goals(
    experiments: Array, names: Array, models: Array, stated: Array, settings: Settings
) -> tuple[Array, Array]:
    stated = stated.copy()
    for experiment, by_metric in settings.goal_of.items():
        for metric, goal in by_metric.items():
            stated[(experiments == experiment) & (names == metric)] = goal
    lower = lower_is_better(
        pd.DataFrame({"metric": names, "model": [m.name for m in models], "goal": stated}, dtype=object)
    )
    return choose([(lower, Goal.LOWER)], Goal.HIGHER), pd.isna(stated)
