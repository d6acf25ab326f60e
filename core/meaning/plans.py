"""Each experiment's plan, and what is said of its purpose."""

import numpy as np
import pandas as pd

from ..domain.definitions import ExperimentDefinition
from ..domain.experiment import Protocol
from ..domain.settings import Settings
from ..inference.groups import Array
from .statements import Names


def stated_for(names: Array, settings: Settings) -> dict[str, Array]:
    """For each field of a definition: each experiment's value, or None."""
    stated = {field: np.full(len(names), None) for field in ExperimentDefinition.model_fields}
    for [row, *_], definition in Names(names).matches(settings.experiments):
        for field in definition.model_fields_set:
            stated[field][row] = getattr(definition, field)
    return stated


def settle_protocols(stated: dict[str, Array], control_guessed: Array, settings: Settings) -> Protocol:
    """No plan is shorter than the days that any call needs. A margin means nothing without a control."""

    def length(days: Array) -> Array:
        return np.where(days > 0, np.maximum(days, np.ceil(settings.min_days)), np.nan)

    days = otherwise(stated["planned_days"], settings.planned_days).astype(float)
    margin = stated["margin"].astype(float)
    return Protocol(
        days=length(days),
        first_days=length(otherwise(stated["first_planned_days"], days).astype(float)),
        bar=stated["bar"].astype(float),
        margin=np.where((margin > 0) & ~control_guessed, margin, np.nan),
    )


def otherwise(stated: Array, fallback: Array | float) -> Array:
    return np.where(pd.isna(stated), fallback, stated)
