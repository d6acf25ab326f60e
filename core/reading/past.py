"""Any table of past successes and trials, such as last year's campaigns, read for fitting a prior."""

from collections.abc import Iterator

import pandas as pd

from .cells import Table
from .formats.files import Source, grids
from .problems import Refusal
from .tables.finding import tables
from .values.numbers import Numbers, numeric
from .vocabulary import TOTAL


def read_numbers(source: Source) -> pd.DataFrame:
    """The numeric columns of a file's first table, without total rows, labelled by its first column of text.

    Args:
        source: The path of a file, or a pair of its name and its content.

    Raises:
        ValueError: The file cannot be read, or has no such table. The message is fit to show a user.
    """
    try:
        for table in _tables(source):
            names = [name for name, column in table.columns.items() if len(table) and numeric(column).mean() > 0.5]
            if len(names) >= 2:
                return _as_frame(table, names)
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None
    raise ValueError("The file has no table with two columns of numbers.")


def _tables(source: Source) -> Iterator[Table]:
    for file, sheets in grids(source):
        if isinstance(sheets, Refusal):
            raise sheets
        for grid in sheets:
            yield from (table for table, _ in tables(grid, file))


def _as_frame(table: Table, names: list[str]) -> pd.DataFrame:
    numbers = Numbers(table, names)
    frame = pd.DataFrame({name: numbers.read(name, count=True) for name in names})
    labels = next((column for name, column in table.columns.items() if name not in names), None)
    return frame if labels is None else frame.set_axis(labels.text)[~labels.matches(TOTAL)]
