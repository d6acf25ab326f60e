"""A row keeps its period and its slice only where they say which days and people it alone counts."""

import numpy as np
import pandas as pd

from ...wording import day
from ..cells import Column, any_in
from ..layouts.draft import EXPERIMENT, METRIC, SERIES, Draft


def check_periods(draft: Draft) -> None:
    """Totals of one period are not a day's counts, so they get no date unless that period is a day."""
    if "period_start" not in draft:
        return
    start, end, none = draft["period_start"], draft["period_end"], np.datetime64("NaT")
    date = draft.get("date", np.full(draft.row_count, none, start.dtype))
    undated, experiment = np.isnat(date), draft.key(*EXPERIMENT)
    unfit = ~(start <= end) | (~undated & (date != start)) | ~np.isnan(draft.number("day"))
    fits = ~draft.anywhere(unfit | _overlaps_the_next(draft) | draft.differs(undated, *METRIC), METRIC)

    # A variant that joined late has a period of its own.
    start = np.where(undated, pd.Series(start).groupby(experiment).transform("min"), start)
    end = np.where(undated, pd.Series(end).groupby(experiment).transform("max"), end)
    is_total = ~draft.anywhere(draft.differs(start, *METRIC), METRIC) & draft.anywhere(end > start, METRIC)
    draft["date"] = np.where(fits, np.where(is_total, none, start), date)
    draft["period_start"], draft["period_end"] = (np.where(fits, each, none) for each in (start, end))
    if (fits & is_total).all() and len(np.unique(start)) == len(np.unique(end)) == 1:
        draft.notes.append(f"The totals are for {day(pd.Timestamp(start[0]))} to {day(pd.Timestamp(end[0]))}.")


def _overlaps_the_next(draft: Draft) -> np.ndarray:
    series, start = draft.key(*SERIES), draft["period_start"]
    order = np.lexsort((start, series))
    row, following = order[:-1], order[1:]
    overlaps = np.zeros(draft.row_count, bool)
    overlaps[row] = (series[row] == series[following]) & (draft["period_end"][row] >= start[following])
    return overlaps


def check_slices(draft: Draft) -> None:
    """Segments are slices too where their metric has no overall rows."""
    if "slice" not in draft or "sliced_by" not in draft:
        return
    if "segment" in draft:
        is_divided = draft["slice"].blank & ~any_in(draft.key(*METRIC), draft["segment"].blank)
        draft["slice"] = draft["segment"].where(is_divided, draft["slice"])
    draft["sliced_by"] = Column.repeat("", draft.row_count).where(draft["slice"].blank, draft["sliced_by"])
