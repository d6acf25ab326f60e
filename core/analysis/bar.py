"""The bar that a winner must clear on each day, so that looking every day makes at most 5% of null tests win."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..batch import Batch, Each
from ..domain.experiment import Protocol
from ..domain.settings import Settings
from ..inference.groups import Array

USUAL_DAYS = 28  # up to which a bar holds as it is stated
OPEN_RISE, PLANNED_RISE = 0.16, 0.04  # of its normal score, for each unit of ln(days / USUAL_DAYS) beyond that
SHAPE = -0.25  # Wang and Tsiatis's Δ − ½: between Pocock's flat boundary (0) and O'Brien and Fleming's (−½)
PLAN_EARNS, PLANNED_TAIL = 4, 0.02  # a plan's last day has 4 times the tail of the team's bar, up to 2%
TAIL_AFTERWARDS = 1 / 29  # of the last day's: 99.93% after 98%
HIGHEST_SCORE = 4.75  # one chance in a million, beyond which the first days of a long plan would ask for certainty


@dataclass(frozen=True, eq=False)
class Boundary(Batch):
    """Tails are what a bar leaves of 1, after sharing among the variants."""

    open_tail: Each[float]
    sides: Each[int]  # how many share the open tail over daily looks
    last_tail: Each[float]  # on a plan's last day
    planned_days: Each[float]  # NaN for an open-ended test
    first_call: Each[float]  # the first day on which there can be one

    def score(self, day: Array | float) -> Array:
        """The normal score that a winner needs on this day. Where the day is not known, the plan cannot apply."""
        open_tail = self.open_tail / np.where(np.isnan(day), 1, self.sides)
        open_ended = -special.ndtri(open_tail) + OPEN_RISE * _excess(day)
        last = -special.ndtri(self.last_tail) + PLANNED_RISE * _excess(self.planned_days)
        early = last * (np.maximum(day, self.first_call) / self.planned_days) ** SHAPE
        afterwards = -special.ndtri(self.last_tail * TAIL_AFTERWARDS) + OPEN_RISE * _excess(day, self.planned_days)
        planned = np.where(day > self.planned_days, afterwards, np.minimum(early, np.maximum(last, HIGHEST_SCORE)))
        return np.where(np.isnan(planned), open_ended, planned)


def bar_for(variants: Array | int, settings: Settings) -> Array:
    """The team's bar, with Bonferroni's correction over the variants besides control."""
    return 1 - (1 - settings.bar) / np.maximum(variants - 1, 1)


def boundary(
    protocol: Protocol, variants: Array | int, settings: Settings, open_contest: Array | bool = False
) -> Boundary:
    """The bars of some experiments.

    Args:
        protocol: Their plans.
        variants: How many each has, control included.
        settings: For the team's bar and the minimum days.
        open_contest: Which have no control. Their bar is for P(best), which needs no correction for the number of
            variants. But either of two can win, so each gets half the tail for daily looks, or half what a plan earns.
    """
    tail, own = 1 - settings.bar, 1 - protocol.bar
    earned = np.maximum(min(PLAN_EARNS * tail, PLANNED_TAIL) / np.where(open_contest, 2, 1), tail)
    comparisons = np.where(open_contest, 1, np.maximum(variants - 1, 1))
    return Boundary(
        open_tail=np.where(np.isnan(own), tail, own) / comparisons,
        sides=np.where(open_contest & (variants == 2) & np.isnan(own), 2, 1),
        last_tail=np.where(np.isnan(own), earned, own) / comparisons,
        planned_days=protocol.first_days,
        first_call=np.full(np.shape(own), max(settings.min_days, 1)),
    )


def _excess(days: Array | float, start: Array | float = USUAL_DAYS) -> Array:
    return np.log(np.fmax(days / start, 1))
