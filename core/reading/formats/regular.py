"""The fast road for a large CSV: Arrow, where every line is one row and all are equally wide."""

import numpy as np
import pyarrow as pa

from ..cells import Column, Grid
from ..cells.text import as_index, trim

SLAB = 2**23  # Arrow holds several times what it parses, so it gets this much at a time


def count_lines(text: bytes, start: int = 0, end: int | None = None) -> int:
    breaks = text.count(b"\n", start, end) or text.count(b"\r", start, end)
    return breaks + (not text.endswith((b"\n", b"\r"), start, end))


def read_regular(text: bytes, start: int, end: int, separator: str, head: Grid) -> list[Column] | None:
    """The head's columns, continued with the lines between two offsets. None if those are not regular."""
    from pyarrow import csv

    quoted = b'"' in text
    if separator == " " or (quoted and f'{separator} "'.encode() in text):
        return None
    # Ids and timestamps hardly repeat, so looking each one up would only cost time.
    columns = [_Plain(each) if len(each.values) > 0.9 * len(each) else _Coded(each) for each in head.columns]
    types = {str(position): column.type for position, column in enumerate(columns)}
    options = (
        csv.ReadOptions(column_names=list(types)),
        csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=types),
    )
    total = len(head.lines)
    while start < end:
        stop = text.find(b"\n", start + SLAB, end) + 1 or end
        try:
            slab = csv.read_csv(pa.BufferReader(pa.py_buffer(text)[start:stop]), *options)
        except pa.ArrowInvalid:
            return None
        if quoted and (len(slab) != count_lines(text, start, stop) or text.count(b'"', start, stop) % 2):
            return None
        for column, cells in zip(columns, slab.columns, strict=True):
            column.add(cells.combine_chunks())
        start, total = stop, total + len(slab)
    rows = np.arange(total, dtype=np.int32)
    whole = [columns.pop(0).finish(rows) for _ in types]
    pa.default_memory_pool().release_unused()
    return whole


class _Coded:
    type = pa.dictionary(pa.int32(), pa.large_string())

    def __init__(self, head: Column):
        self.parts = [Column.encode(pa.array(head.text))]

    def add(self, cells: pa.Array) -> None:
        self.parts.append(Column.encode(cells))

    def finish(self, rows: np.ndarray) -> Column:
        return Column.merge(self.parts)


class _Plain:
    """Grows in place, where joining parts at the end would need room for two copies."""

    type = pa.large_string()

    def __init__(self, head: Column):
        self.letters, self.ends = bytearray(), bytearray(8)
        self.add(pa.array(head.text))

    def add(self, cells: pa.Array) -> None:
        _, offsets, letters = (cells := trim(cells)).buffers()
        ends = np.frombuffer(offsets, np.int64)[1 : len(cells) + 1]
        self.ends += (ends + len(self.letters)).tobytes()
        self.letters += memoryview(letters)[: ends[-1]]

    def finish(self, rows: np.ndarray) -> Column:
        text = pa.LargeStringArray.from_buffers(len(rows), pa.py_buffer(self.ends), pa.py_buffer(self.letters))
        return Column(as_index(text), rows)
