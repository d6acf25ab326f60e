"""The cells of a file of people as typed Arrow columns. Each different cell is read once."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....people.local import Array
from ...cells import Column, Table
from ...cells.typed import TypedColumn
from ...columns.people.marks import is_duration
from ...values.numbers import BLANK, Numbers, numeric, parse, truth


def by_row(values: np.ndarray, column: Column) -> pa.Array:
    """From something for each of a column's values to the same for each row. NaN and NaT become null."""
    return pa.DictionaryArray.from_arrays(column.codes, pa.array(values, from_pandas=True))


def each_value(column: Column) -> Column:
    return Column(column.values, np.arange(len(column.values)))


def typed(column: Column, *tests: Callable[[pa.DataType], bool]) -> pa.ChunkedArray | None:
    """The column as it came, if it came with one of these types."""
    if isinstance(column, TypedColumn) and column.words.empty and any(test(column.typed.type) for test in tests):
        return column.typed
    return None


def plain_numbers(column: Column) -> Array | None:
    """Where a column came as numbers, none of which is infinite or NaN."""
    numbers = typed(column, pa.types.is_integer, pa.types.is_floating)
    if numbers is None or pa.types.is_integer(numbers.type):
        return numbers
    extremes = [each.as_py() or 0 for each in pc.min_max(numbers).values()]
    return None if pc.any(pc.is_nan(numbers)).as_py() or np.abs(extremes).max() > 1e100 else numbers


def as_it_came(column: Column, test: Callable[[pa.DataType], bool] = pa.types.is_primitive) -> Array:
    """With its type if it has such a one, and else as text."""
    return column.to_arrow() if (own := typed(column, test)) is None else own


def outcome_numbers(table: Table, name: str, decimal: str | None) -> np.ndarray:
    """For each of a column's values: its number, NaN if it is blank, and infinity if it is neither."""
    cells, sample = each_value(table[name]), table.sample[name]
    if is_duration(name, sample):
        seconds = pd.to_timedelta(cells.text, errors="coerce").total_seconds().to_numpy()
        return np.where(cells.matches(BLANK), np.nan, np.nan_to_num(seconds, nan=np.inf))
    filled = sample[~sample.matches(BLANK)]
    answers = ~np.isnan(truth(filled))
    if (answers & ~numeric(filled)).sum() > len(filled) / 2:  # among words, anything else is a slip
        return np.where(cells.matches(BLANK), np.nan, np.nan_to_num(truth(cells), nan=np.inf))
    numbers = parse(cells, Numbers(table, [name], decimal=decimal).mark(name))
    if answers.all():  # among ones and zeros, a word is an answer too, but 2 makes the column an amount
        return np.where(np.isnan(truth(cells)), numbers, truth(cells))
    return numbers


def marks(column: Column) -> np.ndarray:
    """For each of a column's values, 1 if it is filled and else 0."""
    return 1.0 - each_value(column).matches(f"{BLANK}|0")


def is_word(column: Column, word: str) -> np.ndarray:
    """For each of a column's values, 1 if it is this word in any case, and else 0."""
    return (each_value(column).folded.text == Column.of([word]).folded.at(0)).astype(float)
