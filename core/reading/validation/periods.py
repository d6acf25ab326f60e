"""Whether dated rows hold each day's own counts or running totals."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..cells import any_in, firsts, repeats
from ..corrections import Rows
from ..layouts.draft import EXPERIMENT, METRIC, SERIES, Draft
from ..questions import FIXES, Unclear
from ..roles import PERIOD
from ..values.numbers import TRUE
from ..vocabulary import has, reads

# Headings under which a single date is not that of one day's counts.
SNAPSHOT = has(r"as of|report|snapshot|export\w*|updated|time ?stamp|time|ts|end")
LAUNCH = r"(?:(?:test|experiment) )?(?:start|launch|created)\w*(?: (?:date|at|on))?|(?:assigned|exposed) at|first seen"


class Shape(IntEnum):
    """What a history looks like. The two kinds are each other's negatives."""

    DAILY = -1
    UNCLEAR = 0
    CUMULATIVE = 1


NOTES = {
    Shape.DAILY: "Each dated row holds that day's own counts, so the days are added up.",
    Shape.CUMULATIVE: "Dated rows are running totals, so the latest one counts.",
}


def settle_periods(draft: Draft, rows: Rows | None) -> None:
    """Set `cumulative`, from the user's word, the table's own column or the shape of the counts."""
    if rows == Rows.CUMULATIVE:  # then they are the totals so far, whatever period the file names
        for end in PERIOD:
            draft.pop(end, None)
    if "when" not in draft or not draft["when"].any():
        draft.pop("cumulative", None)
        return
    dated = draft["when"] > 0
    if rows:
        shape = _as_asked(draft, rows)
    elif "cumulative" in draft:
        flagged = any_in(draft.key(*METRIC), draft["cumulative"].folded.matches(TRUE))
        shape = np.where(flagged, Shape.CUMULATIVE, Shape.DAILY)
    else:
        shape = np.where(_has_period(draft), Shape.DAILY, _as_shown(draft))
        dated = draft["when"] > 0

    draft["cumulative"] = dated & (shape == Shape.CUMULATIVE)
    for end in PERIOD if "period_start" in draft else ():
        draft[end] = np.where(draft["cumulative"], np.datetime64("NaT"), draft[end])
    if not draft.of_people:
        draft.notes += [note for each, note in NOTES.items() if (dated & (shape == each)).any()]
    problem = "The dated rows could be daily counts or cumulative running totals."
    unclear = dated & (shape == Shape.UNCLEAR)
    draft.report(unclear, "when", lambda _: problem, FIXES[Unclear.ROWS], question=Unclear.ROWS)


def _has_period(draft: Draft) -> np.ndarray | bool:
    return "period_start" in draft and ~np.isnat(draft["period_start"])


def _as_asked(draft: Draft, rows: Rows) -> np.ndarray:
    shape, other = (Shape.DAILY, Rows.CUMULATIVE) if rows == Rows.DAILY else (Shape.CUMULATIVE, Rows.DAILY)
    contrary = (draft["when"] > 0) & (shapes_of(draft) == -shape)
    problem = f"The rows are read as {rows}, as asked, but they look {other}."
    draft.report(contrary, "when", lambda _: problem, "Check that choice.", drop=())
    return np.full(draft.row_count, shape)


def shapes_of(draft: Draft) -> np.ndarray:
    """For each row, what its own experiment's history looks like."""
    return Trends.of(draft).shapes()[draft.key(*EXPERIMENT)]


def _as_shown(draft: Draft) -> np.ndarray:
    """An experiment with a single date has no shape. It goes by that column's heading, whatever stands beside it."""
    single = (draft["when"] > 0) & ~draft.anywhere(repeats(draft.key(*SERIES)), EXPERIMENT)
    shape = np.where(single, Shape.DAILY, _agreed(draft))
    heading = draft.place(0, "when").column or ""
    shape[single & ((draft.number("day") > 1) | reads(heading, SNAPSHOT))] = Shape.CUMULATIVE
    if "date" in draft and single.any() and reads(heading, LAUNCH):
        draft["date"] = np.where(single, np.datetime64("NaT"), draft["date"])
        draft["when"] = np.where(single, 0, draft["when"])
        draft.notes.append("Where each variant has a single date, its row is read as the total so far.")
    elif (single & (shape == Shape.DAILY)).any():
        draft.notes.append(
            "An experiment with a single date is taken to be on its first day. If its rows are the totals of a longer "
            "test, say that they are running totals."
        )
    return shape


def _agreed(draft: Draft) -> np.ndarray:
    """One export is usually of one kind, so a history that is too short to tell follows the rest.

    The rest never overrule what a history shows by itself. One that differs from most of them is asked about.
    """
    experiment, shape = draft.key(*EXPERIMENT), shapes_of(draft)
    votes = {each: np.count_nonzero(shape[~repeats(experiment)] == each) for each in NOTES}
    usual = max(votes, key=votes.__getitem__)
    if votes[usual] <= 2 * min(votes.values()):
        return shape
    return np.where(shape == -usual, Shape.UNCLEAR, usual)


@dataclass(frozen=True)
class Trends:
    """By experiment, how its series move from one date to the next."""

    days: np.ndarray  # in its longest series
    steps: np.ndarray
    rises: np.ndarray
    falls: np.ndarray
    plunges: np.ndarray  # falls in traffic too large for a correction
    first: np.ndarray  # the traffic on each series' first date, added up
    second: np.ndarray
    last: np.ndarray

    @classmethod
    def of(cls, draft: Draft) -> "Trends":
        order = np.lexsort((draft["when"], draft.key(*SERIES)))
        series, experiment = draft.key(*SERIES)[order], draft.key(*EXPERIMENT)[order]
        size = draft.sizes()[order]
        count = np.where(draft.has_model(lambda model: model.is_average), np.nan, draft.amounts())[order]
        size_before, count_before = np.roll(size, 1), np.roll(count, 1)

        is_step = repeats(series)
        position = np.arange(len(series)) - firsts(series)[series]
        days = np.ones(experiment.max() + 1)
        np.maximum.at(days, experiment, position + 1)

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(experiment, values)

        return cls(
            days=days,
            steps=total(is_step),
            rises=total(is_step & ((size > size_before) | (count > count_before))),
            falls=total(is_step & ((size < size_before) | (count < count_before))),
            plunges=total(is_step & (size < 0.98 * size_before)),
            first=total(size * (position == 0)),
            second=total(size * (position == 1)),
            last=total(size * np.append(~is_step[1:], True)),
        )

    def shapes(self) -> np.ndarray:
        """Daily counts fall about as often as they rise. Running totals hardly ever fall, and grow with time."""
        days, steps = self.days, self.steps
        # With a short history, a daily ramp-up also only rises: ask unless growth is close to a steady pace.
        grown = self.last >= np.where(days < 14, np.minimum(days / 2, 3), 1.5) * self.first
        steady = (days >= 10) | (self.last <= days * self.second)
        cumulative = (self.falls <= 0.1 * steps) & (days >= 4) & grown & steady
        level = (self.rises < 0.5 * steps) & (days >= 3)
        daily = (self.plunges > 0.15 * steps) | (~grown & (level | (self.falls > 0.2 * steps)))
        return np.select([cumulative, daily], [Shape.CUMULATIVE, Shape.DAILY], Shape.UNCLEAR)
