"""Days on which a variant had traffic but recorded nothing, and chance cannot explain it."""

from dataclasses import dataclass

import numpy as np

from ...batch import Batch, Each
from ...domain.settings import Settings
from ...inference.groups import Array
from .contrasts import Contrasts

BURSTS = 5  # events with no sd are taken to come this many at a time


@dataclass(frozen=True, eq=False)
class Outage(Batch):
    days_alone: Each[int] = 0  # on which it was silent while another variant was not
    days_together: Each[int] = 0  # on which all variants were silent
    time: Each[float] = np.nan  # the first such day, alone if there is one
    size: Each[float] = np.nan  # its traffic on that day
    expected: Each[float] = np.nan  # the total that it should have had


def find_outages(contrasts: Contrasts, settings: Settings) -> Outage:
    """Where 15 independent events are due, a day has none of them once in three million."""
    grid, series, sums = contrasts.grid, contrasts.grid.series, contrasts.grid.sums
    recorded = sums.total != 0
    usual_rate = (series.sum(sums.total) / series.sum(sums.size * recorded))[series.of]
    usual = np.nan_to_num(sums.size * usual_rate)
    # A day that is slow for the other variants is expected to be slow for this one.
    all_silent = grid.across_variants(recorded) == 0
    others_level = grid.across_variants(sums.total) / grid.across_variants(usual * recorded)
    expected = usual * np.where(all_silent, 1, np.clip(others_level, 0, 1))

    telling = ~recorded & (expected / _one_event(contrasts, usual_rate, recorded) >= settings.outage_events)
    alone, together = telling & ~all_silent, telling & all_silent
    first = series.argmax(np.where(series.any(alone)[series.of], alone, together).astype(float))
    return Outage(series.sum(alone), series.sum(together), grid.key[first], sums.size[first], expected[first])


def _one_event(contrasts: Contrasts, usual_rate: Array, recorded: Array) -> Array:
    """For each row, how much of the total arrives at once: variance over mean, as for a compound Poisson sum."""
    grid, series = contrasts.grid, contrasts.grid.series
    if grid.model.counts_events:
        unstated = grid.model.often_overdispersed & ~(grid.totals.squares > 0)
        return np.where(unstated, BURSTS, contrasts.dispersion)[series.of]
    squares = np.where(recorded, grid.sums.size * (grid.sums.rate - usual_rate) ** 2, 0)
    days = series.sum(recorded)
    between_days = np.where(days >= 5, series.sum(np.nan_to_num(squares)) / (days - 1), np.nan)
    variance = np.where(np.isnan(contrasts.dispersion), between_days, contrasts.dispersion)
    return variance[series.of] / np.where(usual_rate > 0, usual_rate, np.nan)
