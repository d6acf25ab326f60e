"""From what the user named or uploaded to the grids of cells inside it."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..cells import Grid
from ..problems import MAX_BYTES, MAX_FILES, Refusal, limit, limit_size
from .clutter import is_clutter
from .delimited import read_delimited
from .workbooks import read_parquet, read_workbook

Source = str | os.PathLike[str] | tuple[str, bytes]
SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "zip", "gz")
# What the standard library raises on an archive that is cut short, locked or of a rare kind.
DAMAGED = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError, OverflowError)


def grids(source: Source) -> Iterator[tuple[str, list[Grid] | Refusal]]:
    """Each file in a source by name, with its sheets or the reason why it has none."""
    if isinstance(source, tuple):
        if len(source) != 2 or not isinstance(source[0], str) or not isinstance(source[1], bytes | bytearray):
            raise ValueError("A source in memory must be a pair of a name and bytes.")
        yield from _opened(source[0], bytes(source[1]))
        return
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"A source must be a path, a folder or (name, bytes), not {type(source).__name__}.")
    root = Path(source)
    name = root.name or str(root)
    try:
        if not root.is_dir():
            with root.open("rb") as file:
                limit_size(size := os.fstat(file.fileno()).st_size)
                data = file.read() if size else file.read(MAX_BYTES + 1)
            yield from _opened(name, data)
        elif paths := sorted(path for path in root.iterdir() if path.is_file() and _wanted(path.name)):
            for path in paths:
                yield from grids(path)
        else:
            raise Refusal("The folder holds no CSV, Excel or Parquet file.", "Check the path.")
    except Refusal as refusal:
        yield name, refusal
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        yield name, Refusal(f"The file cannot be opened: {str(reason).lower()}.", "Check the path.")


def stem(name: str) -> str:
    path = PurePosixPath(name)
    while path.suffix.lower()[1:] in SUFFIXES:
        path = PurePosixPath(path.stem)
    return path.name


def _wanted(name: str) -> bool:
    return PurePosixPath(name).suffix.lower()[1:] in SUFFIXES and not is_clutter(name)


def _opened(name: str, data: bytes) -> Iterator[tuple[str, list[Grid] | Refusal]]:
    name = name.encode(errors="replace").decode()
    try:
        files = _unpacked(name, data, MAX_BYTES)
    except Refusal as refusal:
        yield name, refusal
        return
    for inner, content in files:
        try:
            yield inner, _cells(content)
        except Refusal as refusal:
            yield inner, refusal


def _unpacked(name: str, data: bytes, room: int, depth: int = 0) -> list[tuple[str, bytes]]:
    """`room` is what is left of the size limit, which holds for all of an archive's files together."""
    limit_size(MAX_BYTES - room + len(data))
    limit(depth, 2, "archives inside one another")
    try:
        if data.startswith(b"\x1f\x8b"):
            return _unpacked(name, gzip.GzipFile(fileobj=io.BytesIO(data)).read(room + 1), room, depth + 1)
        if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return [(name, data)]
        archive = zipfile.ZipFile(io.BytesIO(data))
        limit_size(MAX_BYTES - room + sum(member.file_size for member in archive.infolist()))
        if {"content.xml", "xl/workbook.bin"} & set(archive.namelist()):  # their extent cannot be checked beforehand
            raise Refusal("OpenDocument and binary (.xlsb) workbooks are not read.", "Save it as .xlsx or CSV.")
        if "[Content_Types].xml" in archive.namelist():
            return [(name, data)]
        files: list[tuple[str, bytes]] = []
        for member in sorted(filter(_wanted, archive.namelist())):
            with archive.open(member) as file:
                content = file.read(archive.getinfo(member).file_size)
            inner = _unpacked(f"{name}/{member}", content, room, depth + 1)
            room -= sum(len(content) for _, content in inner)
            files += inner
            limit(len(files), MAX_FILES, "files in the archive")
    except DAMAGED:
        raise Refusal("The file is cut short, damaged or locked with a password.") from None
    if not files:
        raise Refusal("The archive holds no CSV, Excel or Parquet file.")
    return files


def _cells(data: bytes) -> list[Grid]:
    if data.startswith(b"PAR1"):
        return [read_parquet(data)]
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return [_split_again(sheet, spaces=False) for sheet in read_workbook(data)]
    return [_split_again(read_delimited(data), spaces=True)]


def _split_again(grid: Grid, *, spaces: bool) -> Grid:
    """A CSV opened with the wrong separator lands in one column, and is then saved that way."""
    if len(grid.columns) != 1 or len(grid.lines) > 2**20:  # no spreadsheet holds more rows
        return grid
    text = "\n" * (int(grid.lines[0]) - 1) + "\n".join(grid.columns[0].text.tolist())
    try:
        return replace(read_delimited(text.encode("utf-8-sig"), spaces=spaces), sheet=grid.sheet)
    except Refusal:
        return grid
