"""The dates and times in a file of people, as Arrow columns."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....people.local import Array
from ...cells import Column
from ...corrections import DateOrder
from ...values.dates import YEARS, day_numbers, parse_dates, without_times
from ...values.numbers import BLANK, parse
from .cells import by_row, each_value, typed

ZONE = r":\d\d(?:\.\d+)? ?(?:z|utc|gmt|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)"
SINCE_1970 = r"\d{10,}(?:\.\d+)?"
ISO = r"|\d{4}-\d\d-\d\d.*"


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


def mix_zones(samples: Sequence[Column]) -> bool:
    """Whether some of those with a time of day give their zone, and some do not."""
    return len({has_zones(sample) for sample in samples if sample.matches(rf".*\d:\d.*|{SINCE_1970}").any()}) > 1


def times(column: Column, order: DateOrder | None, *, in_utc: bool) -> Array:
    """Each row's date and time of day, as written or in UTC. One such as 9999-12-31 stands for none."""
    moments = _moments(column, order, in_utc=in_utc)
    if pc.all(_is_possible(pa.array(pc.min_max(moments).values()))).as_py() is not False:
        return moments
    return pc.if_else(_is_possible(moments), moments, None)


def _is_possible(moments: Array) -> Array:
    year = pc.year(moments)
    return pc.and_(pc.greater_equal(year, YEARS.start), pc.less(year, YEARS.stop))


def _moments(column: Column, order: DateOrder | None, *, in_utc: bool) -> Array:
    if (moments := typed(column, pa.types.is_timestamp, pa.types.is_date)) is not None:
        if getattr(moments.type, "tz", None) is None:
            return moments
        return moments.cast(pa.timestamp(moments.type.unit)) if in_utc else pc.local_timestamp(moments)
    if column[:100].compact().matches(ISO).all():
        with suppress(pa.ArrowInvalid):  # Arrow reads these many times as fast as a pattern does
            return _iso_times(column, "UTC" if in_utc else None)
    written = pd.Series(parse_dates(column, order)[0])
    return pa.array(written - _offsets(column) if in_utc else written, pa.timestamp("us"))


def _iso_times(column: Column, zone: str | None) -> Array:
    def parsed(text: Array) -> Array:
        return text.cast(pa.timestamp("us", zone)).cast(pa.timestamp("us"))

    if not pa.types.is_dictionary((text := column.to_arrow()).type):
        return parsed(text)
    column = column.compact()  # its values may hold the heading, or a blank
    return parsed(pa.array(column.values.where(column.values != ""))).take(column.codes)


def _offsets(column: Column) -> np.ndarray:
    """From UTC, by row."""
    zone = pc.extract_regex(pa.array(column.values), f"(?i){ZONE}$")
    sign, hours, minutes = (pc.struct_field(zone, part).to_pandas() for part in ("sign", "hours", "minutes"))
    offset = 60 * pd.to_numeric(hours, "coerce").fillna(0) + pd.to_numeric(minutes, "coerce").fillna(0)
    return offset.where(sign != "-", -offset).to_numpy(int).astype("timedelta64[m]")[column.codes]
