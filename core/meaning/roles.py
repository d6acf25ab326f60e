"""Which metric decides each experiment, and which are its guardrails."""

import numpy as np
import pandas as pd

from ..batch import choose
from ..domain.metric import Role
from ..domain.settings import Settings
from ..inference.groups import Array, Groups
from .numbering import Numbering


def settle_roles(
    rows: Numbering, experiment_id: Array, experiments: Array, names: Array, models: Array, settings: Settings
) -> tuple[Array, Array]:
    """Each metric's role, and for each experiment whether its primary metric was guessed."""
    groups, stated = Groups(experiment_id), rows.latest_text("role", rows.metric)
    guardrail = stated == Role.GUARDRAIL
    named = [
        names == np.array([settings.primary_of.get(name) for name in experiments], object),
        names == settings.primary,
        stated == Role.PRIMARY,
    ]
    has_sd = np.bincount(rows.metric, rows.table["sd"].notna()) > 0
    days = pd.Series(rows.time).groupby(rows.metric).nunique().to_numpy() if len(groups) < len(names) else 0
    guesses = [
        ~guardrail,
        pd.isna(stated),
        np.array([model.is_proportion for model in models]),
        np.array([model.counts_events for model in models]) | has_sd | (days >= 7),
    ]
    primary = np.zeros(len(names), bool)
    primary[first_preferred(groups, [*named, *guesses])] = True
    roles = choose([(primary, Role.PRIMARY), (guardrail, Role.GUARDRAIL)], Role.SECONDARY)
    return roles, (groups.sizes > 1) & ~groups.any(np.any(named, axis=0))


def first_preferred(groups: Groups, preferences: list[Array]) -> Array:
    """In each group, narrow the rows by each preference in turn that some of them meet. The first row left wins."""
    left = np.ones(len(groups.of), bool)
    for preferred in preferences:
        left &= preferred | ~groups.any(left & preferred)[groups.of]
    return groups.argmax(left.astype(float))
