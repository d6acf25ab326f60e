"""What a portfolio says about how large true lifts are, and what that makes of each measured one.

Each experiment's true levels are μ + N(0, τ²), and its τ comes from a grid whose weights are fitted across the
portfolio by EM. A level is 2√(rate / the experiment's pooled rate). Near the pooled rate it moves as the log rate
does, but its noise does not grow as a count falls, so an unlucky control is not mistaken for a real difference.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .groups import Array, Groups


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
        return Mixture(self.weights, sign * self.means, self.deviations)

    def cdf(self, x: Array | float) -> Array:
        return (self.weights * special.ndtr((x - self.means + 1e-200) / (self.deviations + 1e-210))).sum(axis=0)

    def quantile(self, level: float) -> Array:
        """By bisection in single precision, with a tanh curve that is within 2e-4 of the normal CDF."""
        weights, means = self.weights.astype(np.float32), self.means.astype(np.float32)
        slopes = 1 / np.maximum(self.deviations, 1e-9).astype(np.float32)
        own = (self.means + special.ndtri(level) * self.deviations).astype(np.float32)
        low, high = own.min(axis=0), own.max(axis=0)
        for _ in range(12):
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
        weights = np.append(0.5, np.full(steps, 0.5 / steps))  # what the data cannot settle stays with no difference
        for _ in range(300):
            weights = weights * (likelihood @ (1 / (weights @ likelihood))) / len(groups) + 1e-12
        return cls(scales, weights / weights.sum())

    @property
    def lifts(self) -> Mixture:
        """The true log lift of a variant about which nothing else is known."""
        return Mixture(self.weights[:, None], np.zeros((1, 1)), np.sqrt(2) * self.scales[:, None])

    def shrink(self, levels: Array, noise: Array, groups: Groups, variant: Array, control: Array) -> Mixture:
        """The posterior of the true log lift of each `variant` row over its `control` row."""
        likelihood, centre, precision = _evidence(self.scales, levels, noise, groups)
        weights, experiment = self.weights[:, None] * likelihood, groups.of[variant]
        trust = self.scales[:, None] ** 2 / (self.scales[:, None] ** 2 + noise)
        shrunk = centre + trust * (levels - centre)
        slope = 2 / shrunk  # of the log rate against the level
        own, common = trust * noise * slope**2, (1 - trust) * slope
        shared = (common.take(variant, 1) - common.take(control, 1)) ** 2 / precision.take(experiment, 1)
        return Mixture(
            (weights / weights.sum(axis=0)).take(experiment, 1),
            2 * np.log(shrunk.take(variant, 1) / shrunk.take(control, 1)),
            np.sqrt(own.take(variant, 1) + own.take(control, 1) + shared),
        )


def _evidence(scales: Array, levels: Array, noise: Array, groups: Groups) -> tuple[Array, Array, Array]:
    """For each scale: each experiment's relative likelihood, μ for each row, and the precision of μ."""
    weight = 1 / (scales[:, None] ** 2 + noise)
    precision = groups.sum(weight)
    centre = (groups.sum(weight * levels) / precision).take(groups.of, 1)
    fit = (groups.sum(np.log(weight) - weight * (levels - centre) ** 2) - np.log(precision)) / 2
    return np.exp(np.maximum(fit - fit.max(axis=0), -200)), centre, precision
