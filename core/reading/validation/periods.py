"""Whether dated rows hold each day's own counts or running totals."""

import numpy as np

from ..cells import any_in, repeats
from ..layouts.draft import EXPERIMENT, METRIC, SERIES, Draft
from ..questions import FIXES, Unclear
from ..values.numbers import TRUE

UNCLEAR, DAILY, CUMULATIVE = range(3)
SAID = {
    DAILY: "Each dated row holds that day's own counts, so the days are added up.",
    CUMULATIVE: "Dated rows are running totals, so the latest one counts.",
}


def settle_periods(draft: Draft, size: np.ndarray, count: np.ndarray, rows: str | None) -> None:
    """Set `cumulative`, from the user's word, the table's own column or the shape of the counts."""
    dated = draft["when"] > 0
    if not dated.any():
        draft.pop("cumulative", None)
        return
    if rows:
        kind = np.full(draft.size, DAILY if rows == "daily" else CUMULATIVE)
        contrary = dated & (_shapes(draft, size, count)[0] == DAILY + CUMULATIVE - kind)
        other = "cumulative" if rows == "daily" else "daily"
        problem = f"The rows are read as {rows}, as asked, but they look {other}."
        draft.report(contrary, "when", lambda _: problem, "Check that choice.", drop=())
    elif "cumulative" in draft:
        kind = np.where(any_in(draft.key(*METRIC), draft["cumulative"].folded.matches(TRUE)), CUMULATIVE, DAILY)
    elif not (history := repeats(draft.key(*SERIES)).any()) and _is_first_day(draft):
        kind = np.full(draft.size, DAILY)
    elif not history:
        for role in ("date", "day", "when"):
            draft.pop(role, None)
        draft.notes.append("Each variant has a single date, so its row is read as the total so far.")
        return
    else:
        kind = _agreed(draft, *_shapes(draft, size, count))
    draft["cumulative"] = dated & (kind == CUMULATIVE)
    draft.notes += [sentence for each, sentence in SAID.items() if (dated & (kind == each)).any()]
    problem = "The dated rows could be daily counts or cumulative running totals."
    draft.report(dated & (kind == UNCLEAR), "when", lambda _: problem, FIXES[Unclear.ROWS], question=Unclear.ROWS)


def _is_first_day(draft: Draft) -> bool:
    """Whether a lone date is one day's data. Beside many experiments, or under "Start date", it only labels totals."""
    heading = draft.place(0, "date" if "date" in draft else "day").column
    return not np.ptp(draft.key(*EXPERIMENT)) and str(heading).lower() == "date"


def _agreed(draft: Draft, kind: np.ndarray, days: np.ndarray) -> np.ndarray:
    """One export is all of one kind: short histories follow the rest, and one that plainly differs is asked about."""
    votes = np.bincount(kind[~repeats(draft.key(*EXPERIMENT))], minlength=3)
    usual = DAILY if votes[DAILY] > votes[CUMULATIVE] else CUMULATIVE
    if votes[usual] <= 2 * votes[DAILY + CUMULATIVE - usual]:
        return np.where(days > 1, UNCLEAR, DAILY)
    ramping_up = (kind == CUMULATIVE) & (days < 7)
    return np.where((kind == usual) | (kind == UNCLEAR) | ramping_up, usual, UNCLEAR)


def _shapes(draft: Draft, size: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, what its experiment's history looks like by itself, and how many days it has.

    Daily counts fall about as often as they rise. Running totals hardly ever fall, and grow about in step with time.
    """
    experiment, series = draft.key(*EXPERIMENT), draft.key(*SERIES)
    order = np.lexsort((draft["when"], series))
    series, size, count, owner = series[order], size[order], count[order], experiment[order]
    step = np.r_[False, series[1:] == series[:-1]]
    position = np.arange(len(step)) - np.maximum.accumulate(np.where(step, 0, np.arange(len(step))))
    last = np.r_[~step[1:], True]
    before, count_before = np.roll(size, 1), np.roll(count, 1)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values)

    steps = total(step)
    falls = total(step & ((size < before) | (count < count_before)))
    plunges = total(step & (size < 0.98 * before))
    rises = total(step & ((size > before) | (count > count_before)))
    days = np.ones(len(steps))
    np.maximum.at(days, owner, position + 1)
    first, second, final = total(size * ~step), total(size * (position == 1)), total(size * last)

    # With a short history, a daily ramp-up also only rises: ask unless growth is close to a steady pace.
    grown = final >= np.where(days < 14, np.minimum(days / 2, 3), 1.5) * first
    steady = (days >= 10) | (final <= days * second)
    cumulative = (falls <= 0.1 * steps) & (days >= 4) & grown & steady
    level = (rises < 0.5 * steps) & (days >= 3)
    daily = (plunges > 0.15 * steps) | (~grown & (level | (falls > 0.2 * steps)))
    return np.select([cumulative, daily], [CUMULATIVE, DAILY], UNCLEAR)[experiment], days[experiment]
