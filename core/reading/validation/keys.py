"""Every row has its names and perhaps a date, and no two rows have the same."""

import numpy as np
import pandas as pd

from ...domain.counts import COLUMNS
from ...wording import quoted
from ..cells import Column, any_in, firsts, group, how_many, repeats
from ..layouts.draft import METRIC, ROW, SERIES, Draft
from ..layouts.labels import one_spelling
from ..problems import MAX_EXPERIMENTS, limit
from ..roles import NUMBER_ROLES
from ..vocabulary import OVERALL


def check_names(draft: Draft) -> None:
    draft["experiment"] = one_spelling(draft["experiment"])
    experiment = draft["experiment"].codes
    limit(how_many(experiment), MAX_EXPERIMENTS, "experiments")
    for role in ("metric", "variant"):
        draft[role] = one_spelling(draft[role], experiment)
    if segment := draft.get("segment"):
        values = segment.values.where(~segment.values.str.fullmatch(OVERALL), "")
        draft["segment"] = one_spelling(Column(values, segment.codes), experiment)

    if "overflow" in draft:
        fix = "Put quotes round any name or number that contains the separator."
        draft.report(draft["overflow"], "", "The line has more cells than the header, so they may have shifted.", fix)
    draft.report(draft["experiment"].blank, "experiment", "The row names no experiment.", "Fill in the name.")
    draft.report(draft["variant"].blank, "variant", "The row names no variant.", "Fill in the name, or delete the row.")


def check_dates(draft: Draft) -> None:
    """Add `when`. A metric with any date goes by dates, and otherwise by days."""
    if "date" not in draft and "day" not in draft:
        return
    when = draft.number("day")
    if "date" in draft:
        draft["date"] = _without_needless_times(draft)
        has_date = ~np.isnat(draft["date"])
        by_date = any_in(draft.key(*METRIC), has_date)
        if "day" in draft:
            draft["day"] = np.where(by_date, np.nan, when)
        when = np.where(by_date, np.where(has_date, draft["date"].view(np.int64), np.nan), when)
    draft["when"] = pd.factorize(when, sort=True)[0] + 1

    def undated(row: int) -> str:
        cell = draft.place(row, "when").cell
        return f"{quoted(cell)} is not a date." if cell else "The row has no date, though others of its metric do."

    wrong = (draft["when"] == 0) & any_in(draft.key(*METRIC), draft["when"] > 0)
    draft.report(wrong, "when", undated, "Write the date as 2026-03-01, or delete the row.")


def _without_needless_times(draft: Draft) -> np.ndarray:
    """A time of day matters only where it tells rows apart."""
    times, days = draft["date"], draft["date"].astype("datetime64[D]")

    def repeated(dates: np.ndarray) -> int:
        return repeats(group(draft.key(*SERIES), pd.factorize(dates.view(np.int64))[0])).sum()

    return (days if repeated(times) == repeated(days) else times).astype(COLUMNS["date"])


def check_duplicates(draft: Draft) -> None:
    if np.bincount(draft.key(*ROW)).max() == 1:
        return
    copy = _copies(draft)
    draft.report(copy, "variant", "The row repeats an earlier one, and is counted once.", "Delete the copy.", drop=())
    draft.keep(~copy)

    key = draft.key(*ROW)
    first = firsts(key)[key]

    def conflict(row: int) -> str:
        line = draft.place(first[row], "variant").line
        return f"{quoted(draft['variant'].at(row))} appears twice with different counts, here and on line {line}."

    fix = "Keep one row, or add a date, metric or segment column that tells them apart."
    draft.report(repeats(key), "variant", conflict, fix)


def _copies(draft: Draft) -> np.ndarray:
    """The rows with the same names and numbers as an earlier one."""
    key = draft.key(*ROW)
    first, same = firsts(key)[key], repeats(key)
    for numbers in (draft[role] for role in NUMBER_ROLES if role in draft):
        same &= (numbers == numbers[first]) | (np.isnan(numbers) & np.isnan(numbers[first]))
    return same
