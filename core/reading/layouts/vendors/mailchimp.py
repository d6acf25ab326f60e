"""Mailchimp's report, which is not a table: each combination is a block of keys and values."""

import numpy as np

from ...cells import Column, Grid, Table
from ...roles import ColumnRole
from .layout import Layout

DELIVERIES = "successful deliveries"
KEYS = {"Successful deliveries": DELIVERIES, "Opened": "recipients who opened", "Clicked": "recipients who clicked"}

LAYOUT = Layout(
    "Mailchimp report",
    signature=("combination", DELIVERIES),
    roles={
        ColumnRole.VARIANT: ("combination",),
        ColumnRole.VISITORS: (DELIVERIES,),
        ColumnRole.CONVERSIONS: ("opened", "clicked"),
    },
)


def as_table(grid: Grid, file: str) -> Table | None:
    """One row for each combination, if the grid is such a report."""
    if len(grid.columns) < 2 or len(grid.lines) > 20_000:
        return None
    keys, values = grid.columns[:2]

    def rows_with(key: str) -> np.ndarray:
        return np.flatnonzero(keys.matches(f"{key}:?"))

    starts = np.flatnonzero(keys.matches(r"combination \w+ stats"))
    if not len(starts) or not len(rows_with(DELIVERIES)):
        return None
    blocks = list(zip(starts, [*starts[1:], len(keys)], strict=True))
    columns = {"Combination": Column.of([keys.at(row)[: -len(" stats")] for row in starts])}
    for name, key in KEYS.items():
        if len(rows := rows_with(key)):
            found = (rows[(start < rows) & (rows < end)] for start, end in blocks)
            columns[name] = Column.of([values.at(own[0]) if len(own) else "" for own in found])
    if len(titles := rows_with("title")):
        columns["Experiment"] = Column.repeat(values.at(titles[0]), len(starts))
    overflow = np.zeros(len(starts), bool)
    return Table(columns, Column.repeat(file, len(starts)), grid.lines[starts], overflow, grid.separator)
