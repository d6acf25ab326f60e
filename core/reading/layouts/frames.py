"""A data frame that already has the counts table's column names."""

from typing import Any

import numpy as np
import pandas as pd

from ...domain.counts import COLUMNS
from ...models import MODELS
from ..cells import Column, Table, spell
from ..problems import Refusal
from ..roles import SPREADS
from ..values.dates import parse_dates
from ..values.numbers import Numbers
from .draft import Draft, Place
from .outcomes import DEFAULT_NAMES, Outcome, unstack

TEXT = [name for name, dtype in COLUMNS.items() if dtype in ("str", "bool")]
SHARED_NUMBERS = ("day", "nonzero", "largest", "crossovers", "allocation", "prior_alpha", "prior_beta")
NEEDED = "Add visitors with conversions, visitors with mean and sd, or events with exposure or total_time."


def draft(frame: pd.DataFrame, name: str) -> Draft:
    labels = [str(label).strip().lower() for label in frame.columns]
    given = {label: frame.iloc[:, position] for position, label in enumerate(labels)}
    for label in (*COLUMNS, *SPREADS, "total"):
        if labels.count(label) > 1:
            raise Refusal(f"Two columns are named {label}.", "Keep one of them.", column=label)
    if "date" not in given and "day" in given and given["day"].dtype.kind == "M":
        given["date"] = given.pop("day")
    if "variant" not in given:
        raise Refusal("There is no variant column.", "Add a column named variant.", column="variant")
    if frame.empty:
        raise Refusal("The table has no rows.", "Add a row for each variant.")

    def numbers(*roles: str) -> dict[str, np.ndarray]:
        return {role: _numbers(given[role], role) for role in roles if role in given}

    outcomes = []
    for model, (size, value) in ((name, each.columns) for name, each in MODELS.items()):
        others = () if model == "conversion" else (*SPREADS, "total") if model == "mean" else SPREADS
        values = numbers(size, value, *others)
        if size in values and (value in values or "total" in values):
            outcomes.append(Outcome(DEFAULT_NAMES[model], model, values, {role: role for role in values}))
    if not outcomes:
        raise Refusal(f"There is no {'conversions' if 'visitors' in given else 'visitors'} column.", NEEDED)

    shared: dict[str, Any] = {role: Column.of(given[role]) for role in TEXT if role in given} | numbers(*SHARED_NUMBERS)
    if "date" in given:
        shared["date"] = _dates(given["date"])

    def locate(row: int, outcome: int, role: str) -> Place:
        column = outcomes[outcome].columns.get(role, role if role != "when" else "date" if "date" in given else "day")
        cell = given[column].iloc[row] if column in given else None
        return Place(
            name, int(row) + 2, column if column in given else None, "" if pd.isna(cell) is True else spell(cell)
        )

    return Draft(unstack(shared, outcomes, name), locate)


def _numbers(cells: pd.Series, role: str) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_complex_dtype(cells):
        return cells.to_numpy(float, na_value=np.nan)
    rows = len(cells)
    table = Table({role: Column.of(cells)}, Column.repeat("", rows), np.arange(rows) + 2, np.zeros(rows, bool))
    count = role in ("visitors", "conversions", "events")
    return Numbers(table, [role], [role] if count else []).read(role, count=count)


def _dates(cells: pd.Series) -> np.ndarray:
    if cells.dtype.kind == "M" and not isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dt.tz_localize(None).to_numpy(COLUMNS["date"])
    return parse_dates(Column.of(cells))[0]
