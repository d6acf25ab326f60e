"""Files whose cells have types: Excel and Parquet."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..cells import Column, Grid
from ..cells.column import serial_numbers
from ..cells.typed import TypedColumn
from ..problems import MAX_CELLS, MAX_COLUMNS, MAX_FILES, MAX_ROWS, MAX_SHEET_CELLS, Refusal, limit, limit_size
from .batches import ColumnBuilder

FILLED_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Za-z]+)(\d+)[^>]*(?<!/)>""")


@contextmanager
def _library(kind: str) -> Iterator[None]:
    """Parsers raise errors of many kinds on a damaged file, and a panic in Rust is not even an Exception."""
    try:
        yield
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:
        raise Refusal(f"The file is not a readable {kind}: it may be cut short or locked with a password.") from None


def read_workbook(data: bytes) -> list[Grid]:
    """Every visible sheet that has cells."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = []
    with _library("workbook"):
        _limit_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        limit(len(book.sheet_names), MAX_FILES, "sheets")
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                limit(sheet.width, MAX_COLUMNS, "columns")
                limit(sheet.width * sheet.height, MAX_SHEET_CELLS, "cells in a sheet")
                if sheet.start:
                    columns = [Column.of(cells) for cells in zip(*sheet.to_python(), strict=True)]
                    sheets.append(_grid(columns, sheet.start[0] + 1, about.name))
    if not sheets:
        raise Refusal("The workbook is empty.")
    return sheets


def _limit_extent(data: bytes) -> None:
    """Calamine sets memory aside for a sheet's whole rectangle, so one stray cell far away could end the process."""
    if not data.startswith(b"PK"):
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        if member.filename.endswith(".xml"):
            with archive.open(member) as file:
                content = file.read(member.file_size)
            letters, height = set(), 0
            for cell in FILLED_CELL.finditer(content):
                letters.add(cell[1])
                height = max(height, int(cell[2]))
            width = max(
                (sum(26**place * (letter % 32) for place, letter in enumerate(name[::-1])) for name in letters),
                default=0,
            )
            limit(width, MAX_COLUMNS, "columns")
            limit(width * height, MAX_SHEET_CELLS, "cells in a sheet")


def read_parquet(data: bytes) -> Grid:
    from pyarrow import parquet

    with _library("Parquet file"):
        about = parquet.read_metadata(pa.BufferReader(data))
        limit(about.num_columns, MAX_COLUMNS, "columns")
        limit(about.num_rows, MAX_ROWS, "rows")
        limit(about.num_rows * about.num_columns, MAX_CELLS, "cells")
        limit_size(sum(about.row_group(number).total_byte_size for number in range(about.num_row_groups)))
        schema = about.schema.to_arrow_schema()
        names = [each.name for each in schema if not pa.types.is_nested(each.type) and "__index_level" not in each.name]
        if not names:
            raise Refusal("The file is empty.")
        texts = [name for name in names if not _is_typed(schema.field(name).type)]
        file = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=texts, pre_buffer=False)
        columns = [_text_column(file, name) if name in texts else TypedColumn(file.read([name])[0]) for name in names]
        pa.default_memory_pool().release_unused()
        return replace(_grid(columns, 2), header=[name.strip() for name in names])


def _is_typed(kind: pa.DataType) -> bool:
    return pa.types.is_primitive(kind) or pa.types.is_decimal(kind)


def _text_column(file: Any, name: str) -> Column:
    builder = ColumnBuilder()
    for batch in file.iter_batches(2**18, columns=[name]):
        coded = batch[0] if pa.types.is_dictionary(batch[0].type) else batch[0].dictionary_encode()
        text = pa.concat_arrays([coded.dictionary.cast(pa.string()), pa.array([""])])
        builder.add(pa.DictionaryArray.from_arrays(coded.indices.cast(pa.int32()).fill_null(len(text) - 1), text))
    return builder.finish()


def _grid(columns: list[Column], first_line: int, sheet: str = "") -> Grid:
    rows = len(columns[0])
    lines = serial_numbers(rows)[2:] if first_line == 2 else np.arange(first_line, first_line + rows, dtype=np.int32)
    return Grid(columns, lines, np.broadcast_to(np.int16(len(columns)), rows), sheet=sheet)
