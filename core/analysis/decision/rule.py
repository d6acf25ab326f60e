"""The decision rule. The analysis and the planner both call `decide`."""

from dataclasses import dataclass

import numpy as np

from ...batch import choose
from ...domain.settings import Settings
from ...domain.verdict import Verdict
from ...inference.groups import Array, Groups


@dataclass(frozen=True)
class Evidence:
    """What the rule needs to know of each variant, on the primary metric. Control is not among them."""

    better: Array  # at the bar
    worse: Array
    rank: Array  # highest for the leading variant
    gain_low: Array
    gain_high: Array
    vetoed: Array | np.bool = np.False_  # it clearly harms a guardrail
    held: Array | np.bool = np.False_  # a guardrail is in doubt, so it cannot ship yet
    unsteady: Array | np.bool = np.False_  # its lift has reversed, so its total says nothing of its worth
    needs_gain: Array | np.bool = np.True_  # otherwise it need only be within a margin, and no gain is too small
    has_control: Array | np.bool = np.True_  # otherwise there is no incumbent to fall back on


def decide(seen: Evidence, groups: Groups, settings: Settings, *, early: Array, waiting: Array) -> tuple[Array, Array]:
    """Each running, healthy experiment's verdict, and the row of its winner or else its leading variant.

    Args:
        seen: One row a variant.
        groups: Each experiment's variants.
        settings: For the smallest lift worth having.
        early: Which experiments have too little data.
        waiting: Which have not yet run their minimum days.
    """
    ships = seen.better & ~(seen.vetoed | seen.held | seen.unsteady)
    futile = (seen.gain_high < settings.min_lift) & seen.needs_gain & ~seen.unsteady
    harmless = (seen.gain_low > -settings.min_lift) & ~(seen.worse | seen.vetoed | seen.held)
    losing = seen.vetoed | (seen.worse & seen.has_control)
    # A winner that a guardrail holds up is worth waiting for, however small its gain.
    beaten = losing | (futile & seen.has_control & ~seen.better)
    any_ships = groups.any(ships)
    chosen = groups.argmax(np.where(ships | ~any_ships[groups.of], seen.rank, np.nan))
    cases = [
        (early, Verdict.TOO_EARLY),
        (waiting & groups.all(losing), Verdict.KEEP_CONTROL),
        (waiting, Verdict.KEEP_RUNNING),
        (any_ships, Verdict.SHIP),
        (groups.all(futile) & harmless[chosen], Verdict.NO_DIFFERENCE),
        (groups.all(beaten), Verdict.KEEP_CONTROL),
    ]
    return choose(cases, Verdict.KEEP_RUNNING), chosen
