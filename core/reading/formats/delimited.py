"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse, islice, zip_longest

import numpy as np
import pyarrow as pa

from ..cells import Column, Grid
from ..problems import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Refusal, limit
from ..vocabulary import known
from .regular import count_lines, read_regular

SEPARATORS = ",\t;|"
ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252",
    "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp850", "cp866", "mac-roman", "koi8-r", "iso8859-2",
    "cp932", "euc-jp", "gb18030", "big5", "cp949",
)  # fmt: skip
LARGE = 1_000_000  # bytes, from which the fast road is tried
STRETCH = 2**17
LONGEST_LINE = 2**22
BATCH_CELLS = 200_000
END = "\uffff"  # a last line of our own, which an unclosed quote swallows


def read_delimited(data: bytes, *, spaces: bool = False) -> Grid:
    """`spaces` allows columns parted by spaces alone, where nothing else parts them."""
    text = _utf8(data)
    head = text[:65_536].decode("utf-8-sig", "ignore")
    if not head.strip() and not text.removeprefix(codecs.BOM_UTF8).strip():
        raise Refusal("The file is empty.")
    if re.match(r'\s*(?:\[?\s*\{\s*"|<[?!]|<html|<table)', head, re.IGNORECASE):
        raise Refusal("The file holds JSON or a web page, not a table.")
    starts = range(0, len(text) - LONGEST_LINE, LONGEST_LINE)
    if any(all(text.find(end, at, at + LONGEST_LINE) < 0 for end in (b"\n", b"\r")) for at in starts):
        raise Refusal("The file holds a line of several megabytes, which is not a row of a table.")
    separator = _separator(head, " " if spaces else ",")
    records = _records(text, separator)
    parts = [_batch(islice(records, 200))]
    if len(text) > LARGE:
        _limit_lines(text, len(parts[0].columns))
        if grid := _regular(text, separator, parts[0]):
            return grid
    while len((part := _batch(records)).lines):
        parts.append(part)
        limit(int(part.lines[-1]) * max(len(each.columns) for each in parts), MAX_CELLS, "cells")
    return _joined(parts, separator)


def _utf8(data: bytes) -> bytes:
    import chardet  # slow to import, and not needed for a data frame

    # Past the start, a stretch of plain ASCII says nothing about the encoding.
    stretches = (data[start : start + STRETCH] for start in range(STRETCH, len(data), STRETCH))
    telling = b"".join([data[:STRETCH], *filterfalse(bytes.isascii, stretches)])
    found = chardet.detect(telling, max_bytes=len(data) or 1, include_encodings=ENCODINGS, compat_names=False)
    if (encoding := found["encoding"]) is None:
        raise Refusal("The file is not text, a workbook or Parquet.")
    return data if encoding in ("ascii", "utf-8", "utf-8-sig") else data.decode(encoding, "replace").encode()


def _limit_lines(text: bytes, width: int) -> None:
    letters = np.frombuffer(text, np.uint8)
    most = sum(np.count_nonzero(letters[at : at + STRETCH] <= ord("\r")) for at in range(0, len(text), STRETCH))
    if most > MAX_ROWS or most * width > MAX_CELLS:  # an upper bound, and quicker than counting
        limit(lines := count_lines(text), MAX_ROWS, "rows")
        limit(lines * width, MAX_CELLS, "cells")


def _separator(head: str, otherwise: str) -> str:
    """The one that reveals a header, or else cuts the most lines into equally many cells."""
    if stated := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE):
        return stated[1] if stated[1] in SEPARATORS + ":^~ " else otherwise

    def fit(separator: str) -> tuple[int, int, int]:
        rows = [row for row in islice(csv.reader(io.StringIO(head, None), delimiter=separator), 100) if len(row) > 1]
        width, lines = max(Counter(map(len, rows)).items(), key=lambda found: found[::-1], default=(0, 0))
        return max((known(row) for row in rows[:20] if len(row) >= width - 1), default=0), lines, width

    fits = {separator: fit(separator) for separator in SEPARATORS}
    return max(fits, key=fits.__getitem__) if any(map(any, fits.values())) else otherwise


def _records(text: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", "replace", newline="")
    reader = csv.reader(chain(lines, [END]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(END):
                if cells == [END]:
                    return
                problem = "A quotation mark is opened and never closed, so the file may be cut short."
                raise Refusal(problem, "Close the quotation mark, or export the file again.", line)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        problem = (
            f"A cell is longer than {csv.field_size_limit():,} characters, perhaps from an unclosed quotation mark."
        )
        raise Refusal(problem, line=line) from None


def _batch(records: Iterable[tuple[int, list[str]]]) -> Grid:
    lines, rows, width = [], [], 1
    for line, cells in records:
        lines.append(line)
        rows.append(cells)
        if len(cells) > width:
            while len(cells) > MAX_COLUMNS and not cells[-1]:
                cells.pop()
            limit(width := max(width, len(cells)), MAX_COLUMNS, "columns")
        if len(rows) * width >= BATCH_CELLS:
            break
    columns = [Column.encode(pa.array(cells, pa.string())) for cells in zip_longest(*rows, fillvalue="")]
    return Grid(columns, np.array(lines, np.int32), np.fromiter(map(len, rows), np.int16))


def _regular(text: bytes, separator: str, head: Grid) -> Grid | None:
    """The whole grid by the fast road, if all lines between the head and a short footer are alike."""
    width, done, end = len(head.columns), int(head.lines[-1]), len(text)
    start = next(islice(re.finditer(rb"\r\n|\r|\n", text), done - 1, None), None)
    for _ in range(20):
        last = text.rfind(b"\n", 0, end - 1) + 1
        if not last or text.count(separator.encode(), last, end) >= width - 1:
            break
        end = last
    if not start or start.end() >= end or not (columns := read_regular(text, start.end(), end, separator, head)):
        return None
    rows = len(columns[0]) - len(head.lines)
    lines = np.r_[head.lines, np.arange(done + 1, done + rows + 1, dtype=np.int32)]
    grid = Grid(columns, lines, np.r_[head.widths, np.full(rows, width, np.int16)], separator)
    footer = _batch((done + rows + line, cells) for line, cells in _records(text[end:], separator))
    return _joined([grid, footer], separator) if footer.columns else grid


def _joined(parts: list[Grid], separator: str) -> Grid:
    """Empties the parts as it goes, so that a large file is never held twice."""
    columns = []
    while any(part.columns for part in parts):
        columns.append(
            Column.concat(
                [part.columns.pop(0) if part.columns else Column.repeat("", len(part.lines)) for part in parts]
            )
        )
    lines, widths = np.concatenate([part.lines for part in parts]), np.concatenate([part.widths for part in parts])
    return Grid(columns, lines, widths, separator)
