"""Simulated runs of a test to come, each judged every day by the verdict rule.

Each arm has its model's own posterior. Normal approximations stand in for the exact odds between them, which is what
makes thousands of runs quick.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ...domain.experiment import Protocol
from ...domain.settings import Prior, Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array, Groups
from ...models import Model, Sums
from ..bar import bar_for, boundary
from ..decision.rule import Evidence, decide
from ..strata.noise import as_student

MOST_COUNTED = 1e15  # numpy cannot draw far larger counts


@dataclass(frozen=True, eq=False)
class Rehearsal:
    model: Model
    daily_sizes: Array  # of each variant, the control's first
    dispersion: float  # after adjusting for history
    variance_left: float
    from_days: bool  # the analysis will measure the dispersion from the days
    sign: int  # −1 where lower is better
    prior: Prior | None
    protocol: Protocol
    settings: Settings

    def chances(self, values: Array, days: int, rng: np.random.Generator) -> pd.DataFrame:
        """By day, the share of runs whose first call was to ship or to stop. `values` has a run's true ones a row."""
        rates, runs = values**self.model.direction, len(values)
        totals, squares, sizes = np.zeros(rates.shape), np.zeros(runs), np.zeros(rates.shape[1])
        day, end, calls = 0, int(np.fmin(days, self.protocol.days)), [(0, 0, 0)]
        while day < end and len(rates):
            before, day = day, min(day + 1 + day // 50, end)  # later on, a day adds too little for every look to matter
            added, arrivals = self._draw(rates, day * self.daily_sizes - sizes, rng)
            totals, sizes = totals + added, sizes + arrivals
            if self.from_days and before:
                squares = squares + rng.chisquare(day - before, len(rates))
            verdict = self._verdicts(
                totals, sizes, self._dispersions(rates).ravel(), self._caution(squares, day, len(sizes)), day
            )
            running = (verdict == Verdict.KEEP_RUNNING) | (verdict == Verdict.TOO_EARLY)
            running &= day != self.protocol.days
            shipped = (verdict[~running] == Verdict.SHIP).sum()
            calls.append((day, shipped, (~running).sum() - shipped))
            rates, totals, squares = rates[running], totals[running], squares[running]
        looks, *made = np.transpose(calls)
        every_day = np.arange(1, days + 1)
        ship, stop = (np.interp(every_day, looks, np.cumsum(count) / runs) for count in made)
        return pd.DataFrame({"day": every_day, "ship": ship, "stop": stop, "decision": ship + stop})

    def _dispersions(self, rates: Array) -> Array:
        """A mean's variance is taken to move with its level, as it does when more people buy."""
        return self.dispersion * (np.ones_like(rates) if self.model.counts_events else rates / rates[:, :1])

    def _draw(self, rates: Array, sizes: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Totals with the variance φ·V(rate) for each unit, and their sizes, which may have been rounded."""
        model, dispersion = self.model, self.dispersion
        if not model.counts_events:
            return rng.normal(rates * sizes, np.sqrt(self._dispersions(rates) * sizes)), sizes
        if not model.is_proportion:
            step = np.maximum(dispersion, rates * sizes / MOST_COUNTED)
            return step * rng.poisson(rates * sizes / step), sizes
        step = np.maximum(dispersion, sizes / MOST_COUNTED)
        trials = np.maximum(np.round(sizes / step), 0)
        return step * rng.binomial(trials.astype(np.int64), rates), step * trials

    def _caution(self, squares: Array, day: int, variants: int) -> Array:
        """By how much the days' own spread, which is χ² over its degrees of freedom, would widen each run's error."""
        if not self.from_days or day < 2:
            return np.ones((len(squares), 1))
        needed = special.ndtr(boundary(self.protocol, variants, self.settings).score(day))
        level = np.maximum(needed, bar_for(variants, self.settings))
        return np.sqrt(as_student(squares / (day - 1), day - 1, level))[:, None]

    def _verdicts(self, totals: Array, sizes: Array, dispersions: Array, caution: Array, day: int) -> Array:
        settings, sign, variants, margin = self.settings, self.sign, len(sizes), self.protocol.margin
        unknown = dict.fromkeys(Sums.__dataclass_fields__, np.array(np.nan))
        size = np.tile(sizes, len(totals))
        sums = Sums(**unknown | {"size": size, "visitors": size, "total": totals.ravel()})
        with np.errstate(all="ignore"):
            score, log_lift, error = self._effects(sums, dispersions, variants, caution)
            if margin > 0:
                score = sign * (log_lift - np.log1p(-sign * margin)) / error
            harm, give_up = special.ndtri([bar_for(variants, settings), 1 - settings.futility])
            seen = Evidence(
                better=score >= boundary(self.protocol, variants, settings).score(day),
                worse=score <= -harm,
                rank=sign * log_lift,
                gain_low=sign * np.expm1(log_lift - sign * give_up * error),
                gain_high=sign * np.expm1(log_lift + sign * give_up * error),
                needs_gain=np.bool(not margin > 0),
            )
        buyers = self.model.effective_buyers(sums, dispersions / self.variance_left).reshape(totals.shape)
        early = buyers.min(axis=1) < settings.min_buyers
        early |= self.model.counts_events & (totals.sum(axis=1) < settings.min_events)
        early |= self.model.size_column == "visitors" and sizes.min() < settings.min_visitors
        runs = Groups(np.arange(len(score)) // (variants - 1))
        return decide(seen, runs, settings, early=early, waiting=np.array(day < settings.min_days))[0]

    def _effects(self, sums: Sums, dispersions: Array, variants: int, caution: Array) -> tuple[Array, Array, Array]:
        """For each variant of each run: its standard errors ahead of control, its log lift, and that one's error."""
        model, unknown = self.model, np.array(np.nan)
        typical, strength = np.array([self.prior.typical, self.prior.strength] if self.prior else [np.nan, np.nan])
        prior = model.prior(typical, strength, (unknown, unknown))
        prior = model.with_default(prior, sums.total.sum() / sums.size.sum())
        posterior = model.posterior(sums, dispersions, np.maximum(sums.size - 1, 3), prior)
        mean, variance = posterior.mean.reshape(-1, variants), posterior.variance.reshape(-1, variants)
        relative = variance / mean**2
        # A rate's square root is near normal even with few events.
        root = mean ** (model.direction / 2)
        root_error = np.sqrt(root[:, 1:] ** 2 * relative[:, 1:] + root[:, :1] ** 2 * relative[:, :1]) / 2
        score = self.sign * model.direction * (root[:, 1:] - root[:, :1]) / root_error / caution
        error = np.sqrt(relative[:, 1:] + relative[:, :1]) * caution
        return score.ravel(), np.log(mean[:, 1:] / mean[:, :1]).ravel(), error.ravel()
