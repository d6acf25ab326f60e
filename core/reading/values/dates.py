"""Dates as people write them, with the order of day and month settled for a whole column at once."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...wording import quoted
from ..cells import Column, fold, is_ascii
from ..corrections import DateOrder
from ..problems import Ambiguity
from ..questions import Unclear

# In English first. A month may be cut short after three letters.
MONTHS = (
    "january januar janner janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
TIME = r"(?:t|,? +(?:at )?)(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d))?(?:[.,]\d+)? ?(?P<half>[ap]m)?.*"
ISO = r"\d{4}-\d\d-\d\d(?:[t ]\d\d:.*)?|"
YEAR = r"(?P<year>\d{4}|\d\d)"
SPELLINGS = [
    re.compile(rf"(?:(?P<weekday>{'|'.join(WEEKDAYS)})[a-z]*\.?,? )?(?:{spelling})\.?(?: (?:[-–]|to) .*)?")
    for spelling in (
        r"(?P<year>\d{4})(?:[-/.年] ?)(?P<month>\d\d?)(?:[-/.月] ?(?P<day>\d\d?)日?)?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<day>\d\d?)(?P<either>[-/.]) ?(?P<month>\d\d?)[-/.] ?{YEAR}",
        r"(?P<day>\d\d?)(?P<either>/)(?P<month>\d\d?)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?:de )?(?P<month>[a-z]{{3,10}})\.?(?:[-/, ]*(?:de )?{YEAR})?",
        rf"(?P<month>[a-z]{{3,10}})\.?[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?(?:[-/, ]+{YEAR})?",
        r"(?P<month>[a-z]{3,10})\.?[-/ ](?P<year>\d{4})",
    )
]
YEARS = range(1900, 2201)
MOST_DAYS = 50_000


class Written(NamedTuple):
    year: int | None
    month: int
    day: int
    either: str = ""  # the mark between day and month, where they could be the other way round
    weekday: str | None = None


def dated(column: Column) -> np.ndarray:
    """Which cells look like dates. Meant for a sample."""
    codes, days = pd.factorize(_day_part(column.values))
    readable = np.array([_written(day) is not None for day in days.tolist()], bool)
    return column.spread(readable[codes] | _clock(column.values))


def parse_dates(column: Column, order: DateOrder | None = None, *, times: bool = True) -> tuple[np.ndarray, list[str]]:
    """The dates as written, whatever their time zone, with notes on what was assumed. NaT where unreadable."""
    text = column.values
    first = column[:1000].compact().values
    if _clock(first).sum() > len(first) / 2:
        seconds = text.where(_clock(text)).str[:10].astype(float).to_numpy()
        return seconds.astype("datetime64[s]").astype("datetime64[s]" if times else "datetime64[D]")[column.codes], []
    codes, days = pd.factorize(_day_part(text))
    used = np.zeros(len(text), bool)
    used[column.codes] = True
    wanted = np.flatnonzero(np.bincount(codes, used))[:MOST_DAYS]
    written = {code: found for code, day in zip(wanted, days[wanted], strict=True) if (found := _written(day))}

    written, notes = _completed(written, days, order)

    values = np.full(len(days), np.datetime64("NaT", "s"))
    values[list(written)] = [_date(each) for each in written.values()]
    moments = values[codes] + _time_of_day(text) if times else values[codes]
    return moments[column.codes], notes


def _completed(
    written: dict[int, Written], texts: pd.Index, order: DateOrder | None
) -> tuple[dict[int, Written], list[str]]:
    """With day and month in their places and a year for each, by the position of its text."""
    notes = []
    if doubtful := [code for code, each in written.items() if each.either]:
        order = order or _order([written[code] for code in doubtful], texts[doubtful[0]])
        notes.append(f"Dates are read with the {order.replace('-', ' ')}.")
        written = {code: _ordered(each, order) for code, each in written.items()}
    if yearless := {code: each for code, each in written.items() if each.year is None}:
        written = written | dict(zip(yearless, _with_years(list(yearless.values())), strict=True))
        notes.append("Dates have no year, so the latest that fits is assumed.")
    return written, notes


def day_numbers(column: Column) -> Column:
    return Column(column.values.str.replace(r"(?i)^(?:day|week|d|w)[ _]?([0-9]+)$", r"\1", regex=True), column.codes)


def without_times(column: Column) -> Column:
    """Millions of timestamps as a few days, still as written."""
    iso = is_ascii(column.values) and column[:1000].compact().values.str.fullmatch(f"(?i:{ISO})").all()

    def days(text: pd.Index) -> Column:
        if iso:  # cutting bytes is several times as fast as matching a pattern
            return Column.encode(pc.binary_slice(pa.array(text).cast(pa.large_binary()), 0, 10))
        return Column.encode(pa.array(_day_part(text)))

    starts = range(0, len(column.values), 2**17)
    return Column.merge([days(column.values[start : start + 2**17]) for start in starts])[column.codes]


def _day_part(text: pd.Index) -> pd.Index:
    return fold(text).str.replace(TIME, "", regex=True)


def _clock(text: pd.Index) -> np.ndarray:
    """Seconds since 1970, or thousandths or millionths of them."""
    return text.str.fullmatch(r"[12]\d{9}(?:\d{3}){0,2}(?:\.\d+)?")


def _written(text: str) -> Written | None:
    if re.fullmatch(r"[3-5]\d{4}(?:[.,]\d+)?", text):  # a spreadsheet's count of days
        day = date(1899, 12, 30) + timedelta(int(text[:5]))
        return Written(day.year, day.month, day.day)
    if week := re.fullmatch(r"(20\d\d)-?w(0?[1-9]|[1-4]\d|5[0-3])", text):
        day = date.fromisocalendar(int(week[1]), 1, 1) + timedelta(weeks=int(week[2]) - 1)
        return Written(day.year, day.month, day.day)
    plain = re.sub("[\u0300-\u036f]", "", text[:80])
    for spelling in SPELLINGS:
        if (found := spelling.fullmatch(plain)) and (month := _month(found["month"])):
            parts = found.groupdict()
            # "Set 1" and "Gen 2" are names: only English puts a short month before its day.
            if plain.startswith(found["month"]) and not parts.get("year") and not _is_english(found["month"], month):
                return None
            return Written(
                _year(parts.get("year")), month, int(parts.get("day") or 1), parts.get("either", ""), parts["weekday"]
            )
    return None


def _month(text: str) -> int:
    """0 if it is none."""
    if text.isdigit():
        return int(text)
    return next((number for number, names in enumerate(MONTHS, 1) if f" {text}" in f" {names}"), 0)


def _is_english(text: str, month: int) -> bool:
    return text.isdigit() or MONTHS[month - 1].startswith(text)


def _year(text: str | None) -> int | None:
    if not text:
        return None
    return 2000 + int(text) if len(text) == 2 else int(text) or None


def _date(written: Written) -> date | None:
    with suppress(ValueError):
        if (year := written.year or 2000) in YEARS:
            return date(year, written.month, written.day)
    return None


def _ordered(written: Written, order: DateOrder) -> Written:
    swap = written.either and order == DateOrder.MONTH_FIRST
    return written._replace(month=written.day, day=written.month) if swap else written


def _order(written: list[Written], example: str) -> DateOrder:
    """The order under which more dates exist, or else under which they lie much closer together."""
    dates = {order: [found for each in written if (found := _date(_ordered(each, order)))] for order in DateOrder}
    day_first, month_first = dates[DateOrder.DAY_FIRST], dates[DateOrder.MONTH_FIRST]
    if len(day_first) != len(month_first):
        return max(dates, key=lambda order: len(dates[order]))
    if day_first == month_first or written[0].either == ".":
        return DateOrder.DAY_FIRST
    if len(day_first) == 1:  # results are never from the future
        return DateOrder.MONTH_FIRST if month_first[0] <= date.today() < day_first[0] else DateOrder.DAY_FIRST
    spans = {order: max(days) - min(days) for order, days in dates.items()}
    if 3 * min(spans.values()) < max(spans.values()):
        return min(spans, key=lambda order: spans[order])
    raise Ambiguity(f"The date {quoted(example)} could have the day or the month first.", Unclear.DATES)


def _with_years(written: list[Written]) -> list[Written]:
    """The run of dates starts after the longest gap between its months, and may cross a new year."""
    months = sorted({each.month for each in written})
    start = months[int(np.argmax(np.diff([months[-1] - 12, *months])))]
    today = date.today()

    def misfits(year: int) -> int:
        days = ((_date(each), each.weekday) for each in placed(year))
        return sum(not day or day > today or weekday not in (None, WEEKDAYS[day.weekday()]) for day, weekday in days)

    def placed(year: int) -> list[Written]:
        return [each._replace(year=year + (each.month < start)) for each in written]

    return placed(min(range(today.year, today.year - 29, -1), key=misfits))


def _time_of_day(text: pd.Index) -> np.ndarray:
    parts = fold(text).str.extract(TIME)
    hours, minutes, seconds = (parts[name].replace("", None).astype(float).fillna(0).to_numpy() for name in "hms")
    hours = np.where(parts["half"].isin(["am", "pm"]), hours % 12 + 12 * (parts["half"] == "pm"), hours)
    return (3600 * hours + 60 * minutes + seconds).astype("timedelta64[s]")
