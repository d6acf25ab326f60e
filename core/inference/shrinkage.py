"""What a portfolio says about how large true lifts are, and what that makes of each measured one.

Each experiment's true levels are μ + N(0, τ²), and its τ comes from a grid whose weights are fitted across the
portfolio by EM. A level is 2√(rate / the experiment's pooled rate). Near the pooled rate it moves as the log rate
does, but its noise does not grow as a count falls, so an unlucky control is not mistaken for a real difference.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .groups import Array, Groups

SINGLE = np.float32  # ample for an estimate of this kind, and twice as quick


@dataclass(frozen=True)
class Mixture:
    """Normal distributions, one a row, mixed by `weights`. A deviation of 0 is a point. Columns are separate lifts."""

    weights: Array
    means: Array
    deviations: Array

    @property
    def mean(self) -> Array:
        return (self.weights * self.means).sum(axis=0)

    def times(self, sign: Array) -> "Mixture":
        return Mixture(self.weights, sign.astype(SINGLE) * self.means, self.deviations)

    def cdf(self, x: Array | float) -> Array:
        return (self.weights * special.ndtr((x - self.means + 1e-20) / (self.deviations + 1e-25))).sum(axis=0)

    def quantile(self, level: float) -> Array:
        """By bisection, with a tanh curve that is within 2e-4 of the normal CDF."""
        weights, means, slopes = self.weights, self.means, 1 / np.maximum(self.deviations, 1e-9)
        own = means + float(special.ndtri(level)) * self.deviations
        low, high = own.min(axis=0), own.max(axis=0)
        for _ in range(11):
            middle = (low + high) / 2
            z = (middle - means) * slopes
            z *= 0.7978846 + 0.0356774 * z * z
            short = np.einsum("ij,ij->j", weights, np.tanh(z, out=z)) < 2 * level - 1
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return np.where((low <= 0) & (high >= 0), 0, (low + high) / 2).astype(float)


@dataclass(frozen=True)
class Spread:
    """The fitted share of experiments at each scale of true difference between their levels."""

    scales: Array
    weights: Array

    @classmethod
    def fit(cls, levels: Array, noise: Array, groups: Groups) -> "Spread":
        """Fit to levels with known noise variances, grouped by experiment."""
        smallest = np.sqrt(np.quantile(noise, 0.25)) * 0.7  # a finer scale could not be told from zero
        largest = max(np.abs(levels - 2).max(), 2 * smallest)
        steps = int(np.clip(np.log2(largest / smallest) + 2, 4, 9))
        scales = np.append(0, np.geomspace(smallest, largest, steps))
        likelihood = _evidence(scales, levels, noise, groups)[0]
        # What the data cannot settle stays with no difference.
        weights = np.append(0.5, np.full(steps, 0.5 / steps)).astype(SINGLE)
        for _ in range(300):
            weights = weights * (likelihood @ (1 / (weights @ likelihood))) / len(groups) + 1e-12
        used = weights * len(groups) > 0.01
        return cls(scales[used], weights[used] / weights[used].sum(dtype=float))

    @property
    def lifts(self) -> Mixture:
        """The true log lift of a variant about which nothing else is known."""
        return Mixture(self.weights[:, None], np.zeros((1, 1)), np.sqrt(2) * self.scales[:, None])

    def shrink(self, levels: Array, noise: Array, groups: Groups, variant: Array, control: Array) -> Mixture:
        """The posterior of the true log lift of each `variant` row over its `control` row."""
        likelihood, centre, precision = _evidence(self.scales, levels, noise, groups)
        weights, experiment = self.weights[:, None].astype(SINGLE) * likelihood, groups.of[variant]
        true = self.scales[:, None].astype(SINGLE) ** 2

        def side(rows: Array) -> tuple[Array, Array, Array]:
            """The log rate's mean, its own variance, and its slope against μ."""
            own_noise, mu = noise[rows].astype(SINGLE), centre.take(experiment, 1)
            trust = true / (true + own_noise)
            half = (mu + trust * ((levels[rows] - 2).astype(SINGLE) - mu)) / 2
            return 2 * np.log1p(half), trust * own_noise / (1 + half) ** 2, (1 - trust) / (1 + half)

        (ours, our_variance, our_slope), (theirs, their_variance, their_slope) = side(variant), side(control)
        variance = our_variance + their_variance + (our_slope - their_slope) ** 2 / precision.take(experiment, 1)
        return Mixture((weights / weights.sum(axis=0)).take(experiment, 1), ours - theirs, np.sqrt(variance))


def _evidence(scales: Array, levels: Array, noise: Array, groups: Groups) -> tuple[Array, Array, Array]:
    """For each scale and experiment: the relative likelihood, μ − 2, and the precision of μ."""
    fit, centre, precision = np.empty((3, len(scales), len(groups)), SINGLE)
    for runs, rows in groups.by_size():
        gaps, variance = (levels[rows] - 2).astype(SINGLE), noise[rows].astype(SINGLE)
        for i, scale in enumerate(scales.tolist()):
            weight = 1 / (scale**2 + variance)
            precision[i, runs] = total = weight.sum(axis=0)
            centre[i, runs] = mu = (weight * gaps).sum(axis=0) / total
            fit[i, runs] = ((np.log(weight) - weight * (gaps - mu) ** 2).sum(axis=0) - np.log(total)) / 2
    return np.exp(np.maximum(fit - fit.max(axis=0), -40)), centre, precision
