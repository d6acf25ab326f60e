"""Whether dated rows hold each day's own counts or running totals."""

import numpy as np

from ..cells import any_in, repeats
from ..questions import FIXES, Unclear
from ..values.numbers import TRUE
from .audit import EXPERIMENT, METRIC, SERIES, Audit

UNCLEAR, DAILY, CUMULATIVE = range(3)
SAID = {
    DAILY: "Each dated row holds that day's own counts, so the days are added up.",
    CUMULATIVE: "Dated rows are running totals, so the latest one counts.",
}


def settle_periods(audit: Audit, size: np.ndarray, count: np.ndarray, rows: str | None) -> None:
    """Set `cumulative`, from the user's word, the table's own column or the shape of the counts."""
    dated = audit["when"] > 0
    if not dated.any():
        audit.pop("cumulative", None)
        return
    if rows:
        kind = np.full(audit.size, DAILY if rows == "daily" else CUMULATIVE)
        contrary = dated & (_shapes(audit, size, count)[0] == DAILY + CUMULATIVE - kind)
        other = "cumulative" if rows == "daily" else "daily"
        problem = f"The rows are read as {rows}, as asked, but they look {other}."
        audit.report(contrary, "when", lambda _: problem, "Check that choice.", drop=())
    elif "cumulative" in audit:
        kind = np.where(any_in(audit.key(*METRIC), audit["cumulative"].folded.matches(TRUE)), CUMULATIVE, DAILY)
    elif not (history := repeats(audit.key(*SERIES)).any()) and _is_first_day(audit):
        kind = np.full(audit.size, DAILY)
    elif not history:
        for role in ("date", "day", "when"):
            audit.pop(role, None)
        audit.notes.append("Each variant has a single date, so its row is read as the total so far.")
        return
    else:
        kind = _agreed(audit, *_shapes(audit, size, count))
    audit["cumulative"] = dated & (kind == CUMULATIVE)
    audit.notes += [sentence for each, sentence in SAID.items() if (dated & (kind == each)).any()]
    problem = "The dated rows could be daily counts or cumulative running totals."
    audit.report(dated & (kind == UNCLEAR), "when", lambda _: problem, FIXES[Unclear.ROWS], question=Unclear.ROWS)


def _is_first_day(audit: Audit) -> bool:
    """Whether a lone date is one day's data. Beside many experiments, or under "Start date", it only labels totals."""
    heading = audit.place(0, "date" if "date" in audit else "day").column
    return not np.ptp(audit.key(*EXPERIMENT)) and str(heading).lower() == "date"


def _agreed(audit: Audit, kind: np.ndarray, days: np.ndarray) -> np.ndarray:
    """One export is all of one kind: short histories follow the rest, and one that plainly differs is asked about."""
    votes = np.bincount(kind[~repeats(audit.key(*EXPERIMENT))], minlength=3)
    usual = DAILY if votes[DAILY] > votes[CUMULATIVE] else CUMULATIVE
    if votes[usual] <= 2 * votes[DAILY + CUMULATIVE - usual]:
        return np.where(days > 1, UNCLEAR, DAILY)
    ramping_up = (kind == CUMULATIVE) & (days < 7)
    return np.where((kind == usual) | (kind == UNCLEAR) | ramping_up, usual, UNCLEAR)


def _shapes(audit: Audit, size: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, what its experiment's history looks like by itself, and how many days it has.

    Daily counts fall about as often as they rise. Running totals hardly ever fall, and grow about in step with time.
    """
    experiment, series = audit.key(*EXPERIMENT), audit.key(*SERIES)
    order = np.lexsort((audit["when"], series))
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
