"""The same comparison, day by day and segment by segment. Both are computed only when asked for."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import special

from ..domain.settings import Settings
from ..inference.groups import Array
from ..models import Sums
from .adjustment import adjust_for_history
from .comparison import compare
from .dispersion import settle_dispersion
from .measurement import Measurement
from .observations import Observation
from .strata.as_of import noise_as_of_each_day
from .strata.grid import Grid, grids
from .strata.noise import DailyNoise

NAMES = ["experiment", "metric", "variant", "is_control", "model"]
FIGURES = [
    *("sample_size", "observed", "estimate", "estimate_lower", "estimate_upper", "estimate_variance"),
    *("p_best", "p_beat_control", "lift", "lift_lower", "lift_upper", "few_in_control"),
]
HISTORY = [*NAMES, "date", "day", "added", "observed_that_day", *FIGURES]
SEGMENTS = [*NAMES, "segment", *FIGURES, "stands_out"]


def history(measured: Measurement, observations: Observation, settings: Settings) -> pd.DataFrame:
    """What each arm's figures were at the end of each day, going by that day and those before it."""
    days, parts = observations.daily(), []
    for grid in grids(measured.arms, measured.counted, days, days.time):
        series, dated = grid.series, grid.arms.metric.dated[grid.series.of]
        busiest_day = pd.Series(grid.sums.size).groupby(series.of).cummax().to_numpy()
        so_far, noise = grid.sums.mapped(series.cumsum), noise_as_of_each_day(grid, settings)
        part = _figures(measured, grid, so_far, noise, busiest_day, settings)
        part["date"] = pd.to_datetime(np.where(dated, grid.key, np.nan), unit="D")
        part["day"] = np.where(dated, grid.key - grid.key[series.first][series.of] + 1, grid.key)
        part["added"] = grid.model.sample_size(grid.sums)
        part["observed_that_day"] = grid.model.observed(grid.sums)
        parts.append(part)
    return _in_order(parts, HISTORY)


def segments(measured: Measurement, observations: Observation, settings: Settings) -> pd.DataFrame:
    """Each arm's figures in each segment, and whether its lift there really differs from its lift elsewhere."""
    observations, parts = observations[observations.in_segment], []
    codes, names = pd.factorize(observations.segment)
    for grid in grids(measured.arms, measured.counted, observations, codes):
        arm = grid.arm_rows[grid.series.of]
        with np.errstate(invalid="ignore"):
            busiest_day = measured.strata.calendar.busiest_day[arm] * grid.sums.size / measured.totals.size[arm]
        part = _figures(measured, grid, grid.sums, measured.strata.noise[arm], busiest_day, settings)
        part["segment"] = pd.array(names[grid.key], "str")
        part["stands_out"] = _stands_out(grid, part, settings)
        parts.append(part)
    return _in_order(parts, SEGMENTS)


def _stands_out(grid: Grid, figures: pd.DataFrame, settings: Settings) -> Array:
    """Among many segments one always looks special, so this takes two tests, each with Bonferroni's correction.

    The variant's log lifts must differ across segments (Cochran's Q), and this segment's from that of the rest.
    """

    def across_segments(values: Array) -> Array:
        return grid.series.sum(np.nan_to_num(values))[grid.series.of]

    usable = (figures["lift_lower"] > -1) & ~figures["few_in_control"]
    log_lift, lower, upper = np.log1p(figures[["lift", "lift_lower", "lift_upper"]].where(usable)).to_numpy().T
    with np.errstate(all="ignore"):
        error = (upper - lower) / (2 * special.ndtri((1 + settings.interval) / 2))
        weight = np.nan_to_num(1 / error**2)
        gap = log_lift - across_segments(weight * log_lift) / across_segments(weight)
        p_differ = special.chdtrc(across_segments(weight > 0) - 1, across_segments(weight * gap**2))
        p_apart = special.chdtrc(1, gap**2 / (1 / weight - 1 / across_segments(weight)))
    tried, variants = across_segments(weight > 0), grid.across_variants(~grid.is_control)
    return (tried > 1) & (p_differ * variants < settings.segment_p) & (p_apart * tried < 5 * settings.segment_p)


def _figures(
    measured: Measurement, grid: Grid, sums: Sums, noise: DailyNoise, busiest_day: Array, settings: Settings
) -> pd.DataFrame:
    """Compare the arms within each cell. The arrays and the result have the grid's rows."""
    by_cell = np.argsort(grid.cell, kind="stable")
    arms, sums = grid.arms[grid.series.of], grid.model.within_bounds(sums)
    cells = arms.regrouped(grid.cell)[by_cell]
    counted = sums[by_cell]
    adjusted = adjust_for_history(cells, counted)
    dispersion = settle_dispersion(cells, counted, noise[by_cell], busiest_day[by_cell], adjusted.variance_left)
    found = compare(cells, counted, adjusted.sums, dispersion, settings)[np.argsort(by_cell)]
    return pd.DataFrame(
        {
            "metric_id": arms.metric.id,
            "cell": grid.cell,
            "experiment": measured.experiments.name[arms.metric.experiment_id],
            "metric": arms.metric.name,
            "variant": arms.variant.name,
            "is_control": arms.variant.is_control,
            "model": grid.model.name,
            "sample_size": grid.model.sample_size(sums),
            **found.columns(),
        }
    )


def _in_order(parts: Iterable[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    if not (parts := list(parts)):
        return pd.DataFrame(columns=columns)
    return pd.concat(parts).sort_values(["metric_id", "cell"], kind="stable", ignore_index=True)[columns]
