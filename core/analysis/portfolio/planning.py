"""How long a test of a conversion rate will take, by simulating it under the verdict rule with a look every day.

Normal approximations stand in for the exact odds, which is what makes thousands of runs quick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from ...domain.settings import Settings
from ...inference.groups import Array, Groups
from ...inference.shrinkage import Spread
from ..verdicts import KEEP_RUNNING, SHIP, TOO_EARLY, Evidence, bar_for, decide, too_little

MOST_DAYS = 365
RUNS = 4000


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A test to come. `daily_visitors` are shared evenly among `variants`, of which control is one.

    >>> plan = Plan(base_rate=0.05, daily_visitors=2200)
    >>> print(round(plan.chances(lift=0.1, days=28)["ship"].iloc[-1], 1))
    0.7
    """

    base_rate: float
    daily_visitors: float
    variants: int = 2
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if not (0 < self.base_rate < 1 and 1 <= self.daily_visitors <= 1e10 and 2 <= self.variants <= 100):
            raise ValueError("A plan needs a base rate between 0 and 1, some daily visitors, and 2 to 100 variants.")

    def chances(self, lift: float, days: int = MOST_DAYS) -> pd.DataFrame:
        """By `day`, the chance that the first call has been `ship`, that it was to `stop`, and so of a `decision`.

        One variant has this true lift and any others equal control. A negative lift plans for lower being better.
        """
        return self._with_lift(lift, days, RUNS)

    def smallest_lift(self, days: int, chance: float = 0.8, goal: str = "higher") -> float:
        """The smallest true lift that has this chance of a `ship` within `days`. NaN if there is none."""
        sign = -1 if goal == "lower" else 1
        error = np.sqrt(2 * (1 - self.base_rate) / (self.base_rate * self.daily_visitors / self.variants * days))
        limit = 1 if sign < 0 else 1 / self.base_rate - 1

        def found(size: float, runs: int) -> bool:
            return self._with_lift(sign * size, days, runs)["ship"].iloc[-1] >= chance

        low, high = min(error, limit / 4), min(8 * error + 30 * error**2, limit)
        if not found(high, RUNS // 4):
            return np.nan
        for step in range(8):  # the first steps are coarse, so fewer runs will do
            middle = np.sqrt(low * high)
            low, high = (low, middle) if found(middle, RUNS // 4 if step < 3 else RUNS) else (middle, high)
        return float(sign * high)

    def chances_like(self, spread: Spread, days: int = MOST_DAYS) -> pd.DataFrame:
        """The same as `chances`, with every variant's true lift drawn from a portfolio's fitted spread."""

        def lifts(rng: np.random.Generator, runs: int) -> Array:
            logs = rng.choice(spread.scales, (runs, 1), p=spread.weights) * rng.normal(size=(runs, self.variants))
            return np.expm1(logs - logs[:, :1])

        return self._simulate(lifts, 1, days, RUNS)

    def _with_lift(self, lift: float, days: int, runs: int) -> pd.DataFrame:
        if not 0 <= self.base_rate * (1 + lift) <= 1 + 1e-12:
            raise ValueError("That lift takes the rate outside 0% to 100%.")
        one = lift * (np.arange(self.variants) == 1)
        return self._simulate(lambda _, count: np.tile(one, (count, 1)), -1 if lift < 0 else 1, days, runs)

    def _simulate(
        self, lifts: Callable[[np.random.Generator, int], Array], sign: int, days: int, runs: int
    ) -> pd.DataFrame:
        rng = np.random.default_rng(0)
        runs = min(runs, max(10 * runs // (2 * self.variants), runs // 3))
        rates = np.clip(self.base_rate * (1 + lifts(rng, runs)), 0, 1)
        conversions, visitors = np.zeros(rates.shape), 0
        day, calls = 0, [(0, 0, 0)]
        while day < days and len(rates):
            day = min(day + 1 + day // 50, days)  # later on, a day adds too little for every look to matter
            arrivals = round(day * self.daily_visitors / self.variants) - visitors
            conversions, visitors = conversions + rng.binomial(arrivals, rates), visitors + arrivals
            verdict = self._verdicts(conversions, visitors, sign, day)
            running = (verdict == KEEP_RUNNING) | (verdict == TOO_EARLY)
            calls.append((day, (verdict == SHIP).sum(), (~running & (verdict != SHIP)).sum()))
            rates, conversions = rates[running], conversions[running]
        looks, *made = np.transpose(calls)
        every_day = np.arange(1, days + 1)
        ship, stop = (np.interp(every_day, looks, np.cumsum(count) / runs) for count in made)
        return pd.DataFrame({"day": every_day, "ship": ship, "stop": stop, "decision": ship + stop})

    def _verdicts(self, conversions: Array, visitors: int, sign: int, day: int) -> Array:
        hits = conversions + 0.5
        ours, theirs = hits[:, 1:], hits[:, :1]
        both = ours + theirs
        score = (sign * (ours - theirs) / np.sqrt(both * (1 - both / (2 * visitors + 2)))).ravel()
        log_lift, error = np.log(ours / theirs).ravel(), np.sqrt(1 / ours + 1 / theirs - 2 / (visitors + 1.5)).ravel()
        bar, reach = special.ndtri([bar_for(self.variants, self.settings), 1 - self.settings.futility])
        gain_low, gain_high = (sign * np.expm1(log_lift + side * sign * reach * error) for side in (-1, 1))
        seen = Evidence(score >= bar, score <= -bar, sign * log_lift, gain_low, gain_high)
        early = np.logical_or(*too_little(conversions.sum(axis=1), np.array(visitors), self.settings))
        groups = Groups(np.arange(len(score)) // (self.variants - 1))
        return decide(seen, groups, self.settings, early=early, waiting=np.array(day < self.settings.min_days))[0]
