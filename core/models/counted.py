"""What the models of counts share: a conjugate prior, and quasi-likelihood for counts that vary too much."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ..inference.groups import Array, Groups
from ..inference.posterior import Posterior
from .base import Model, Parameters
from .sums import Sums

ANSCOMBE = 3 / 8  # added to a count, it makes the square root's variance nearly constant


class Counted(Model):
    """Poisson counts, unless a subclass says otherwise. `Sums.squares` is the variance of the total."""

    family: ClassVar[Any]  # the posterior's class, whose default instance is the default prior

    @abstractmethod
    def variance_of_total(self, rows: Mapping[str, Array]) -> Array:
        """As the `sd` column implies it. NaN without one."""

    @abstractmethod
    def believed(self, typical: Array, strength: Array) -> Parameters:
        """The family's parameters for a typical value and a strength."""

    def total_and_squares(self, rows: Mapping[str, Array], origin: Array) -> tuple[Array, Array]:
        total = np.nan_to_num(rows[self.value_column])
        with np.errstate(all="ignore"):
            return total, np.where(total > 0, self.variance_of_total(rows), 0)

    def prior(self, typical: Array, strength: Array, stated: Parameters) -> Parameters:
        first, second = map(_otherwise, stated, self.believed(typical, strength))
        return first, second

    def posterior(self, sums: Sums, dispersion: Array, degrees_of_freedom: Array, prior: Parameters) -> Posterior:
        """Counts that vary φ times as much as the model allows carry the information of 1/φ as many."""
        before = self.family(*map(_otherwise, prior, self.family().parameters))
        return before.update(sums.total / dispersion, sums.size / dispersion)

    def variance_function(self, rate: Array) -> Array:
        return rate

    def dispersion(self, sums: Sums) -> Array:
        return np.fmax(sums.squares / np.where(sums.total > 0, sums.total, np.nan), 1)

    def stratum_variance(self, rate: Array, dispersion: Array, stratum: Sums) -> Array:
        return dispersion * rate

    def levels(self, sums: Sums, dispersion: Array, metrics: Groups) -> tuple[Array, Array]:
        pooled = (metrics.sum(sums.total) / metrics.sum(sums.size))[metrics.of]
        levels = 2 * np.sqrt((sums.total + ANSCOMBE) / (sums.size * pooled + ANSCOMBE))
        return levels, dispersion * self.variance_function(pooled) / (sums.size * pooled**2)


class Learnable(Counted):
    """A model whose prior can be fitted to past results."""

    strength_noun: ClassVar[str]  # what a prior's strength counts
    past_title: ClassVar[str]  # what a table of past results holds

    @abstractmethod
    def fit_prior(self, totals: Array, sizes: Array) -> Any:
        """The maximum-likelihood prior, as an instance of `family`."""

    @abstractmethod
    def strength_of(self, prior: Any) -> float:
        """The strength with which `believed` would give this prior."""

    @abstractmethod
    def strength_for(self, typical: float, relative_sd: float) -> float:
        """The strength at which a prior's standard deviation is about this share of its mean."""


def _otherwise(values: Array, fallback: Array) -> Array:
    return np.where(np.isnan(values), fallback, values)
