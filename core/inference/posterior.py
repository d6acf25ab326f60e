"""What every model offers. P(best), loss and lift are written against this alone."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from .groups import Array

Numbers = Any  # a float for one posterior, an array for many

DROP = 18  # a posterior ends where its log density has fallen by this much, which leaves out at most 2e-8


@dataclass(frozen=True, eq=False)
class Posterior(ABC):
    """One posterior or an array of them, immutable.

    Integration happens on a latent axis `z` that rises with the value and on which the density is smooth:
    the logit of a rate, the logarithm of a time, a mean itself.
    """

    positive: ClassVar[bool] = True
    ceiling: ClassVar[float] = np.inf

    def __post_init__(self) -> None:
        arrays = np.broadcast_arrays(*(np.asarray(value, float, order="C") for value in self.parameters))
        for field, array in zip(fields(self), arrays, strict=True):
            object.__setattr__(self, field.name, array[()])

    @property
    def parameters(self) -> list[Numbers]:
        return [getattr(self, field.name) for field in fields(self)]

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(parameter[index] for parameter in self.parameters))

    def where(self, keep: Array, other: Self) -> Self:
        return type(self)(*(np.where(keep, *pair) for pair in zip(self.parameters, other.parameters, strict=True)))

    def interval(self, width: float = 0.95) -> tuple[Numbers, Numbers]:
        """The equal-tailed credible interval that holds the probability `width`."""
        lower, upper = self.quantile(np.reshape([(1 - width) / 2, (1 + width) / 2], (2, *[1] * np.ndim(self.mode))))
        return lower, upper

    def density(self, value: Array) -> Array:
        """The density in the value's own units."""
        z = self.latent(value)
        return np.exp(self.log_density(z)) / self.stretch(z)

    @property
    @abstractmethod
    def mean(self) -> Numbers:
        """NaN where the posterior has none."""

    @property
    @abstractmethod
    def variance(self) -> Numbers: ...

    @abstractmethod
    def quantile(self, level: Array) -> Array: ...

    @abstractmethod
    def latent(self, value: Array) -> Array: ...

    @abstractmethod
    def value(self, z: Array) -> Array: ...

    @abstractmethod
    def stretch(self, z: Array) -> Array:
        """The derivative of `value`."""

    @property
    @abstractmethod
    def mode(self) -> Array:
        """The peak on the latent axis."""

    @property
    @abstractmethod
    def width(self) -> Array:
        """The scale of that peak."""

    @abstractmethod
    def bounds(self) -> tuple[Array, Array]:
        """The latent range that holds the posterior, and its mean, to within `DROP`."""

    @abstractmethod
    def log_density(self, z: Array) -> Array: ...

    @abstractmethod
    def cdf(self, z: Array) -> Array: ...

    def above_guess(self, other: Self) -> tuple[Array, Array]:
        """P(self > other) by a quick expansion, and where that is accurate. A model need not have one."""
        return np.full(self.mode.shape, np.nan), np.zeros(self.mode.shape, bool)

    @abstractmethod
    def ratio_guess(self, control: Self, scores: Array) -> tuple[Array, Array]:
        """Quantiles of self / control at normal scores by a quick expansion, and where that is accurate as it is."""
