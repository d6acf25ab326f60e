"""What days and segments say that totals cannot: extra spread, a drifting lift, a changed or lopsided split.

Each variant is set against control day by day, so whatever a day does to both cancels out. The steady lift that
the days are measured against is the Mantel–Haenszel ratio.
"""

import numpy as np
import pandas as pd
from scipy import special

from ..domain.settings import Settings
from ..inference.groups import Array, Groups
from .models import is_model, own_variance
from .split import steady_visitors
from .sums import extended, spread_over, squares_about_mean

WEEK = 7  # the fewest days from which a spread is taken
UNDATED = {
    "days": np.nan,
    "last_time": np.nan,
    "pace": np.nan,  # size gained each day, lately
    "widening": 1.0,  # what the variance is multiplied by
    "doubt": 1.0,  # the same for a spread that is only suspected, which delays a call but changes no number
    "daily_variance": np.nan,
    "daily_freedom": np.nan,
    "stratified_lift": np.nan,
    "stratified_score": np.nan,
    "stratified_gap": np.nan,  # from the pooled comparison, in standard errors
    "by_segment": False,  # the three above are within segments, not days
    "drift": False,
    "early_lift": np.nan,
    "late_lift": np.nan,
    "split_changed": False,
}


def with_strata(arms: pd.DataFrame, rows: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    columns = {name: np.full(len(arms), value) for name, value in UNDATED.items()}
    columns["steady_visitors"] = arms["visitors"].to_numpy(copy=True)
    if (dated := rows["overall"] & rows["time"].notna()).any():
        with np.errstate(all="ignore"):  # a day without traffic or events carries no weight
            days = Strata(arms, spread_over(arms, rows[dated], rows.loc[dated, "time"].to_numpy()))
            drift, chi_square = days.drift(settings)
            spread = days.spread(chi_square, settings)
            stratified = days.stratified(np.fmax(spread["widening"], spread["daily_variance"]))
            found = days.calendar() | drift | spread | stratified
            found["steady_visitors"], found["split_changed"] = steady_visitors(days.grid, days.series, settings)
        for name, values in found.items():
            columns[name][days.arms.index] = values
    if len(parts := rows[rows["segment"].notna()]):
        with np.errstate(all="ignore"):
            segments = Strata(
                arms.assign(cumulative=False), spread_over(arms, parts, pd.factorize(parts["segment"])[0])
            )
            at = segments.arms.index
            found = segments.stratified(np.fmax(columns["widening"], columns["daily_variance"])[at])
        # Fair randomising gives every variant the same mix, so only a wide gap is evidence against it.
        worse = found["stratified_gap"] > np.fmax(columns["stratified_gap"][at], 3)
        for name, values in (found | {"by_segment": worse}).items():
            columns[name][at[worse]] = values[worse]
    return extended(arms, **columns)


class Strata:
    """Each arm's days or segments, one a row of `grid`, beside its control's. The methods give one value an arm."""

    def __init__(self, arms: pd.DataFrame, grid: pd.DataFrame) -> None:
        series = Groups(grid["arm"].to_numpy())
        arms = arms.iloc[grid["arm"].to_numpy()[series.first]]
        self.arms, self.grid, self.series, self.metrics = arms, grid, series, Groups(arms["m"].to_numpy())
        of, cell = series.of, grid["cell"].to_numpy()
        is_control = arms["is_control"].to_numpy()[of]
        control = np.empty(cell.max() + 1, int)
        control[cell[is_control]] = np.flatnonzero(is_control)
        control = self.control = control[cell]
        n, y = self.size, self.total = grid["size"].to_numpy(), grid["total"].to_numpy()
        # Visitors go on converting after their first day, so the steps of such running totals are not daily counts.
        self.steps = arms["cumulative"].to_numpy() & is_model(arms, "conversion", "mean")
        self.direction = np.where(is_model(arms, "wait"), -1, 1)  # more events in the same time is a shorter wait
        self.own = own_variance(arms)

        usable = ~is_control & (n > 0) & (n[control] > 0)
        weight = np.where(usable, n * n[control] / (n + n[control]), 0)
        self.ours, self.theirs = (np.where(usable, weight * rate, 0) for rate in (y / n, (y / n)[control]))
        self.weight, ours, theirs = series.sum(weight), series.sum(self.ours), series.sum(self.theirs)
        self.difference = (ours - theirs) / self.weight
        self.ratio = np.where((ours > 0) & (theirs > 0), ours / theirs, np.nan)
        # A steady difference stands in where there is no ratio, or no sd by which to scale the two sides' noise.
        additive = np.isnan(self.ratio + self.own)
        ratio = np.where(additive, 1, self.ratio)[of]
        residual = self.ours - ratio * self.theirs - weight * np.where(additive, self.difference, 0)[of]
        self.residual = np.where(usable, residual, 0)

        base = (y + y[control]) / (ratio * n + n[control])
        sides = (
            self._unit_variance(ratio * base, np.arange(len(of))) / n,
            self._unit_variance(base, control) / n[control],
        )
        self.our_noise, self.their_noise = (np.where(usable & (side > 0), weight**2 * side, 0) for side in sides)
        self.noise = self.our_noise + ratio**2 * self.their_noise
        self.freedom = np.maximum(series.sum(self.noise > 0) - 1, 0)
        self.pairs = self._per_metric(self.freedom > 0)

    def _unit_variance(self, rate: Array, rows: Array) -> Array:
        """The variance of one visitor or unit of exposure on these rows. It is 1 for a mean that came without an sd."""
        arms, of = self.arms, self.series.of
        conversion, mean = is_model(arms, "conversion")[of], is_model(arms, "mean")[of]
        own, overall = self.own[of][rows], (arms["total"] / arms["size"]).to_numpy()[of][rows]
        variance = own * rate * np.where(conversion, np.maximum(1 - rate, 0.01), 1)
        if mean.any():
            that_day = (squares_about_mean(self.grid, arms["origin"].to_numpy()[of]) / self.size)[rows]
            variance = np.where(
                mean, np.fmax(np.nan_to_num(own, nan=1), np.where(self.steps[of], 0, that_day)), variance
            )
        with_latecomers = np.where(mean, own * np.fmax(rate / overall, 1), np.abs(rate)) + (rate - overall) ** 2
        return np.where(self.steps[of] & (rate > overall) & (own > 0), with_latecomers, variance)

    def _per_metric(self, values: Array) -> Array:
        return self.metrics.sum(values)[self.metrics.of]

    def calendar(self) -> dict[str, Array]:
        series, time = self.series, self.grid["key"].to_numpy()
        last, cumulative, dated = time[series.last], self.arms["cumulative"].to_numpy(), self.arms["dated"].to_numpy()
        days = np.floor(last - time[series.first]) + 1
        days = np.where(cumulative & ~dated, np.maximum(days, np.floor(last)), days)
        days = np.where(cumulative & dated & (series.sizes == 1), np.nan, days)  # one snapshot hides its age
        recent = time > last[series.of] - WEEK
        since = series.max(np.where(recent, np.nan, time))
        return {"days": days, "last_time": last, "pace": series.sum(self.size * recent) / np.fmin(last - since, days)}

    def drift(self, settings: Settings) -> tuple[dict[str, Array], Array]:
        """Test the cut between early and late days that explains most. Also gives the χ² that a real shift leaves."""
        series, of, freedom = self.series, self.series.of, self.freedom
        standard = np.where(self.noise > 0, self.residual / np.sqrt(self.noise), 0)
        chi_square, noise = series.sum(standard**2), series.sum(self.noise)[of]
        before = series.cumsum(self.noise) / noise
        explained = series.cumsum(self.residual) ** 2 / (noise * before * (1 - before))
        explained = np.where((before > 0.05) & (before < 0.95), explained, 0)
        cut = series.argmax(explained)
        # The scatter left by the cut suits a sudden shift, and that between neighbouring days a gradual one.
        jumps = np.where(of == np.roll(of, 1), standard - np.roll(standard, 1), 0)
        scatter = np.minimum((chi_square - explained[cut]) / (freedom - 1), series.sum(jumps**2) / (2 * freedom))
        scatter = np.maximum(scatter, np.where(np.isnan(self.own), 0, 1))
        p = special.fdtrc(1, freedom - 1, explained[cut] / scatter) * np.minimum(freedom, 8) * self.pairs
        shifted = (freedom >= 3) & (p < settings.drift_p)

        ours, theirs = series.cumsum(self.ours), series.cumsum(self.theirs)
        early = (ours[cut] / theirs[cut]) ** self.direction - 1
        late = ((ours[series.last] - ours[cut]) / (theirs[series.last] - theirs[cut])) ** self.direction - 1
        whole = series.sum(self.total) / series.sum(self.size)
        late = np.where(self.steps, whole / whole[of[self.control[series.first]]] - 1, late)
        large = np.abs(late - early) > np.maximum(np.abs(early), np.abs(late)) / 2
        found = {"drift": shifted & large & (self.ratio > 0), "early_lift": early, "late_lift": late}
        return found, np.where(shifted, scatter * freedom, chi_square)

    def spread(self, chi_square: Array, settings: Settings) -> dict[str, Array]:
        """How much more the daily differences of a metric swing than its model allows."""
        arms, unknown = self.arms, np.isnan(self.own)
        excess = self._per_metric(chi_square) / self._per_metric(self.freedom)
        # The pairs share their control, so they count for fewer degrees of freedom than they have.
        overlap = self._per_metric(
            np.nan_to_num(1 - self.series.sum(self.our_noise) / self.series.sum(self.noise)) ** 2
        )
        freedom = self._per_metric(self.freedom) / (1 + (self.pairs - 1) * overlap / self.pairs)
        week = (self.metrics.max(self.freedom) >= WEEK - 1)[self.metrics.of]
        p = np.where(week & ~unknown & ~self.steps, special.chdtrc(freedom, excess * freedom), 1)
        widened = p < settings.spread_p
        suspected = is_model(arms, "rate", "wait") & ~(arms["scatter"].to_numpy() > 0) & (p < settings.spread_doubt_p)
        unsure = (special.stdtrit(freedom, settings.bar) / special.ndtri(settings.bar)) ** 2
        return {
            "widening": np.where(widened, excess, 1),
            "doubt": np.select([widened, suspected], [unsure, excess * unsure], 1),
            "daily_variance": np.where(unknown & week, excess, np.nan),
            "daily_freedom": freedom,
        }

    def stratified(self, widening: Array) -> dict[str, Array]:
        """The comparison made within each day or segment, which a changing split cannot bias."""
        series = self.series
        ours, theirs = series.sum(self.size), series.sum(self.size[self.control])
        pooled = series.sum(self.total) / ours - series.sum(self.total[self.control]) / theirs
        error = np.sqrt(series.sum(self.our_noise + self.their_noise) * widening) / self.weight
        gap, score = np.abs(pooled - self.difference) / error, self.direction * self.difference / error
        score[self.steps & (gap < 2)] = np.nan  # steps are too rough to overrule the totals by a little
        return {
            "stratified_lift": self.ratio**self.direction - 1,
            "stratified_score": self.arms["sign"].to_numpy() * score,
            "stratified_gap": gap,
        }
