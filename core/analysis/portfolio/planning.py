"""How long a test will take, and what it can find."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...domain.definitions import LONGEST_PLAN, ExperimentDefinition
from ...domain.metric import Goal
from ...domain.settings import Prior, Settings
from ...domain.split import shares_in
from ...inference.groups import Array
from ...inference.shrinkage import Spread
from ...meaning.goals import suggested_goal
from ...meaning.plans import settle_protocols, stated_for
from ...meaning.statements import fold
from ...models import MODELS, Model
from .rehearsal import Rehearsal

RUNS = 4000


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A test to come, simulated under the verdict rule with a look every day.

    Args:
        base_rate: The metric's value today: 0.05 for a conversion rate of 5%.
        daily_visitors: In all variants together. For other models, whatever the total is over: exposure, a ratio's
            lower sum, time or money.
        variants: How many there are, control included.
        split: Their shares of traffic, such as "90/10" with the control's first. By default they are even.
        model: The kind of metric, as in the results' `model` column.
        sd: The standard deviation for one of those. A mean or a ratio needs it.
        variance_left: The share of the variance that is left after adjusting for history.
        metric: Its name, by which its prior and direction are found in the settings.
        goal: "higher" or "lower". By default the metric's, and with no metric the way that a lift points.
        planned_days: The plan's length, or 0 for an open-ended test. By default that of the settings.
        margin: The loss that can be lived with, for a "not worse than" test.
        settings: Those under which the test will be judged.

    Raises:
        ValueError: No test could be like that.

    >>> plan = Plan(base_rate=0.05, daily_visitors=2200)
    >>> print(round(plan.chances(lift=0.1, days=28)["ship"].iloc[-1], 1))
    0.7
    """

    base_rate: float
    daily_visitors: float
    variants: int = 2
    split: str | None = None
    model: str = "conversion"
    sd: float | None = None
    variance_left: float = 1.0
    metric: str | None = None
    goal: str | None = None
    planned_days: int | None = None
    margin: float | None = None
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"The model must be one of {', '.join(MODELS)}.")
        if not (self.base_rate > 0 and self._model.allows(np.array(self.base_rate))):
            raise ValueError("A plan needs a value today that is above 0, and for a conversion rate below 100%.")
        if not (1 <= self.daily_visitors <= 1e10 and 2 <= self.variants <= 100):
            raise ValueError("A plan needs some daily visitors, and 2 to 100 variants.")
        if not (self._model.counts_events if self.sd is None else 0 < self.sd < np.inf):
            raise ValueError("A plan for a mean or a ratio needs a standard deviation above 0.")
        if not 0 < self.variance_left <= 1:
            raise ValueError("The share of the variance that is left must be above 0, and at most 1.")
        if self.goal not in (None, *Goal):
            raise ValueError("The goal must be higher or lower.")
        if isinstance(split := self.definition.split, str) and len(shares_in(split)) != self.variants:
            raise ValueError(f"Give {self.variants} shares of traffic, the control's first.")
        if self.prior and not self._model.allows(np.array(self.prior.typical)):
            raise ValueError("The metric's prior is not a value that this kind of metric can have.")

    @cached_property
    def definition(self) -> ExperimentDefinition:
        """The plan, as its experiment's definition."""
        stated = {"primary": self.metric, "split": self.split, "planned_days": self.planned_days, "margin": self.margin}
        is_turned = self.metric and self.goal not in (None, self._usual_goal or Goal.HIGHER)
        return ExperimentDefinition.parse(stated | {"metrics": {self.metric: {"goal": self.goal}} if is_turned else {}})

    @cached_property
    def prior(self) -> Prior | None:
        """The one in the settings for its metric."""
        name = self.metric or self._model.default_metric
        return next((prior for metric, prior in self.settings.priors.items() if fold(metric) == fold(name)), None)

    def chances(self, lift: float, days: int = LONGEST_PLAN) -> pd.DataFrame:
        """By `day`, the chance that the first call has been `ship`, that it was to `stop`, and so of a `decision`.

        A plan that ends with no answer counts as a stop.

        Args:
            lift: The true lift of one variant; any others equal control. −0.1 is a fall of a tenth.
            days: How far to look.
        """
        if not 0 <= self.base_rate * (1 + lift) <= self._ceiling + 1e-12:
            raise ValueError("That lift takes the metric below 0, or a rate above 100%.")
        return self._with_lift(lift, days, RUNS)

    def days_needed(self, lift: float, chance: float = 0.8) -> int | None:
        """The shortest plan that has this chance of a `ship`, whatever `planned_days` is. None if a year has not.

        Args:
            lift: The true lift of one variant; any others equal control.
            chance: The power that is wanted.
        """

        def found(days: int) -> bool:
            return replace(self, planned_days=days).chances(lift, days)["ship"].iloc[-1] >= chance

        lengths = range(min(max(int(np.ceil(self.settings.min_days)), 1), LONGEST_PLAN), LONGEST_PLAN + 1)
        end = 1  # short plans are quick to simulate, so the search works up from them
        while not found(lengths[min(end, len(lengths)) - 1]):
            if end >= len(lengths):
                return None
            end *= 3
        return lengths[bisect_left(lengths, True, end // 3, min(end, len(lengths)) - 1, key=found)]

    def smallest_lift(self, days: int, chance: float = 0.8, goal: str | None = None) -> float:
        """The smallest true lift that has this chance of a `ship` within `days`. NaN if there is none.

        Args:
            days: The time that can be spared.
            chance: The power that is wanted.
            goal: "higher" or "lower", whichever is better. By default the plan's.
        """
        plan = replace(self, goal=goal or self.goal)
        sign, rate = plan._sign(0), self.base_rate**self._model.direction
        unit_error = np.sqrt(self._dispersion * self._model.variance_function(np.array(rate))) / rate
        error = unit_error * np.sqrt((1 / self._daily_sizes[:2]).sum() / days)
        limit = 0.999 if sign < 0 else 1 / self.base_rate - 1 if self._model.is_proportion else 100

        def found(size: float, runs: int) -> bool:
            return plan._with_lift(sign * size, days, runs)["ship"].iloc[-1] >= chance

        # A margin is a head start, so the search is over the distance from it.
        start = -(self.margin or 0)
        low, high = min(error, limit / 4), min(16 * error + 30 * error**2, limit - start)
        if not found(start + high, RUNS // 4):
            return np.nan
        for step in range(8):  # the first steps are coarse, so fewer runs will do
            middle = np.sqrt(low * high)
            low, high = (low, middle) if found(start + middle, RUNS // 4 if step < 3 else RUNS) else (middle, high)
        return float(sign * (start + high))

    def chances_like(self, spread: Spread, days: int = LONGEST_PLAN) -> pd.DataFrame:
        """The same as `chances`, with every variant's true lift drawn from a portfolio's fitted distribution.

        Args:
            spread: One of `results.spreads`.
            days: How far to look.
        """
        rng, runs = np.random.default_rng(0), self._runs(RUNS)
        logs = rng.choice(spread.scales, (runs, 1), p=spread.weights) * rng.normal(size=(runs, self.variants))
        values = np.minimum(self.base_rate * np.exp(logs - logs[:, :1]), self._ceiling)
        return self._rehearsal(self._sign(0)).chances(values, days, rng)

    def _with_lift(self, lift: float, days: int, runs: int) -> pd.DataFrame:
        values = self.base_rate * (1 + lift * (np.arange(self.variants) == 1))
        every_run = np.tile(np.clip(values, 1e-6 * self.base_rate, self._ceiling), (self._runs(runs), 1))
        return self._rehearsal(self._sign(lift)).chances(every_run, days, np.random.default_rng(0))

    def _runs(self, most: int) -> int:
        return min(most, max(5 * most // self.variants, most // 3))

    def _sign(self, lift: float) -> int:
        goal = self.goal or self._usual_goal
        falls = lift < 0 and not (goal or self.metric or self.margin)
        return -1 if falls or goal == Goal.LOWER else 1

    def _rehearsal(self, sign: int) -> Rehearsal:
        settings = self.settings.model_copy(update={"experiments": {"": self.definition}})
        protocol = settle_protocols(stated_for(np.array([""], object), settings), np.array([False]), settings)
        from_days = self._model.often_overdispersed and self.sd is None and settings.spread_doubt_p >= 1
        return Rehearsal(
            self._model,
            self._daily_sizes,
            self._dispersion,
            self.variance_left,
            from_days,
            sign,
            self.prior,
            protocol[0],
            settings,
        )

    @property
    def _model(self) -> Model:
        return MODELS[self.model]

    @property
    def _usual_goal(self) -> Goal | None:
        defined = (own.goal for name, own in self.settings.metrics.items() if fold(name) == fold(self.metric or ""))
        return next(defined, None) or suggested_goal(self.metric or "", self._model)

    @property
    def _ceiling(self) -> float:
        return 1 if self._model.is_proportion else np.inf

    @property
    def _daily_sizes(self) -> Array:
        shares = np.array(shares_in(self.split) if self.split else [1] * self.variants)
        return self.daily_visitors * shares / shares.sum()

    @property
    def _dispersion(self) -> float:
        unit_variance = self._model.variance_function(np.array(self.base_rate**self._model.direction))
        return self.variance_left * (1 if self.sd is None else float(self.sd**2 / unit_variance))
