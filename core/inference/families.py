"""The four conjugate models: conversion rates, event rates, waiting times and means."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from .groups import Array
from .posterior import DROP, Numbers, Posterior
from .series import cornish_fisher, difference, log_gamma_cumulants, log_peak


class Counted(Posterior):
    """A model of counts: log-concave on its latent axis, and with known cumulants."""

    @property
    @abstractmethod
    def evidence(self) -> Array:
        """The smallest count, which sets how far from normal the posterior is."""

    @abstractmethod
    def log_cumulants(self) -> Array:
        """Cumulants of the logarithm of the value."""

    def latent_cumulants(self) -> Array:
        return self.log_cumulants()

    @abstractmethod
    def slope(self, z: Array) -> Array:
        """The derivative of `log_density`."""

    @abstractmethod
    def exact_quantile(self, level: Array) -> Array: ...

    def quantile(self, level: Array) -> Array:
        score = special.ndtri(level)
        with np.errstate(over="ignore"):
            values = np.array(self.value(cornish_fisher(self.latent_cumulants(), score)))
        slow = self.evidence < 40 + 3 * score**2  # above this the expansion is good to 5e-7
        few = type(self)(*(np.broadcast_to(parameter, slow.shape)[slow] for parameter in self.parameters))
        values[slow] = few.exact_quantile(np.broadcast_to(level, slow.shape)[slow])
        return values[()]

    def bounds(self) -> tuple[Array, Array]:
        mode, reach = self.mode, np.sqrt(2 * DROP) * self.width
        reach = np.log1p(reach + reach**2 / 2)
        z, floor = np.array([mode - reach, mode + reach]), self.log_density(mode) - DROP
        for _ in range(2):  # on a concave curve every Newton step ends outside the root, so the range is never short
            z -= (self.log_density(z) - floor) / self.slope(z)
        return z[0], z[1]

    def above_guess(self, other: Self) -> tuple[Array, Array]:
        gap = difference(self.latent_cumulants(), other.latent_cumulants())
        score, sd = np.zeros(gap[0].shape), np.sqrt(gap[1])
        for _ in range(5):  # towards the score at which the gap is zero
            score = np.clip(score - cornish_fisher(gap, score) / sd, -8, 8)
        return special.ndtr(-score), np.minimum(self.evidence, other.evidence) >= 100  # good to 1e-7

    def ratio_guess(self, control: Self, scores: Array) -> tuple[Array, Array]:
        logs = cornish_fisher(difference(self.log_cumulants(), control.log_cumulants()), scores)
        return np.exp(logs), np.minimum(self.evidence, control.evidence) >= 9 + scores**2


@dataclass(frozen=True, eq=False)
class Beta(Counted):
    """A conversion rate. The default is the flat prior.

    Args:
        a: Successes, with the prior's.
        b: Failures, with the prior's.

    >>> rate = Beta().update(5, 100)
    >>> print(f"{rate.mean:.4f}", *(f"{end:.4f}" for end in rate.interval()))
    0.0588 0.0221 0.1118
    """

    a: Numbers = 1.0
    b: Numbers = 1.0
    ceiling = 1.0

    def update(self, successes: Numbers, trials: Numbers) -> "Beta":
        """The posterior after `successes` out of `trials`."""
        if np.any((np.asarray(successes) < 0) | (np.asarray(successes) > trials)):
            raise ValueError("Successes must be between 0 and the number of trials.")
        return Beta(self.a + successes, self.b + np.subtract(trials, successes))

    @property
    def mean(self) -> Numbers:
        return self.a / (self.a + self.b)

    @property
    def variance(self) -> Numbers:
        return self.a * self.b / ((self.a + self.b) ** 2 * (self.a + self.b + 1))

    @property
    def evidence(self) -> Array:
        return np.minimum(self.a, self.b)

    @cached_property
    def mode(self) -> Array:
        return np.log(self.a / self.b)

    @property
    def width(self) -> Array:
        return np.sqrt(1 / self.a + 1 / self.b)

    @cached_property
    def peak(self) -> Array:
        """The log density at the mode."""
        of_a, of_b, of_both = log_peak(np.array([self.a, self.b, self.a + self.b]))
        return of_a + of_b - of_both

    def latent(self, value: Array) -> Array:
        return special.logit(np.minimum(value, 1))

    def value(self, z: Array) -> Array:
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-z))

    def stretch(self, z: Array) -> Array:
        return self.value(z) * self.value(-z)

    def log_density(self, z: Array) -> Array:
        # Measured from the mode and from the rarer outcome's side, so that nothing cancels at 10⁹ visitors.
        rare, total = self.evidence, self.a + self.b
        step = np.asarray(z - self.mode)
        step *= np.where(self.a <= self.b, 1.0, -1.0)
        with np.errstate(over="ignore"):
            fall = np.asarray(np.expm1(step))
        # This is the innermost loop, so rare × step − total × log1p(rare / total × fall) is worked in place.
        fall *= rare / total
        np.log1p(fall, out=fall)
        fall *= total
        step *= rare
        step -= fall
        step += self.peak
        return step

    def slope(self, z: Array) -> Array:
        return self.a - (self.a + self.b) * self.value(z)

    def cdf(self, z: Array) -> Array:
        near, far = np.where(z <= 0, self.a, self.b), np.where(z <= 0, self.b, self.a)
        tail = special.betainc(near, far, self.value(-np.abs(z)))
        tail = np.where(np.abs(z) < 700, tail, np.exp(self.log_density(z)) / near)  # the rate itself underflows
        return np.where(z <= 0, tail, 1 - tail)

    def exact_quantile(self, level: Array) -> Array:
        return special.betaincinv(self.a, self.b, level)

    def log_cumulants(self) -> Array:
        return log_gamma_cumulants(self.a) - log_gamma_cumulants(self.a + self.b)

    def latent_cumulants(self) -> Array:
        return difference(log_gamma_cumulants(self.a), log_gamma_cumulants(self.b))


@dataclass(frozen=True, eq=False)
class Gamma(Counted):
    """Events per unit of exposure. The default prior has rate 0, so that no answer depends on the unit.

    Args:
        shape: Events, with the prior's.
        rate: Exposure, with the prior's.
    """

    shape: Numbers = 1.0
    rate: Numbers = 0.0
    power = 1  # the value is the event rate to this power

    def update(self, events: Numbers, exposure: Numbers) -> Self:
        """The posterior after so many `events` in this much `exposure`."""
        if np.any(np.minimum(events, exposure) < 0):
            raise ValueError("Events and exposure cannot be negative.")
        return type(self)(self.shape + events, self.rate + exposure)

    @property
    def mean(self) -> Numbers:
        return self.shape / self.rate

    @property
    def variance(self) -> Numbers:
        return self.shape / self.rate**2

    @property
    def evidence(self) -> Array:
        return self.shape

    @property
    def mode(self) -> Array:
        return self.power * np.log(self.shape / self.rate)

    @property
    def width(self) -> Array:
        return 1 / np.sqrt(self.shape)

    def latent(self, value: Array) -> Array:
        return np.log(value)

    def value(self, z: Array) -> Array:
        return np.exp(z)

    def stretch(self, z: Array) -> Array:
        return np.exp(z)

    def log_density(self, z: Array) -> Array:
        step = self.power * (z - self.mode)
        with np.errstate(over="ignore"):
            return self.shape * (step - np.expm1(step)) + log_peak(self.shape)

    def slope(self, z: Array) -> Array:
        return -self.power * self.shape * np.expm1(self.power * (z - self.mode))

    def cdf(self, z: Array) -> Array:
        with np.errstate(over="ignore"):
            below = special.gammainc(self.shape, self.rate * np.exp(self.power * z))
        below = np.where(self.power * z > -600, below, np.exp(self.log_density(z)) / self.shape)  # as for Beta
        return below if self.power > 0 else 1 - below

    def exact_quantile(self, level: Array) -> Array:
        return (special.gammaincinv(self.shape, level if self.power > 0 else 1 - level) / self.rate) ** self.power

    def log_cumulants(self) -> Array:
        cumulants = log_gamma_cumulants(self.shape)
        cumulants[0] -= np.log(self.rate)
        cumulants[::2] *= self.power
        return cumulants


class Wait(Gamma):
    """The mean wait between events: one over a Gamma rate. Update it with events and the total time waited.

    Args:
        shape: Finished waits, with the prior's.
        rate: The total time waited, with the prior's.
    """

    power = -1

    @property
    def mean(self) -> Numbers:
        return self.rate / np.where(self.shape > 1, self.shape - 1, np.nan)

    @property
    def variance(self) -> Numbers:
        return self.mean**2 / np.where(self.shape > 2, self.shape - 2, np.nan)

    def bounds(self) -> tuple[Array, Array]:
        lower, upper = super().bounds()
        # The mean, where there is one, has one event's worth more tail.
        weighted = Wait(np.where(self.shape > 1, np.maximum(self.shape - 1, 0.05), self.shape), self.rate)
        return lower, np.maximum(upper, Counted.bounds(weighted)[1])


@dataclass(frozen=True, eq=False)
class StudentT(Posterior):
    """A mean of unknown variance. The default is the reference prior.

    Args:
        count: How many values there are.
        centre: Their mean.
        squares: The sum of their squared distances from it.
        freedom: The degrees of freedom.
    """

    count: Numbers = 0.0
    centre: Numbers = 0.0
    squares: Numbers = 0.0
    freedom: Numbers = -1.0
    positive = False

    def update(self, visitors: Numbers, mean: Numbers, sd: Numbers) -> "StudentT":
        """The posterior after so many `visitors`, whose values have this `mean` and sample `sd`."""
        if np.any((np.asarray(visitors) < 1) | (np.asarray(sd) < 0)):
            raise ValueError("A mean needs at least one visitor, and its sd cannot be negative.")
        count, gap = self.count + visitors, mean - self.centre
        squares = self.squares + (visitors - 1) * sd**2 + gap**2 * self.count * visitors / count
        return StudentT(count, self.centre + gap * (visitors / count), squares, self.freedom + visitors)

    @property
    def mean(self) -> Numbers:
        return np.where(self.freedom > 1, self.centre, np.nan)[()]

    @property
    def variance(self) -> Numbers:
        return self.width**2 * self.freedom / np.where(self.freedom > 2, self.freedom - 2, np.nan)

    @property
    def mode(self) -> Array:
        return self.centre

    @property
    def width(self) -> Array:
        return np.sqrt(self.squares / self.freedom / self.count)

    def quantile(self, level: Array) -> Array:
        return self.centre + self.width * special.stdtrit(self.freedom, level)

    def latent(self, value: Array) -> Array:
        return value

    def value(self, z: Array) -> Array:
        return z

    def stretch(self, z: Array) -> Array:
        return np.ones_like(z)

    def bounds(self) -> tuple[Array, Array]:
        reach = self.width * np.sqrt(self.freedom * np.expm1(2 * DROP / np.maximum(self.freedom - 1, 1)))
        return self.centre - reach, self.centre + reach

    def log_density(self, z: Array) -> Array:
        scale = np.sqrt(self.squares / self.count)
        peak = np.log(special.poch(self.freedom / 2, 0.5) / (np.sqrt(np.pi) * scale))
        return peak - (self.freedom + 1) / 2 * np.log1p(((z - self.centre) / scale) ** 2)

    def cdf(self, z: Array) -> Array:
        return special.stdtr(self.freedom, (z - self.centre) / self.width)

    def ratio_guess(self, control: Self, scores: Array) -> tuple[Array, Array]:
        """Fieller's solution of P(self − ratio × control ≤ 0), with the normal score corrected for kurtosis."""
        m, c = self.centre, control.centre
        df_m, df_c = np.maximum(self.freedom, 6), np.maximum(control.freedom, 6)
        var_m, var_c = self.width**2 * df_m / (df_m - 2), control.width**2 * df_c / (df_c - 2)
        ratio = m / c
        for _ in range(3):
            share = var_m / (var_m + ratio**2 * var_c)
            kurtosis = 6 * (share**2 / (df_m - 4) + (1 - share) ** 2 / (df_c - 4))
            z = scores * (1 + kurtosis * (scores**2 - 3) / 24)
            square = np.maximum(c**2 - z**2 * var_c, c**2 / 100)
            ratio = (m * c + z * np.sqrt(m**2 * var_c + var_m * square)) / square
        return ratio, (np.minimum(df_m, df_c) >= 200) & (control.cdf(np.zeros(1)) < 2e-6)
