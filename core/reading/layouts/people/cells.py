"""The cells of a file of people as typed Arrow columns. Each different cell is read once."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....people.local import Array
from ....people.sql import LOOSE_PARTS
from ...cells import Column, Table
from ...cells.typed import TypedColumn
from ...columns.people.marks import is_duration
from ...corrections import DateOrder
from ...values.dates import day_numbers, parse_dates, without_times
from ...values.numbers import BLANK, Numbers, numeric, parse, truth

ZONE = r":\d\d(?:\.\d+)? ?(?:z|utc|gmt|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)"
SINCE_1970 = r"\d{10,}(?:\.\d+)?"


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


def identifiers(columns: Sequence[Column], *, loosely: bool = False) -> list[Array]:
    """All of one type: whole numbers where each is written as just that, since those join faster, and else text.

    To match them `loosely` is to drop what spreadsheets and data frames do to an id: zeros at either end, and case.
    """
    if loosely:
        columns = [Column(_loose(column.values), column.codes) for column in columns]
    with suppress(pa.ArrowInvalid):
        return [_whole_numbers(column) for column in columns]
    return [column.to_arrow() for column in columns]


def _loose(ids: pd.Index) -> pd.Index:
    bare = ids.str.lower().str.replace("|".join(LOOSE_PARTS), "", regex=True)
    return bare.where((bare != "") | (ids == ""), "0")


def _whole_numbers(column: Column) -> Array:
    if (numbers := typed(column, pa.types.is_integer)) is not None:
        return numbers.cast(pa.int64())
    text = pa.array(column.values)
    is_padded = pc.and_(pc.starts_with(text, "0"), pc.not_equal(text, "0"))
    if not column[:100].compact().matches(r"\d+").all() or pc.any(is_padded).as_py():
        raise pa.ArrowInvalid
    return column.to_arrow().cast(pa.int64())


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


def dates(column: Column, order: DateOrder | None) -> tuple[Array, list[str]]:
    """Each row's date, or its time as written, with notes on what was assumed."""
    if typed(column, pa.types.is_timestamp, pa.types.is_date) is not None:
        return times(column, order, in_utc=False), []
    column = without_times(column)
    days, notes = parse_dates(each_value(column), order, times=False)
    return by_row(days.astype("datetime64[D]"), column), notes


def days(column: Column) -> pa.Array:
    """Each row's number of days since the start."""
    numbers = np.floor(parse(day_numbers(each_value(column))))
    return by_row(np.where(np.isinf(numbers), np.nan, numbers), column)


def has_zones(sample: Column) -> bool:
    """Seconds since 1970 are an instant too."""
    return bool(sample.matches(f"{BLANK}|.*{ZONE}|{SINCE_1970}").all())


def times(column: Column, order: DateOrder | None, *, in_utc: bool) -> Array:
    """Each row's date and time of day, as written or in UTC."""
    if (moments := typed(column, pa.types.is_timestamp, pa.types.is_date)) is not None:
        if getattr(moments.type, "tz", None) is None:
            return moments
        return moments.cast(pa.timestamp(moments.type.unit)) if in_utc else pc.local_timestamp(moments)
    with suppress(pa.ArrowInvalid):  # Arrow reads ISO 8601 many times as fast as a pattern does
        return _iso_times(column, in_utc=in_utc)
    moments = pd.Series(parse_dates(column, order)[0])
    if in_utc:
        zone = pc.extract_regex(pa.array(column.values), f"(?i){ZONE}$")
        sign, hours, minutes = (pc.struct_field(zone, part).to_pandas() for part in ("sign", "hours", "minutes"))
        offset = 60 * pd.to_numeric(hours, "coerce").fillna(0) + pd.to_numeric(minutes, "coerce").fillna(0)
        moments -= offset.where(sign != "-", -offset).to_numpy(int).astype("timedelta64[m]")[column.codes]
    return pa.array(moments, pa.timestamp("us"))


def _iso_times(column: Column, *, in_utc: bool) -> Array:
    if not column[:100].compact().matches(r"|\d{4}-\d\d-\d\d.*").all():
        raise pa.ArrowInvalid
    text = column.to_arrow()
    if pa.types.is_dictionary(text.type):  # its values may hold the heading, or a blank
        column = column.compact()
        text = pa.array(column.values.where(column.values != ""))
        return text.cast(pa.timestamp("us", "UTC" if in_utc else None)).cast(pa.timestamp("us")).take(column.codes)
    return text.cast(pa.timestamp("us", "UTC" if in_utc else None)).cast(pa.timestamp("us"))
