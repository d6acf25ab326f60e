"""Any table of past successes and trials, such as last year's campaigns, read for fitting a prior."""

import pandas as pd

from .formats.files import Source, grids
from .problems import Refusal
from .tables.finding import tables
from .values.numbers import Numbers, numeric
from .vocabulary import TOTAL


def read_numbers(source: Source) -> pd.DataFrame:
    """The numeric columns of a file's first table, without total rows, labelled by its first column of text."""
    try:
        for name, sheets in grids(source):
            if isinstance(sheets, Refusal):
                raise sheets
            for table, _ in (found for grid in sheets for found in tables(grid, name)):
                numbers = [
                    name for name, column in table.columns.items() if len(table) and numeric(column).mean() > 0.5
                ]
                if len(numbers) >= 2:
                    labels = next((column for name, column in table.columns.items() if name not in numbers), None)
                    reader = Numbers(table, numbers)
                    found = pd.DataFrame({name: reader.read(name, count=True) for name in numbers})
                    return found if labels is None else found.set_axis(labels.text)[~labels.matches(TOTAL)]
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None
    raise ValueError("The file has no table with two columns of numbers.")
