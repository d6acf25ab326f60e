"""Each arm's prior: its row's own, else its metric's in the settings, else the model's default."""

from dataclasses import replace

import numpy as np

from ..domain.design import Arm
from ..domain.settings import Settings
from ..wording import quoted
from .statements import Names


def with_priors(arms: Arm, settings: Settings) -> Arm:
    """`arms` come with what their rows state. A prior that its metric cannot have raises a ValueError."""
    typical, strength, first, second = np.full((4, len(arms)), np.nan)
    for named, prior in Names(arms.metric.name).matches(settings.priors):
        typical[named], strength[named] = prior.typical, prior.strength

    for model, rows in arms.by_model:
        impossible = rows[~np.isnan(typical[rows]) & ~model.allows(typical[rows])]
        if len(impossible):
            raise ValueError(
                f"The prior for {quoted(arms.metric.name[impossible[0]])} cannot be {typical[impossible[0]]:g}. "
                "Give a typical value above 0, and for a conversion rate below 1: 0.05 is 5%."
            )
        stated = arms.prior_first[rows], arms.prior_second[rows]
        first[rows], second[rows] = model.prior(typical[rows], strength[rows], stated)
    return replace(arms, prior_first=first, prior_second=second)
