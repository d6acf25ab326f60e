"""How long a test of a conversion rate will take, by simulating it under the verdict rule with a look every day.

Normal approximations stand in for the exact odds, which is what makes thousands of runs quick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from ...domain.metric import Goal
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array, Groups
from ...inference.shrinkage import Spread
from ..decision.rule import Evidence, decide
from ..significance import bar_for

MOST_DAYS = 365
RUNS = 4000


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A test to come.

    Args:
        base_rate: Today's conversion rate: 0.05 for 5%.
        daily_visitors: In all. They are shared evenly among the variants.
        variants: How many there are, control included.
        settings: Those under which the test will be judged.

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

        Args:
            lift: The true lift of one variant; any others equal control. A negative one plans for lower being better.
            days: How far to look.
        """
        return self._with_lift(lift, days, RUNS)

    def smallest_lift(self, days: int, chance: float = 0.8, goal: str = "higher") -> float:
        """The smallest true lift that has this chance of a `ship` within `days`. NaN if there is none.

        Args:
            days: The time that can be spared.
            chance: The power that is wanted.
            goal: "higher" or "lower", whichever is better.
        """
        sign = -1 if goal == Goal.LOWER else 1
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
        """The same as `chances`, with every variant's true lift drawn from a portfolio's fitted distribution.

        Args:
            spread: One of `results.spreads`.
            days: How far to look.
        """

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
            running = (verdict == Verdict.KEEP_RUNNING) | (verdict == Verdict.TOO_EARLY)
            shipped = (verdict[~running] == Verdict.SHIP).sum()
            calls.append((day, shipped, (~running).sum() - shipped))
            rates, conversions = rates[running], conversions[running]
        looks, *made = np.transpose(calls)
        every_day = np.arange(1, days + 1)
        ship, stop = (np.interp(every_day, looks, np.cumsum(count) / runs) for count in made)
        return pd.DataFrame({"day": every_day, "ship": ship, "stop": stop, "decision": ship + stop})

    def _verdicts(self, conversions: Array, visitors: int, sign: int, day: int) -> Array:
        """A pooled z test stands in for the chance of beating control, and Katz's log interval for the lift's."""
        settings = self.settings
        variant, control = conversions[:, 1:] + 0.5, conversions[:, :1] + 0.5
        both = variant + control
        score = (sign * (variant - control) / np.sqrt(both * (1 - both / (2 * visitors + 2)))).ravel()
        log_lift = np.log(variant / control).ravel()
        error = np.sqrt(1 / variant + 1 / control - 2 / (visitors + 1.5)).ravel()
        bar, give_up = special.ndtri([bar_for(self.variants, settings), 1 - settings.futility])
        seen = Evidence(
            better=score >= bar,
            worse=score <= -bar,
            rank=sign * log_lift,
            gain_low=sign * np.expm1(log_lift - sign * give_up * error),
            gain_high=sign * np.expm1(log_lift + sign * give_up * error),
        )
        early = (conversions.sum(axis=1) < settings.min_events) | (visitors < settings.min_visitors)
        runs = Groups(np.arange(len(score)) // (self.variants - 1))
        return decide(seen, runs, settings, early=early, waiting=np.array(day < settings.min_days))[0]
