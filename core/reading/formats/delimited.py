"""CSV and its relatives: their encoding, their separator and their limits."""

import codecs
import io
import re
from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np

from ..cells import Grid
from ..problems import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Refusal, limit
from ..vocabulary import known
from .records import BLOCK_BYTES, first_records, read_records

SEPARATORS = ",\t;|"
ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252",
    "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp850", "cp866", "mac-roman", "koi8-r", "iso8859-2",
    "cp932", "euc-jp", "gb18030", "big5", "cp949",
)  # fmt: skip
HEAD_BYTES = 2**16
CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")  # with these, low bytes may be UTF-16, or no text at all


class Fit(NamedTuple):
    """How well a separator cuts the first lines. The best fit is the greatest."""

    known_headings: int
    equal_lines: int  # those with the commonest number of cells
    width: int  # that number


def read_delimited(data: bytes, *, spaces: bool = False) -> Grid:
    """Cut text in any common encoding into cells.

    Args:
        data: The whole file.
        spaces: Allows columns parted by spaces alone, where nothing else parts them.
    """
    text = _utf8(data)
    if not text or text.isspace():
        raise Refusal("The file is empty.")
    head = text[:HEAD_BYTES].decode(errors="ignore")
    if re.match(r'\s*(?:\[?\s*\{\s*"|<[?!]|<html|<table)', head, re.IGNORECASE):
        raise Refusal("The file holds JSON or a web page, not a table.")
    lines = _count_lines(text)
    limit(lines, MAX_ROWS, "rows")

    fits = {separator: _fit(head, separator) for separator in _candidates(head)}
    separator = max(fits, key=fits.__getitem__)
    if spaces and len(fits) > 1 and not fits[separator].width:
        separator, fits[" "] = " ", _fit(head, " ")
    width = fits[separator].width if 1 <= fits[separator].width <= MAX_COLUMNS else 1
    limit(lines * width, MAX_CELLS, "cells")
    return read_records(text, separator, width)


def _utf8(data: bytes) -> bytes:
    if data.isascii() and not CONTROL.search(data, 0, HEAD_BYTES):
        return data
    import chardet  # slow to import, and not needed for a data frame

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=ENCODINGS, compat_names=False)
    if (encoding := found["encoding"]) is None:
        raise Refusal("The file is not text, a workbook or Parquet.")
    if encoding == "ascii":
        return data
    # A piece at a time, since a whole file as a string can take four times its size.
    pieces = codecs.iterdecode(iter(partial(io.BytesIO(data).read, BLOCK_BYTES), b""), encoding, "replace")
    text = io.BytesIO()
    text.writelines(piece.encode(errors="replace") for piece in pieces)
    return text.getvalue().removeprefix(codecs.BOM_UTF8)


def _count_lines(text: bytes) -> int:
    """Also refuses a line that is too long to parse."""
    letters = np.frombuffer(text, np.uint8)
    lines = 0 if text.endswith((b"\n", b"\r")) else 1
    for start in range(0, len(letters), BLOCK_BYTES):
        block = letters[start : start + BLOCK_BYTES]
        ends = max(np.count_nonzero(block == ord(mark)) for mark in "\n\r")
        if not ends and len(block) == BLOCK_BYTES:
            raise Refusal("The file holds a line of several megabytes, which is not a row of a table.")
        lines += int(ends)
    return lines


def _candidates(head: str) -> str:
    """The separator on Excel's `sep=` line, or else the usual ones."""
    stated = re.match(r'"?sep=([,;\t|:^~ ])"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    return stated[1] if stated else SEPARATORS


def _fit(head: str, separator: str) -> Fit:
    rows = first_records(head.encode(), separator, 100) if separator in head else []
    if not rows:
        return Fit(0, 0, 0)
    lines, width = max((lines, width) for width, lines in Counter(map(len, rows)).items())
    headings = (known(cell.strip() for cell in row) for row in rows[:20] if len(row) >= width - 1)
    return Fit(max(headings, default=0), lines, width)
