"""A data frame that already has the counts table's column names."""

from typing import Any

import numpy as np
import pandas as pd

from ...domain.counts import COLUMNS
from ...models import MODELS, Model
from ..cells import Column, Table, spell
from ..problems import Refusal
from ..roles import COUNTED, SHARED_NUMBERS, SPREADS, TEXT_ROLES, ColumnRole
from ..values.dates import parse_dates
from ..values.numbers import Numbers
from .draft import Draft, Place
from .outcomes import Outcome, unstack

FIRST_LINE = 2  # under the header
NEEDED = "Add visitors with conversions, visitors with mean and sd, or events with exposure or total_time."


def draft(frame: pd.DataFrame, name: str) -> Draft:
    given = _by_role(frame)
    outcomes = [outcome for model in MODELS.values() if (outcome := _outcome(given, model))]
    if not outcomes:
        lacking = ColumnRole.CONVERSIONS if ColumnRole.VISITORS in given else ColumnRole.VISITORS
        raise Refusal(f"There is no {lacking} column.", NEEDED)

    shared: dict[str, Any] = {role: Column.of(given[role]) for role in TEXT_ROLES if role in given}
    shared |= {role: _numbers(given[role], role) for role in SHARED_NUMBERS if role in given}
    if ColumnRole.DATE in given:
        shared[ColumnRole.DATE] = _dates(given[ColumnRole.DATE])

    def locate(row: int, outcome: int, role: str) -> Place:
        column, line = outcomes[outcome].columns.get(role, role), int(row) + FIRST_LINE
        if column not in given:
            return Place(name, line, None, "")
        cell = given[column].iloc[row]
        return Place(name, line, column, "" if pd.isna(cell) is True else spell(cell))

    return Draft(unstack(shared, outcomes, name), locate)


def _by_role(frame: pd.DataFrame) -> dict[str, pd.Series]:
    labels = [str(label).strip().lower() for label in frame.columns]
    for label in (*COLUMNS, *SPREADS, ColumnRole.TOTAL):
        if labels.count(label) > 1:
            raise Refusal(f"Two columns are named {label}.", "Keep one of them.", column=label)
    given = {label: frame.iloc[:, position] for position, label in enumerate(labels)}
    if ColumnRole.DATE not in given and ColumnRole.DAY in given and given[ColumnRole.DAY].dtype.kind == "M":
        given[ColumnRole.DATE] = given.pop(ColumnRole.DAY)
    if ColumnRole.VARIANT not in given:
        raise Refusal("There is no variant column.", "Add a column named variant.", column=ColumnRole.VARIANT)
    if frame.empty:
        raise Refusal("The table has no rows.", "Add a row for each variant.")
    return given


def _outcome(given: dict[str, pd.Series], model: Model) -> Outcome | None:
    values = [model.value_column, ColumnRole.TOTAL] if model.is_average else [model.value_column]
    if model.size_column not in given or given.keys().isdisjoint(values):
        return None
    # Beside visitors, a frame's `cost` may be anything, unless `model` says what each row is.
    if model.size_column == ColumnRole.COST and ColumnRole.VISITORS in given and ColumnRole.MODEL not in given:
        return None
    spreads = SPREADS if model.uses_sd else ()
    people = [ColumnRole.VISITORS] if model.is_conditional else []  # its size counts something else
    roles = [role for role in (model.size_column, *values, *spreads, *people) if role in given]
    numbers = {role: _numbers(given[role], role) for role in roles}
    return Outcome(model.default_metric, model, numbers, {role: role for role in roles})


def _numbers(cells: pd.Series, role: str) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_complex_dtype(cells):
        return cells.to_numpy(float, na_value=np.nan)
    rows, is_count = len(cells), role in COUNTED
    table = Table({role: Column.of(cells)}, Column.repeat("", rows), np.arange(rows) + FIRST_LINE, np.zeros(rows, bool))
    return Numbers(table, [role], [role] if is_count else []).read(role, count=is_count)


def _dates(cells: pd.Series) -> np.ndarray:
    if cells.dtype.kind == "M" and not isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dt.tz_localize(None).to_numpy(COLUMNS[ColumnRole.DATE])
    return parse_dates(Column.of(cells))[0]
