"""The rules that every counts table obeys. A row that breaks one costs its day, metric or experiment, and no more."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ...domain.counts import COLUMNS, Counts
from ...domain.problem import Problem
from ..cells import Column
from ..corrections import Rows
from ..layouts.draft import Draft
from ..problems import tabulate
from .amounts import check_amounts
from .attributes import check_attributes
from .gaps import check_gaps
from .keys import check_dates, check_duplicates, check_names
from .models import check_models
from .periods import settle_periods
from .scope import check_periods, check_slices

CHECKS = (
    check_names,
    check_slices,
    check_amounts,
    check_periods,
    check_dates,
    check_duplicates,
    check_attributes,
    check_gaps,
    check_models,
)
ABSENT = {"bool": False, "float64": np.nan, COLUMNS["date"]: "NaT"}


def finish(draft: Draft, rows: Rows | None = None) -> Counts:
    """Apply every rule, and build the table from the rows that are left. `rows` is the user's word on dated rows."""
    for check in CHECKS:
        if draft.row_count:
            check(draft)
    if draft.row_count:
        settle_periods(draft, rows)
    table = pd.DataFrame({name: _column(draft, name, dtype) for name, dtype in COLUMNS.items()}, copy=False)
    return Counts(table, tabulate(_problems(draft)), tuple(draft.notes))


def _problems(draft: Draft) -> list[Problem]:
    """Only now is it known whether a problem cost its whole experiment."""
    kept = set(draft["experiment"].compact().values) if draft.problems else set()
    return [each._replace(left_out=each.left_out and each.experiment not in kept) for each in draft.problems]


def _column(draft: Draft, name: str, dtype: str) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if name not in draft or not draft.row_count:
        if dtype == "str":
            return pd.array(pa.nulls(draft.row_count, pa.large_string()), dtype)
        return np.full(draft.row_count, ABSENT[dtype], dtype)
    if dtype == "str":
        text: Column = draft[name]
        return text.values.where(text.values != "").array.take(text.codes)
    return np.array(draft[name], dtype)
