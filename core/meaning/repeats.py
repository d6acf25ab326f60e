"""Whether one person may count more than once in a metric's totals."""

import numpy as np
import pandas as pd

from ..domain.metric import Repeats, SizeUnit
from ..inference.groups import Array
from .numbering import Numbering
from .statements import Statements


def settle_repeats(rows: Numbering, models: Array, statements: Statements) -> Repeats:
    """Only headings raise the doubt. The counts table's own names are taken at their word.

    Events over people are taken to repeat. A conversion rate is taken not to, and asked about where that matters.
    """
    table = rows.table
    unit = rows.latest_text("size_unit", rows.metric)
    is_proportion = np.array([model.is_proportion for model in models])
    counts_events = np.array([model.counts_events for model in models])
    has_sd = np.bincount(rows.metric, table["sd"].notna()) > 0
    events_of_people = counts_events & ~is_proportion & pd.notna(unit) & ~has_sd

    of_outcome = events_of_people | (is_proportion & (np.bincount(rows.metric, table["may_repeat"]) > 0))
    of_size = (is_proportion & (unit == SizeUnit.SESSIONS)) | _costs_of(of_outcome, rows, models)
    repeats, returning = statements.settled("repeats")[0], statements.settled("returning")[0]
    unsaid, possible = pd.isna(repeats), of_outcome | of_size
    # Running totals of people count each of them once, however often they come.
    daily = np.bincount(rows.metric, ~np.isnan(rows.time) & ~table["cumulative"].to_numpy()) > 0
    may_return = of_outcome & daily & (unit != SizeUnit.SESSIONS)
    return Repeats(
        of_outcome=of_outcome,
        of_size=of_size,
        allowed_for=possible & np.where(unsaid, events_of_people, repeats.astype(bool)),
        is_open=possible & unsaid & ~events_of_people,
        may_return=may_return,
        same_people_return=may_return & (pd.isna(returning) | returning.astype(bool)),
        returning_is_open=may_return & pd.isna(returning),
    )


def _costs_of(repeating: Array, rows: Numbering, models: Array) -> Array:
    """Marks each cost whose results are those of a `repeating` metric, as a cost per click's are."""
    is_cost = np.array([model.measures_cost for model in models])
    if not is_cost.any():
        return is_cost
    results = np.bincount(rows.metric, rows.table["conversions"].fillna(0)).round()
    keys = pd.MultiIndex.from_arrays([rows.experiment[rows.a_row_of_each(rows.metric)], results])
    return is_cost & keys.isin(keys[repeating])
