"""From an arm's sums, prior and spread to its posterior."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..domain.settings import Settings
from ..inference.families import Beta, Gamma, StudentT, Wait
from ..inference.groups import Array
from ..inference.posterior import Posterior
from ..models import MODELS
from .sums import squares_about_mean


def is_model(arms: pd.DataFrame, *names: str) -> Array:
    return np.array([model in names for model in MODELS])[arms["kind"].to_numpy()]


def with_priors(arms: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Fill `prior_alpha` and `prior_beta` from the settings where a row has none, and mark those that cannot apply.

    For a mean they hold the strength and the typical value, and only the settings can give them.
    """
    conversion, wait, mean = (is_model(arms, name) for name in ("conversion", "wait", "mean"))
    typical, strength = np.full((2, len(arms)), np.nan)
    for metric, prior in settings.priors.items():
        named = arms["metric"].eq(metric).to_numpy()
        typical[named], strength[named] = prior.typical, prior.strength
    impossible = ~mean & ((typical <= 0) | (conversion & (typical >= 1)))
    typical[impossible] = strength[impossible] = np.nan
    alpha = np.select([conversion, wait], [typical * strength, strength + 1], strength)
    beta = np.select(
        [conversion, wait, mean],
        [(1 - typical) * strength, strength * typical, typical],
        strength / np.where(mean, 1, typical),
    )
    return arms.assign(
        prior_alpha=arms["prior_alpha"].mask(mean | arms["prior_alpha"].isna(), alpha),
        prior_beta=arms["prior_beta"].mask(mean | arms["prior_beta"].isna(), beta),
        impossible_prior=impossible,
    )


def with_goals(arms: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """A goal in the settings overrules the file's."""
    for experiment, by_metric in settings.goal_of.items():
        goal = arms["metric"].map(by_metric).where(arms["experiment"] == experiment)
        arms = arms.assign(
            goal=arms["goal"].mask(goal.notna(), goal), sign=arms["sign"].mask(goal.notna(), 1 - 2 * goal.eq("lower"))
        )
    return arms


def observed(arms: pd.DataFrame) -> Array:
    """The raw rate, wait or mean."""
    size, total = arms["size"].to_numpy(), arms["total"].to_numpy()
    top, bottom = np.where(is_model(arms, "wait"), (size, total), (total, size))
    return top / np.where((bottom > 0) & (size > 0), bottom, np.nan)


def own_variance(arms: pd.DataFrame) -> Array:
    """For a mean, the variance between people. For counts, how many times the model's variance their sd shows."""
    size, total = arms["size"].to_numpy(), arms["total"].to_numpy()
    between_people = squares_about_mean(arms, arms["origin"].to_numpy()) / np.where(size > 1, size - 1, np.nan)
    excess = np.fmax(arms["scatter"].to_numpy() / np.where(total > 0, total, np.nan), 1)
    return np.where(is_model(arms, "mean"), between_people, excess)


def variance(arms: pd.DataFrame) -> Array:
    """The same, widened by what the days show. A mean without an sd takes all of its variance from the days."""
    own, daily = own_variance(arms), arms["daily_variance"].to_numpy()
    return np.where(np.isnan(own), daily, own * arms["widening"].to_numpy())


def posteriors(arms: pd.DataFrame) -> Iterator[tuple[Array, Posterior]]:
    """For each model: the rows whose arms have a posterior, and those posteriors."""
    size, total, spread = arms["size"].to_numpy(), arms["total"].to_numpy(), variance(arms)
    alpha, beta = arms["prior_alpha"].to_numpy(), arms["prior_beta"].to_numpy()
    for model in MODELS:
        at = np.flatnonzero(is_model(arms, model) & (size > 0) & (spread > 0))
        if not len(at):
            continue
        n, y, excess = size[at], total[at], spread[at]
        if model == "mean":
            strength, typical = np.nan_to_num(alpha[at]), np.nan_to_num(beta[at])
            freedom = np.where(np.isnan(own_variance(arms)[at]), arms["daily_freedom"].to_numpy()[at], n - 1)
            yield at, StudentT(n + strength, (y + strength * typical) / (n + strength), excess * freedom, freedom)
            continue
        family: Any = {"conversion": Beta, "rate": Gamma, "wait": Wait}[model]
        given = zip((alpha[at], beta[at]), family().parameters, strict=True)
        prior = family(*(np.where(np.isnan(value), default, value) for value, default in given))
        yield at, prior.update(y / excess, n / excess)
