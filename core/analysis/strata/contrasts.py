"""Each variant against control within each stratum, so that whatever a day does to both cancels out.

With sizes n, m and rates y, x for variant and control, a stratum has the Mantel–Haenszel weight w = nm / (n + m).
The common ratio is R = Σwy / Σwx, and a stratum's residual is w(y − Rx).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...inference.groups import Array
from .grid import Grid


@dataclass(frozen=True, eq=False)
class Contrasts:
    grid: Grid

    # By arm
    dispersion: Array  # φ as the totals show it; NaN without an sd, and then the variances below are in units of φ
    from_steps: Array  # its strata are steps in running totals to which people add late, and not true daily counts
    weight: Array  # Σw
    difference: Array  # Σw(y − x) / Σw
    ratio: Array  # R

    # By row. They are zero for control, and where either side had no traffic.
    weighted_variant: Array  # wy
    weighted_control: Array  # wx
    variant_variance: Array  # of wy, if the lift is steady
    control_variance: Array  # of wx
    residual: Array
    residual_variance: Array

    @cached_property
    def standardised(self) -> Array:
        """By row: Pearson residuals."""
        return np.where(self.residual_variance > 0, self.residual / np.sqrt(self.residual_variance), 0)

    @cached_property
    def chi_square(self) -> Array:
        """By arm: Pearson's χ² against a steady lift."""
        return self.grid.series.sum(self.standardised**2)

    @cached_property
    def degrees_of_freedom(self) -> Array:
        return np.maximum(self.grid.series.sum(self.residual_variance > 0) - 1, 0)

    @cached_property
    def comparisons(self) -> Array:
        """By arm: how many variants of its metric can be set against control."""
        return self.grid.per_metric(self.degrees_of_freedom > 0)


def contrast(grid: Grid, *, are_days: bool) -> Contrasts:
    series, arm, control = grid.series, grid.series.of, grid.control
    size, total = grid.sums.size, grid.sums.total
    dispersion = grid.model.dispersion(grid.totals)
    from_steps = grid.arms.metric.cumulative & (are_days and grid.model.accrues_late)

    usable = ~grid.is_control & (size > 0) & (size[control] > 0)
    weight = np.where(usable, size * size[control] / (size + size[control]), 0)
    weighted_variant = np.where(usable, weight * total / size, 0)
    weighted_control = np.where(usable, weight * total[control] / size[control], 0)
    all_weight, all_variant, all_control = map(series.sum, (weight, weighted_variant, weighted_control))
    difference = (all_variant - all_control) / all_weight
    ratio = np.where((all_variant > 0) & (all_control > 0), all_variant / all_control, np.nan)

    # A steady difference stands in where there is no ratio, or no sd by which to scale the two sides' noise.
    additive = np.isnan(ratio) | np.isnan(dispersion)
    steady_ratio, steady_difference = np.where(additive, 1, ratio)[arm], np.where(additive, difference, 0)[arm]
    residual = weighted_variant - steady_ratio * weighted_control - weight * steady_difference

    def weighted_variance(rows: Array | slice, expected_rate: Array) -> Array:
        variance = _unit_variance(grid, rows, expected_rate, dispersion, from_steps) / size[rows]
        return np.where(usable & (variance > 0), weight**2 * variance, 0)

    control_rate = (total + total[control]) / (steady_ratio * size + size[control])
    variant_variance = weighted_variance(slice(None), steady_ratio * control_rate)
    control_variance = weighted_variance(control, control_rate)
    return Contrasts(
        grid=grid,
        dispersion=dispersion,
        from_steps=from_steps,
        weight=all_weight,
        difference=difference,
        ratio=ratio,
        weighted_variant=weighted_variant,
        weighted_control=weighted_control,
        variant_variance=variant_variance,
        control_variance=control_variance,
        residual=np.where(usable, residual, 0),
        residual_variance=variant_variance + steady_ratio**2 * control_variance,
    )


def _unit_variance(
    grid: Grid, rows: Array | slice, expected_rate: Array, dispersion: Array, from_steps: Array
) -> Array:
    """The variance of one visitor, or unit of exposure, on these rows."""
    arm = grid.series.of[rows]
    variance = grid.model.stratum_variance(expected_rate, dispersion[arm], grid.sums[rows])
    if not from_steps.any():
        return variance
    of_step = grid.model.step_variance(expected_rate, grid.totals.rate[arm], dispersion[arm])
    return np.where(from_steps[arm], of_step, variance)
