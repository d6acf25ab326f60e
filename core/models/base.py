"""What a model must know, so that reading, analysis and screens never ask which one they hold."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from math import isnan, nan
from typing import ClassVar

import numpy as np

from ..inference.groups import Array, Groups
from ..inference.posterior import Posterior
from ..wording import EMPTY, number
from .sums import Sums

Parameters = tuple[Array, Array]  # of a prior, in the model's own terms; NaN stands for the default


class Model(ABC):
    """A total that builds up over a size, such as conversions over visitors.

    As in a generalised linear model, one unit of size has the variance φ·V(rate), where the rate is total / size,
    V is `variance_function` and φ is `dispersion`.
    """

    name: ClassVar[str]  # its code in the `model` column
    listed_at: ClassVar[int] = 100  # where one row carries several models, their metrics come in this order

    size_column: ClassVar[str]
    value_column: ClassVar[str]
    uses_sd: ClassVar[bool] = True

    default_metric: ClassVar[str]  # the name of a metric that has none
    title: ClassVar[str]
    size_title: ClassVar[str]
    total_title: ClassVar[str] = ""  # empty where the total is not worth showing
    event_noun: ClassVar[str] = "event"
    axis_format: ClassVar[str] = ",f"  # as Vega writes it
    cell_format: ClassVar[str] = "#,##0.000##"  # as Excel writes it

    direction: ClassVar[int] = 1  # −1 where the quantity is size / total, so that more events make it smaller
    is_proportion: ClassVar[bool] = False  # the total counts a share of the visitors
    is_average: ClassVar[bool] = False  # the value column holds total / size, which can be negative and needs an sd
    counts_events: ClassVar[bool] = True  # the total is a count, and φ is 1 unless the data shows more
    accrues_late: ClassVar[bool] = False  # people go on adding to the total after the day on which they were counted
    often_overdispersed: ClassVar[bool] = False
    is_conditional: ClassVar[bool] = False  # it is about only some of the visitors, whom the variants select
    measures_cost: ClassVar[bool] = False  # where there is such a metric and none is marked, it decides

    @property
    def columns(self) -> tuple[str, str]:
        return self.size_column, self.value_column

    @property
    def unit_title(self) -> str:
        """What `Sums.size` counts."""
        return self.size_title

    def __repr__(self) -> str:
        return f"MODELS[{self.name!r}]"

    # From the counts table to an estimate

    @abstractmethod
    def total_and_squares(self, rows: Mapping[str, Array], origin: Array) -> tuple[Array, Array]:
        """Those two fields of `Sums`, from the columns of the counts table."""

    def sample_size(self, sums: Sums) -> Array:
        """What `size_title` heads."""
        return sums.size

    def observed(self, sums: Sums) -> Array:
        """The quantity as counted, with no prior."""
        return sums.rate

    def within_bounds(self, sums: Sums) -> Sums:
        """Sums that were worked out from running totals, without the impossible values that rounding can leave."""
        return sums

    @abstractmethod
    def posterior(self, sums: Sums, dispersion: Array, degrees_of_freedom: Array, prior: Parameters) -> Posterior:
        """For arms with traffic and a dispersion above zero, which rests on these degrees of freedom."""

    # Priors

    def allows(self, typical: Array) -> Array:
        """Whether the quantity can have this typical value."""
        return typical > 0

    @abstractmethod
    def prior(self, typical: Array, strength: Array, stated: Parameters) -> Parameters:
        """The prior for a typical value and a strength, unless the row has `stated` its own."""

    def with_default(self, prior: Parameters, pooled_rate: Array) -> Parameters:
        """For a model whose default prior takes its scale from the rate of all variants together."""
        return prior

    # Variance

    @abstractmethod
    def variance_function(self, rate: Array) -> Array:
        """V(rate)."""

    @abstractmethod
    def dispersion(self, sums: Sums) -> Array:
        """φ, as far as the sums show it. NaN where the model needs an sd and has none."""

    @abstractmethod
    def stratum_variance(self, rate: Array, dispersion: Array, stratum: Sums) -> Array:
        """The variance of one unit on a day or in a segment that has this expected rate."""

    def step_variance(self, rate: Array, overall_rate: Array, dispersion: Array) -> Array:
        """The same for a step in running totals. Only a model that `accrues_late` needs it."""
        raise NotImplementedError

    @abstractmethod
    def levels(self, sums: Sums, dispersion: Array, metrics: Groups) -> tuple[Array, Array]:
        """Each arm's 2√(rate / its metric's pooled rate), which has even noise, and the variance of that noise."""

    def effective_buyers(self, sums: Sums, dispersion: Array) -> Array:
        """The people on whom a skewed average really rests. Infinite where the posterior is exact."""
        return np.full(len(sums), np.inf)

    # History

    def squares_left(self, rows: Mapping[str, Array], total: Array, origin: Array) -> Array:
        """That field of `Sums`, from the columns of the counts table."""
        return self.total_and_squares({**rows, "sd": rows["sd_after_history"]}, origin)[1]

    def variance_left(self, sums: Sums) -> Array:
        """The share of the variance that history does not explain."""
        return sums.squares_left / sums.squares

    # Format

    def format(self, value: float, resolution: float = nan) -> str:
        """A value in the metric's own units, with enough digits to show a difference of `resolution`."""
        return number(value, resolution)

    def format_size_of(self, difference: float) -> str:
        return number(difference)

    def format_difference(self, difference: float) -> str:
        if isnan(difference):
            return EMPTY
        return ("+" if difference >= 0 else "") + self.format_size_of(difference)
