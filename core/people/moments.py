"""People, means and co-moments: all that is kept of a group. Those of disjoint groups pool exactly."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Moments:
    """Of k variables in each of g groups. A group without people has zeros."""

    people: np.ndarray  # g
    mean: np.ndarray  # g × k
    products: np.ndarray  # g × k × k: Σ(x − x̄)(y − ȳ)

    def pooled(self, into: np.ndarray, groups: int = 0) -> Self:
        """The groups that `into` gives the same number, as if they had been counted together. At least `groups`.

        Products add up, once each part's own distance from the common mean is added (Chan, Golub and LeVeque, 1979).
        """
        people = np.bincount(into, self.people, groups)
        mean = added_up(self.people[:, None] * self.mean, into, groups) / np.maximum(people, 1)[:, None]
        gap = self.mean - mean[into]
        between = self.people[:, None, None] * gap[:, :, None] * gap[:, None, :]
        return type(self)(people, mean, added_up(self.products + between, into, groups))

    def followed_by(self, other: Self) -> Self:
        return type(self)(
            *(np.r_[getattr(self, name), getattr(other, name)] for name in ("people", "mean", "products"))
        )

    def with_zeros(self, people: np.ndarray) -> Self:
        """With so many more people in each group, whose values are all zero."""
        zeros = type(self)(people, np.zeros_like(self.mean), np.zeros_like(self.products))
        return self.followed_by(zeros).pooled(np.tile(np.arange(len(people)), 2))

    def combined(self, weights: np.ndarray) -> Self:
        """The moments of m weighted sums of the variables. `weights` is g × m × k."""
        mean = (weights @ self.mean[:, :, None])[:, :, 0]
        return type(self)(self.people, mean, weights @ self.products @ weights.transpose(0, 2, 1))

    @property
    def squares(self) -> np.ndarray:
        """g × k: Σ(x − x̄)²."""
        return np.maximum(np.diagonal(self.products, axis1=1, axis2=2), 0)

    @property
    def sd(self) -> np.ndarray:
        """g × k, over n − 1."""
        return np.sqrt(self.squares / np.maximum(self.people - 1, 1)[:, None])

    def correlation(self, first: int, second: int) -> np.ndarray:
        """Zero where either does not vary."""
        scale = np.sqrt(self.squares[:, first] * self.squares[:, second])
        return np.divide(self.products[:, first, second], scale, out=np.zeros(len(scale)), where=scale > 0)


def added_up(values: np.ndarray, into: np.ndarray, groups: int = 0) -> np.ndarray:
    """`np.bincount` for rows of any shape."""
    columns, groups = math.prod(values.shape[1:]), max(into.max(initial=-1) + 1, groups)
    cell = (into[:, None] * columns + np.arange(columns)).ravel()
    return np.bincount(cell, values.ravel(), groups * columns).reshape(groups, *values.shape[1:])
