"""Regression adjustment: what people did before the test explains part of what they do in it.

Each outcome y becomes y − β·(h − h̄), where h is the person's history, h̄ its mean in the experiment, and β the
least-squares slopes pooled within variants. That is the analysis of covariance, and with one column it is CUPED.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .moments import Moments, added_up

IMBALANCE_P = 0.001  # shared among the columns
USEFUL_P = 0.01  # history that explains less than this test can see is left alone
PEOPLE_PER_COLUMN = 20  # of those whose outcome is not the usual one, as buyers are among visitors
SAME_COLUMN = 0.9999  # a correlation beyond which a column is the outcome itself, under another name


@dataclass(frozen=True)
class Adjustment:
    """For each of g groups."""

    moments: Moments  # of the m outcomes after it
    applies: np.ndarray  # g × m
    unbalanced: np.ndarray  # g × the columns of history: it differs between the variants, and was not used


def adjust(moments: Moments, informative: np.ndarray, experiment: np.ndarray, arm: np.ndarray) -> Adjustment:
    """Adjust m outcomes for the history that follows them among the variables.

    Args:
        moments: By group.
        informative: g × m: the people who tell something of a slope.
        experiment: For each group, a number from 0 for its experiment.
        arm: The same for its variant, counted across all experiments.
    """
    outcomes = informative.shape[1]
    experiment_of_arm = experiment[np.unique(arm, return_index=True)[1]]
    arms, everyone = moments.pooled(arm), moments.pooled(experiment)
    within = Moments(everyone.people, everyone.mean, added_up(arms.products, experiment_of_arm))
    variants = np.bincount(experiment_of_arm, arms.people > 0)
    degrees = everyone.people - variants

    p = _p_of_equal_means(everyone, within, variants)[:, outcomes:]
    unbalanced = p < IMBALANCE_P / p.shape[1]
    usable = ~unbalanced & (within.squares[:, outcomes:] > 0)
    most = added_up(informative, experiment) // PEOPLE_PER_COLUMN
    weights = np.zeros((len(degrees), outcomes, moments.mean.shape[1]))
    for outcome in range(outcomes):
        weights[:, outcome, outcome] = 1
        weights[:, outcome, outcomes:] = -_slopes(within, outcome, usable, most[:, outcome], degrees)

    columns = np.count_nonzero(weights[:, :, outcomes:], axis=2)
    residuals = moments.combined(weights[experiment])
    centre = (weights[:, :, outcomes:] @ everyone.mean[:, outcomes:, None])[:, :, 0]
    # Fitted slopes flatter the people that they were fitted to, and their own error adds as much again.
    penalty = np.sqrt((np.maximum(degrees, 1)[:, None] + columns) / np.maximum(degrees[:, None] - columns, 1))
    products = residuals.products * (penalty[:, :, None] * penalty[:, None, :])[experiment]
    adjusted = Moments(moments.people, residuals.mean - centre[experiment], products)
    return Adjustment(adjusted, columns[experiment] > 0, unbalanced[experiment])


def _p_of_equal_means(everyone: Moments, within: Moments, variants: np.ndarray) -> np.ndarray:
    """By experiment and variable: a one-way analysis of variance between the variants."""
    between_degrees, within_degrees = (variants - 1)[:, None], (everyone.people - variants)[:, None]
    with np.errstate(all="ignore"):
        f = ((everyone.squares - within.squares) / between_degrees) / (within.squares / within_degrees)
    return special.fdtrc(between_degrees, within_degrees, f)


def _slopes(within: Moments, outcome: int, usable: np.ndarray, most: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """By experiment and column of history. At `most` columns are used, those that say most by themselves."""
    history = slice(-usable.shape[1], None)
    sd = np.sqrt(np.where(within.squares > 0, within.squares, np.inf))
    correlations = within.products / (sd[:, :, None] * sd[:, None, :])
    with_outcome = correlations[:, outcome, history]
    usable = usable & (np.abs(with_outcome) < SAME_COLUMN)
    rank = np.argsort(np.argsort(-np.abs(with_outcome) * usable, axis=1, kind="stable"), axis=1)
    used = usable & (rank < most[:, None])

    among_used = correlations[:, history, history] * (used[:, :, None] & used[:, None, :])
    standardised = (np.linalg.pinv(among_used, 1e-10, hermitian=True) @ with_outcome[:, :, None])[:, :, 0] * used
    explained, tried = (standardised * with_outcome).sum(axis=1), usable.sum(axis=1)
    with np.errstate(all="ignore"):
        f = (explained / tried) / ((1 - explained) / (degrees - tried))
        useful = special.fdtrc(tried, degrees - tried, f) < USEFUL_P
        return np.where(useful[:, None] & used, standardised * sd[:, outcome, None] / sd[:, history], 0)
