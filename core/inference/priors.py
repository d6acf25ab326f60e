"""Priors learned from past results by maximum likelihood."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from .families import Beta, Gamma
from .groups import Array

FEWEST = 5


def fit_beta(successes: Any, trials: Any) -> Beta:
    """The Beta prior under which past successes out of trials are most likely (beta-binomial).

    Args:
        successes: One count for each past result.
        trials: As many counts. A result with none is passed over.

    Raises:
        ValueError: There are under five results, or the counts are impossible.
    """
    hits, trials = _usable(successes, trials)
    if (hits > trials).any() or hits.sum() == trials.sum():
        raise ValueError("Successes cannot exceed trials, and some trials must have failed.")

    def fit(a: float, b: float) -> float:
        return (special.betaln(a + hits, b + trials - hits) - special.betaln(a, b)).sum()

    mean = hits.sum() / trials.sum()
    return Beta(*_maximise(fit, mean / (1 - mean), trials.sum() * mean))


def fit_gamma(events: Any, exposure: Any) -> Gamma:
    """The Gamma prior under which past events over their exposures are most likely (negative binomial).

    Args:
        events: One count for each past result.
        exposure: As many amounts, in one unit. A result with none is passed over.

    Raises:
        ValueError: There are under five results, or the counts are impossible.
    """
    events, exposure = _usable(events, exposure)

    def fit(shape: float, rate: float) -> float:
        ways = special.gammaln(shape + events) - special.gammaln(shape)
        return (ways - shape * np.log1p(exposure / rate) - events * np.log1p(rate / exposure)).sum()

    return Gamma(*_maximise(fit, events.sum() / exposure.sum(), events.sum()))


def _usable(counts: Any, sizes: Any) -> tuple[Array, Array]:
    counts, sizes = np.asarray(counts, float), np.asarray(sizes, float)
    if not (np.isfinite(counts + sizes) & (counts >= 0) & (sizes >= 0)).all():
        raise ValueError("Every count must be a number, zero or more.")
    if (sizes > 0).sum() < FEWEST or not counts[sizes > 0].any():
        raise ValueError(f"A prior needs at least {FEWEST} past results, and some successes among them.")
    return counts[sizes > 0], sizes[sizes > 0]


def _maximise(fit: Callable[[float, float], float], ratio: float, most: float) -> tuple[float, float]:
    """The best two parameters, searched by their ratio and size. The first never exceeds the data's own weight."""
    from scipy.optimize import minimize  # slow to import, and only this screen needs it

    def cost(x: Array) -> float:
        return -fit(np.exp(x[1]), np.exp(x[1] - x[0]))

    limits = [(np.log(ratio) - 20, np.log(ratio) + 20), (-7, np.log(most))]
    options = {"xatol": 1e-7, "fatol": 1e-6, "maxiter": 2000}
    start = np.array([np.log(ratio), min(1, np.log(most) - 0.5)])
    simplex = start + np.array([[0, 0], [0.3, 0], [0, 0.4]])
    x = minimize(cost, start, method="Nelder-Mead", bounds=limits, options=options | {"initial_simplex": simplex}).x
    return np.exp(x[1]), np.exp(x[1] - x[0])
