"""Find the tables in a grid, among titles, comments, empty rows and repeated headers."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ...wording import plural
from ..cells import Column, Grid, Table, unique_names
from ..problems import Refusal, limit
from ..roles import ColumnRole
from ..vocabulary import meaning
from .headers import NO_HEADER, column_names, find_comments, find_headers

UNIT = re.compile(
    r"[-–—:=+ ]*|[(\[].*[)\]]|[#%$€£]|n|count|number|text|string|int|integer|float|usd|eur|gbp|people|users"
    r"|s|sec|seconds|min|h|hours|days|date|units?|yyyy.*",
    re.IGNORECASE,
)
SENTENCE = r".*:(?: .*)?|\(\d+ rows?\)|[-=_*+]{3,}|[*©].*"
BLOCK = "Block title"
MOST_TABLES = 50


def tables(grid: Grid, file: str) -> Iterator[tuple[Table, list[str]]]:
    """Each table, with notes on what was passed over."""
    filled = np.zeros(len(grid.lines), np.int16)
    for column in grid.columns:
        filled += ~column.blank
    if not filled.any():
        raise Refusal("The file is empty.")
    if filled.max() < 2:
        grid = _list_of_ids(grid)
        filled = filled[len(filled) - len(grid.lines) :]

    if grid.header is not None:
        columns = dict(zip(unique_names(grid.header), grid.columns, strict=True))
        table = Table(columns, Column.repeat(file, len(filled)), grid.lines, np.zeros(len(filled), bool))
        yield table.without(filled == 0), []
        return

    comment = find_comments(grid, filled)
    headers = find_headers(grid, filled, comment)
    # Blocks under equal headers are one table.
    runs = [list(run) for _, run in groupby(headers, lambda row: [cell.lower() for cell in grid.row(row)])]
    limit(len(runs), MOST_TABLES, "different tables in one sheet")
    ends = [*(run[0] for run in runs[1:]), len(filled)]
    for run, end in zip(runs, ends, strict=True):
        yield _table(grid, file, run, end, filled, comment)


def _list_of_ids(grid: Grid) -> Grid:
    """The people who did something are the only table that has one column."""
    heading, first = (grid.header[0], 0) if grid.header else (grid.row(0)[0], 1)
    if len(grid.columns) > 1 or meaning(heading).role != ColumnRole.USER:
        raise Refusal("The file holds no table: no line has two cells.")
    return Grid([grid.columns[0][first:]], grid.lines[first:], grid.widths[first:], header=[heading])


def _table(
    grid: Grid, file: str, headers: list[int], end: int, filled: np.ndarray, comment: np.ndarray
) -> tuple[Table, list[str]]:
    header, notes = headers[0], []
    body = (filled > 0) & ~comment
    body[: header + 1] = body[end:] = False
    if header != NO_HEADER and len(again := _repeats_of(grid, header, body)):
        body[again] = False
        notes.append(f"{plural(len(again), 'repeated header')} ignored.")
        headers = [header, *again]
    if _has_units(grid, header, body):
        body[header + 1] = False
    titles = _titles(grid, headers, filled)
    body[titles] = False
    body[_remarks(grid, body, filled)] = False

    passed_over = int(np.sum((filled[:end] > 0) & ~body[:end])) - (0 if header == NO_HEADER else len(headers))
    if passed_over > 0 and end == len(filled):
        notes.append(f"{plural(passed_over, 'title or comment line')} ignored.")

    table = _cut_out(grid, file, header, body)
    if len(titles):
        block = np.searchsorted(titles, np.flatnonzero(body)) - 1
        table = table.having({BLOCK: Column.of([_title(grid, row) for row in titles])[block]})
    return table, notes


def _cut_out(grid: Grid, file: str, header: int, body: np.ndarray) -> Table:
    start, size = int(body.argmax()), int(np.count_nonzero(body))
    unbroken = body[start : start + size].all()
    rows = slice(start, start + size) if unbroken else np.flatnonzero(body)  # a slice copies nothing

    names = column_names(grid, header)
    width = len(names) if header == NO_HEADER else grid.widths[header]
    widths = grid.widths[rows]
    overflow = widths > width
    if overflow.any():  # unless every line ends in a spare separator
        overflow &= widths != np.bincount(widths).argmax()
    for column in grid.columns[width:]:
        overflow |= ~column[rows].blank

    labels = unique_names(name or f"Column {position}" for position, name in enumerate(names, 1))
    columns = {
        label: column[rows]
        for name, label, column in zip(names, labels, grid.columns, strict=True)
        if name or not column[rows].blank.all()
    }
    return Table(columns, Column.repeat(file, size), grid.lines[rows], overflow, grid.separator)


def _repeats_of(grid: Grid, header: int, body: np.ndarray) -> np.ndarray:
    same = body.copy()
    for column in sorted(grid.columns, key=lambda column: len(column[:1000].compact().values)):
        if same.any():
            same &= column.spread(column.values.str.lower() == column.at(header).lower())
    return np.flatnonzero(same)


def _has_units(grid: Grid, header: int, body: np.ndarray) -> bool:
    below = header + 1
    return below < len(body) and body[below] and all(UNIT.fullmatch(cell) for cell in grid.row(below))


def _titles(grid: Grid, headers: list[int], filled: np.ndarray) -> np.ndarray:
    """Where each of several blocks has a title of its own, the rows of those titles."""
    if len(headers) < 2:
        return np.arange(0)
    above = np.array(headers) - 1
    above -= filled[above] == 0
    titled = above[0] >= 0 and (filled[above] == 1).all()
    return above if titled and len({_title(grid, row) for row in above}) > 1 else np.arange(0)


def _title(grid: Grid, row: int) -> str:
    return next(filter(None, grid.row(row)))


def _remarks(grid: Grid, body: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """Sentences under the rows, and the sparse lines under the gap that ends a table."""
    ends_in_full_rows = len(body) >= 3 and body[-3:].all() and (filled[-3:] == filled.max()).all()
    if ends_in_full_rows:
        return np.arange(0)
    lone = np.flatnonzero(body & (filled == 1))
    sentences = lone[np.any([column[lone].compact().matches(SENTENCE) for column in grid.columns], axis=0)]
    usual = np.bincount(filled[body], minlength=1).argmax()
    full = np.flatnonzero(body & (2 * filled > usual) & (filled > 1))
    if not len(full):
        return sentences
    # A line above data may be the name of a block, whatever it looks like.
    tail = np.arange(full[-1] + 1, len(body))
    footer = tail[np.logical_or.accumulate(filled[tail] == 0)]
    return np.concatenate([sentences[sentences > full[-1]], footer])
