"""Whether the traffic split changed while an experiment ran, as in a ramp-up."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...batch import NONE, Batch, Each
from ...domain.settings import Settings
from ...inference.groups import Array
from .grid import Grid


@dataclass(frozen=True, eq=False)
class SplitHistory(Batch):
    changed: Each[bool] = False
    steady_visitors: Each[float] = np.nan  # since the split last changed


def trace_split(grid: Grid, settings: Settings) -> SplitHistory:
    series = grid.series
    today = np.maximum(grid.sums.visitors, 0)
    whole = series.sum(today)[series.of]
    later = whole - series.cumsum(today)
    degrees = grid.across_variants(whole > 0) - 1

    changed = _p_of_one_split(grid, today, whole, degrees) < settings.split_p
    unlike_later = changed[series.of] & (_chi_square(grid, today, later) > _critical(degrees, settings.split_p))
    last_turn = series.max(np.where(unlike_later, np.arange(len(today)), NONE))
    steady = np.where(last_turn == NONE, series.sum(grid.sums.visitors), later[last_turn])
    return SplitHistory(changed=changed, steady_visitors=steady)


def _p_of_one_split(grid: Grid, today: Array, whole: Array, degrees: Array) -> Array:
    """Pearson's test of independence on the table of days by variants."""
    series, everyone_today = grid.series, grid.across_variants(today)
    expected = everyone_today * whole / grid.across_variants(whole)
    chi_square = series.sum(grid.across_variants(np.nan_to_num((today - expected) ** 2 / expected)))
    all_degrees = degrees[series.first] * (series.sum(everyone_today > 0) - 1)
    return np.where(all_degrees > 0, special.chdtrc(all_degrees, chi_square), 1)


def _chi_square(grid: Grid, today: Array, later: Array) -> Array:
    """The same statistic for each day's split against that of all later days."""
    everyone_today, everyone_later = grid.across_variants(today), grid.across_variants(later)
    gap = today / everyone_today - later / everyone_later
    return grid.across_variants(np.nan_to_num(gap**2 / (today + later) * everyone_today * everyone_later))


def _critical(degrees: Array, p: float) -> Array:
    """Looked up in a short table, since inverting χ² for every row is slow."""
    degrees = np.maximum(degrees, 1).astype(int)
    return special.chdtri(np.arange(degrees.max() + 1), p)[degrees]
