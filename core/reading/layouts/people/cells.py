"""The cells of a file of people as typed Arrow columns. Each different cell is read once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...cells import Column, Table
from ...columns.people.marks import is_duration
from ...corrections import DateOrder
from ...values.dates import day_numbers, parse_dates, without_times
from ...values.numbers import BLANK, Numbers, numeric, parse, truth

ZONE = r":\d\d(?:\.\d+)? ?(?:z|utc|gmt|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)"


def by_row(values: np.ndarray, column: Column) -> pa.Array:
    """From something for each of a column's values to the same for each row. NaN and NaT become null."""
    return pa.DictionaryArray.from_arrays(column.codes, pa.array(values, from_pandas=True))


def each_value(column: Column) -> Column:
    return Column(column.values, np.arange(len(column.values)))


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


def dates(column: Column, order: DateOrder | None) -> tuple[pa.Array, list[str]]:
    """Each row's date, with notes on what was assumed."""
    column = without_times(column)
    days, notes = parse_dates(each_value(column), order, times=False)
    return by_row(days.astype("datetime64[D]"), column), notes


def days(column: Column) -> pa.Array:
    """Each row's number of days since the start."""
    numbers = np.floor(parse(day_numbers(each_value(column))))
    return by_row(np.where(np.isinf(numbers), np.nan, numbers), column)


def has_zones(sample: Column) -> bool:
    return bool(sample.matches(f"{BLANK}|.*{ZONE}").all())


def times(column: Column, order: DateOrder | None, *, in_utc: bool) -> pa.Array:
    """Each row's date and time of day, as written or in UTC."""
    moments = pd.Series(parse_dates(column, order)[0])
    if in_utc:
        zone = pc.extract_regex(pa.array(column.values), f"(?i){ZONE}$")
        sign, hours, minutes = (pc.struct_field(zone, part).to_pandas() for part in ("sign", "hours", "minutes"))
        offset = 60 * pd.to_numeric(hours, "coerce").fillna(0) + pd.to_numeric(minutes, "coerce").fillna(0)
        moments -= offset.where(sign != "-", -offset).to_numpy(int).astype("timedelta64[m]")[column.codes]
    return pa.array(moments, pa.timestamp("s"))
