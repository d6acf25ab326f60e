"""Delimited text cut into cells by Arrow's CSV parser.

Arrow reads the records of one width and hands back the others. Those, the titles, footers and
ragged rows, are padded to one width and read in a second call.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..cells import Column, Grid
from ..cells.column import serial_numbers
from ..problems import MAX_CELLS, MAX_COLUMNS, Refusal, limit
from .batches import ColumnBuilder

BLOCK_BYTES = 2**21  # parsed at a time, and so the most that one record is sure to hold
LONGEST_CELL = 2**17


class Misfit(NamedTuple):
    """A record of another width than the one asked for."""

    position: int
    width: int
    text: str


@dataclass(frozen=True)
class Records:
    columns: list[Column]
    line_breaks: np.ndarray  # for each line break inside a cell, the position of its record
    overlong: np.ndarray  # the positions of records with a cell longer than LONGEST_CELL
    complete: bool  # false if the next record had no end in sight

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def lines(self) -> np.ndarray:
        """The line on which each record starts, and then the line after the last."""
        lines = serial_numbers(len(self))[1:]
        if not len(self.line_breaks):
            return lines
        return lines + np.bincount(self.line_breaks + 1, minlength=len(lines)).cumsum(dtype=np.int32)


def first_records(text: bytes, separator: str, most: int) -> list[list[str]]:
    """The first records that have several cells, from a short piece of UTF-8 text."""
    misfits: list[Misfit] = []
    lines = b"".join(text.splitlines(keepends=True)[: 5 * most])
    list(_batches(_unindented(lines, separator), separator, 1, misfits))
    if not (misfits := misfits[:most]):
        return []
    padded, widest = _padded(misfits, separator)
    batches = _batches(padded, separator, widest, [])
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    return [list(row[: misfit.width]) for row, misfit in zip(rows, misfits, strict=False)]


def read_records(text: bytes, separator: str, usual_width: int) -> Grid:
    """Every record, with the line on which it starts.

    Args:
        text: The whole file, in UTF-8.
        separator: The character between cells.
        usual_width: The number of cells in most records. A wrong one only costs time.
    """
    text = _unindented(text, separator)
    ending = separator * usual_width  # a last record of our own, which an unclosed quote swallows
    if quoted := b'"' in text:
        text = b"".join([text, b"" if text.endswith((b"\n", b"\r")) else b"\n", ending.encode()])

    misfits: list[Misfit] = []
    records = _records(text, separator, usual_width, misfits)
    last = len(records) + len(misfits) - 1
    unclosed = quoted and misfits[-1:] != [Misfit(last, usual_width + 1, ending)]
    if quoted and records.complete and misfits and misfits[-1].position == last:
        misfits.pop()
    if misfits:
        misfits = [_without_spare_cells(misfit, separator) for misfit in misfits]
        records = _with_misfits(records, misfits, separator)

    lines = records.lines
    if len(records.overlong) or not records.complete:
        problem = f"A cell is longer than {LONGEST_CELL:,} characters, perhaps from an unclosed quotation mark."
        raise Refusal(problem, line=int(lines[records.overlong.min(initial=len(records))]))
    if unclosed:
        problem = "A quotation mark is opened and never closed, so the file may be cut short."
        raise Refusal(problem, "Close the quotation mark, or export the file again.", int(lines[last]))

    widths = np.full(len(records), usual_width, np.int16)
    widths[[misfit.position for misfit in misfits]] = [misfit.width for misfit in misfits]
    return Grid(records.columns, lines[:-1], widths, separator)


def _unindented(text: bytes, separator: str) -> bytes:
    """Without spaces at the start of cells, where they would hide a quote or make empty cells."""
    if separator != " " and not (b'"' in text and b' "' in text):
        return text
    cell_start = rf"(?<![^{re.escape(separator)}\r\n])"
    quoted_cell = r'"(?:[^"]++|"")*+"?'
    return re.sub(rf"{cell_start}(?: *({quoted_cell})| +)".encode(), rb"\1", text)


def _batches(text: bytes, separator: str, width: int, misfits: list[Misfit]) -> Iterator[pa.RecordBatch]:
    """The records of this width. The others are added to `misfits`."""

    def set_aside(record: csv.InvalidRow) -> str:
        misfits.append(Misfit(record.number - 1, record.actual_columns, record.text))
        return "skip"

    types = {str(position): pa.large_string() for position in range(width)}
    yield from csv.open_csv(
        pa.BufferReader(text),
        # With threads, Arrow does not number the records that it hands back.
        csv.ReadOptions(column_names=list(types), block_size=BLOCK_BYTES, use_threads=False),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(column_types=types, check_utf8=False),
    )


def _one_ahead(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """A second thread parses the next batch while this one is stored."""
    with ThreadPoolExecutor(1) as parser:
        coming = parser.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = parser.submit(next, batches, None)
            yield batch


def _records(text: bytes, separator: str, width: int, misfits: list[Misfit]) -> Records:
    builders = [ColumnBuilder() for _ in range(width)]
    line_breaks, overlong = [np.arange(0)], [np.arange(0)]
    quoted, complete = b'"' in text, True

    def inspected() -> Iterator[pa.RecordBatch]:
        start = 0
        for batch in _batches(text, separator, width, misfits):
            positions = np.arange(start, start + len(batch))
            start += len(batch)
            for cells in batch.columns:
                if len(cells) and pc.max(pc.binary_length(cells)).as_py() > LONGEST_CELL:
                    overlong.append(positions[pc.utf8_length(cells).to_numpy() > LONGEST_CELL])
                if quoted:
                    line_breaks.append(positions.repeat(_line_breaks(cells)))
            yield batch

    try:
        for batch in _one_ahead(inspected()):
            for builder, cells in zip(builders, batch.columns, strict=True):
                builder.add(cells)
    except pa.ArrowInvalid:  # a record is longer than a block
        complete = False
    pa.default_memory_pool().release_unused()
    columns = [builder.finish() for builder in builders]
    return Records(columns, np.concatenate(line_breaks), np.concatenate(overlong), complete)


def _line_breaks(cells: pa.Array) -> np.ndarray:
    feeds, returns, pairs = (pc.count_substring(cells, mark).to_numpy() for mark in ("\n", "\r", "\r\n"))
    return feeds + returns - pairs


def _without_spare_cells(misfit: Misfit, separator: str) -> Misfit:
    """A spreadsheet may save thousands of empty columns, which do not count towards the limit."""
    if misfit.width <= MAX_COLUMNS:
        return misfit
    text = misfit.text.rstrip(separator) or '""'
    width = misfit.width - (len(misfit.text) - len(misfit.text.rstrip(separator)))
    limit(width, MAX_COLUMNS, "columns")
    return Misfit(misfit.position, width, text)


def _padded(misfits: list[Misfit], separator: str) -> tuple[bytes, int]:
    """The records as text in which all have one width, and that width."""
    widest = max(misfit.width for misfit in misfits)
    lines = (misfit.text + separator * (widest - misfit.width) for misfit in misfits)
    return "\n".join(lines).encode(), widest


def _with_misfits(usual: Records, misfits: list[Misfit], separator: str) -> Records:
    """All records, in the order of the file."""
    size = len(usual) + len(misfits)
    limit(size * max(misfit.width for misfit in misfits), MAX_CELLS, "cells")
    padded, widest = _padded(misfits, separator)
    others = _records(padded, separator, widest, [])
    if not others.complete:
        raise Refusal("The file holds a line of several megabytes, which is not a row of a table.")

    odd = np.array([misfit.position for misfit in misfits])
    regular = np.delete(np.arange(size, dtype=np.int32), odd)
    order = np.empty(size, np.int32)
    order[regular] = np.arange(len(usual), dtype=np.int32)
    order[odd] = np.arange(len(usual), size)

    def column(records: Records, position: int) -> Column:
        if position < len(records.columns):
            return records.columns[position]
        return Column.repeat("", len(records))

    positions = range(max(widest, len(usual.columns)))
    return Records(
        [Column.concat([column(usual, at), column(others, at)])[order] for at in positions],
        np.concatenate([regular[usual.line_breaks], odd[others.line_breaks]]),
        np.concatenate([regular[usual.overlong], odd[others.overlong]]),
        usual.complete,
    )
