"""Whether a file's figures continue a saved experiment's."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...reading.cells import repeats, total_in
from ...reading.combining.kinds import SHRINKAGE
from .pairing import LONGEST_PAUSE, PAIR, Pairing

RESTATEMENT = 0.25  # by which a corrected export may differ on the days that were saved before
STRAYING = 0.02  # by which any two exports of one test may differ there
LATE_EVENTS = 0.2  # that may still come for the people who were counted before
VAGUE_HEADINGS = ("segment", "segment name", "dimension", "dimension value", "audience", "audience name")


class Likeness(Enum):
    """How a file's experiment stands to a saved one."""

    REPEATS = auto()  # it has the very figures that are saved, and perhaps more
    CONTINUES = auto()
    OTHER_VARIANTS = auto()
    OTHER_METRICS = auto()
    OTHER_PERIODS = auto()  # such as weeks over days
    OVERLAPS = auto()  # it has only some days of a saved period, which it would replace
    MAY_OVERLAP = auto()  # another slice, under a heading that does not say whether the people differ
    OTHER_SEGMENT = auto()  # another slice of the people, which would replace the saved slice
    SMALLER = auto()  # saving it would lose traffic
    PARTLY_SMALLER = auto()  # the same, for only some metrics or variants
    OTHER_PAST = auto()  # the days that both have disagree on the traffic
    LONG_AFTER = auto()
    OTHER_TOTALS = auto()  # no arm's totals are the saved ones with more added
    OTHER_EVENTS = auto()  # the traffic fits, and some outcomes do not
    OTHER_RATES = auto()  # its days follow on, but at a far different rate
    NEARLY = auto()  # close to the saved figures, as a restated export or a rolling window is


class _Sign(NamedTuple):
    """It holds for a pair if at least `share` of the pair's arms are `marked`."""

    likeness: Likeness
    marked: pd.Series
    share: float
    now: pd.Series
    was: pd.Series


class Finding(NamedTuple):
    likeness: Likeness
    pairing: Pairing
    sign: _Sign | None = None
    place: int = 0

    @property
    def arm(self) -> Any:
        """One of `Pairing.arms` that shows it, with the figures `now` and `was` to quote."""
        assert self.sign
        arms, keys = self.pairing.arms, [*PAIR, "metric"]
        own = (arms[keys] == arms.loc[self.place, keys]).all(axis="columns")
        rows = [self.place] if self.likeness is Likeness.PARTLY_SMALLER else own
        figures = {"now": self.sign.now[rows].sum(), "was": self.sign.was[rows].sum()}
        return next(arms.iloc[[self.place]].assign(**figures).itertuples())


ANY, HALF, MOST, ALL = 1e-9, 0.5, 0.51, 1


def findings(pairing: Pairing) -> dict[tuple[str, int], Finding]:
    """For each pair, the gravest sign that holds."""
    pairs, pair = pairing.pairs, pairing.arms["pair"].to_numpy()
    variants = pairing.saved_variants
    few = np.flatnonzero(np.bincount(variants["pair"], variants["in_file"], len(pairs)) < 2)
    found = dict.fromkeys(few.tolist(), Finding(Likeness.OTHER_VARIANTS, pairing))
    for sign in _signs(pairing):
        if (marked := sign.marked.to_numpy(bool)).any():
            shown = np.flatnonzero(marked & (total_in(pair, marked) / np.bincount(pair)[pair] >= sign.share))
            shown = shown[~repeats(pair[shown])]
            for number, place in zip(pair[shown].tolist(), shown.tolist(), strict=True):
                found.setdefault(number, Finding(sign.likeness, pairing, sign, place))
    unlike, names = Finding(Likeness.OTHER_METRICS, pairing), zip(*(pairs[key].tolist() for key in PAIR), strict=True)
    return {(name, int(candidate)): found.get(number, unlike) for number, (name, candidate) in enumerate(names)}


def _signs(pairing: Pairing) -> Iterator[_Sign]:
    """The gravest comes first."""
    arm, adds, replaces = pairing.arms, pairing.adds, pairing.replaces
    sizes, totals = (arm["size"], arm["size_was"]), (arm["total"], arm["total_was"])
    past, shared = _past(pairing), pairing.by_arm(pairing.shared_days)
    shared_sizes = shared["size"], shared["size_was"]
    yield _Sign(Likeness.OTHER_SEGMENT, _is_another_slice(pairing), ANY, *sizes)
    yield _Sign(Likeness.MAY_OVERLAP, pairing.is_new_slice & arm["sliced_by"].isin(VAGUE_HEADINGS), ANY, *sizes)
    yield _Sign(Likeness.OVERLAPS, pairing.cuts_a_period, ANY, *sizes)
    yield _Sign(Likeness.OTHER_PERIODS, pairing.other_periods & adds, ANY, *sizes)

    # A running total that follows the saved ones must go on from the last of them.
    follows = pairing.continues & arm["cumulative"] & (arm["first"] >= arm["last_was"])
    least = arm["first_size"].where(follows, arm["size"])
    smaller = replaces & (least < (1 - SHRINKAGE) * arm["size_was"])
    yield _Sign(Likeness.SMALLER, smaller, MOST, least, arm["size_was"])
    disagrees = past["size_moved"] > RESTATEMENT * np.fmax(past["size"], past["size_was"])
    yield _Sign(Likeness.OTHER_PAST, disagrees, HALF, *shared_sizes)
    yield _Sign(Likeness.LONG_AFTER, (adds | pairing.is_new_slice) & (pairing.pause >= LONGEST_PAUSE), HALF, *sizes)

    rate, growth = arm["total_was"] / arm["size_was"], arm["size"] - arm["size_was"]
    expected = rate * arm["size"]
    odd = replaces & _surprising(arm["total"] - arm["total_was"], rate * growth.clip(lower=0), arm["total_was"])
    near = (growth.abs() <= SHRINKAGE * arm["size_was"]) & (
        (arm["total"] - expected).abs() <= 2 * np.sqrt(expected) + STRAYING * expected
    )
    yield _Sign(Likeness.OTHER_TOTALS, odd & (growth > SHRINKAGE * arm["size_was"]), ALL, *totals)
    yield _Sign(Likeness.PARTLY_SMALLER, smaller, ANY, least, arm["size_was"])
    odd_past = _surprising(past["total"], past["total_was"], past["total_was"])
    yield _Sign(Likeness.OTHER_EVENTS, (odd & ~near) | odd_past, HALF, *totals)
    odd_days = adds & (pairing.pause >= 0) & _surprising(arm["total"], expected, 0)
    yield _Sign(Likeness.OTHER_RATES, odd_days, HALF, *totals)

    restated = (past["size_moved"] > STRAYING * past["size_was"]) | _moved(past)
    yield _Sign(Likeness.NEARLY, restated, HALF, *shared_sizes)
    yield _Sign(Likeness.NEARLY, odd | (replaces & (growth < 0)), HALF, *sizes)
    yield _Sign(Likeness.REPEATS, (past["size"] > 0) | (replaces & (growth == 0)), ALL, *sizes)
    yield _Sign(Likeness.CONTINUES, arm["size"].notna(), ANY, *sizes)


def _past(pairing: Pairing) -> pd.DataFrame:
    """By arm, the sums over the days that should agree, with how far they have moved day by day."""
    days = pairing.shared_days[pairing.shared_days["is_past"] & pairing.shared_days["is_whole"]]
    fallen = (days["total_was"] - days["total"]).clip(lower=0)
    return pairing.by_arm(days.assign(size_moved=(days["size"] - days["size_was"]).abs(), fallen=fallen))


def _moved(past: pd.DataFrame) -> pd.Series:
    """Outcomes have gone, or more have come than come late."""
    gone = past["fallen"] > STRAYING * past["total_was"] + 1
    return gone | (past["total"] > (1 + LATE_EVENTS) * past["total_was"] + 3)


def _is_another_slice(pairing: Pairing) -> pd.Series:
    """Saved slices would go, and the file's are not the same people divided in some other way."""
    arm, lost = pairing.arms, pd.Series(False, pairing.arms.index)
    overlapping = (pairing.replaces | (pairing.pause < 0)) & ~pairing.is_new_slice
    differing = (arm["slices"] != arm["slices_was"]) | (arm["segments"] != arm["segments_was"])
    for each in arm[overlapping & differing].itertuples():
        own, saved = slices_of(each), slices_of(each, "_was")
        are_others = each.sliced_by == each.sliced_by_was != "" and own.isdisjoint(saved)
        lost[each.Index] = not own >= saved and (min(len(own), len(saved)) == 1 or are_others)
    has_others = pairing.is_new_slice | arm["candidate"].isin(pairing.divided)
    return lost | (has_others & ~pairing.keeps_other_slices)


def slices_of(arm: Any, suffix: str = "") -> set[str]:
    """Of a row of `Pairing.arms`: its slices, or else its segments."""
    return set((getattr(arm, f"slices{suffix}") or getattr(arm, f"segments{suffix}")).splitlines())


def _surprising(events: pd.Series, expected: pd.Series, before: pd.Series | float) -> pd.Series:
    """Far more or fewer than a change of season, chance and the late events of `before` could explain."""
    leeway = expected / 2 + 4 * np.sqrt(expected)
    return (events > expected + leeway + LATE_EVENTS * before) | (events < expected - leeway - STRAYING * before)
