"""Find the tables in a grid, among titles, comments, empty rows and repeated headers."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ...wording import plural
from ..cells import Column, Grid, Table, unique_names
from ..problems import Refusal, limit
from ..roles import AMOUNTS
from ..values.numbers import numeric
from ..vocabulary import known, meaning

NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,/:'\s-]*(?:[eE][-+]?\d+)?[^\w\s]?")
UNIT = re.compile(
    r"[-–—:=+ ]*|[(\[].*[)\]]|[#%$€£]|n|count|number|text|string|int|integer|float|usd|eur|gbp|people|users"
    r"|s|sec|seconds|min|h|hours|days|date|units?|yyyy.*",
    re.IGNORECASE,
)
BLOCK = "Block title"
MOST_TABLES = 50


def tables(grid: Grid, file: str) -> Iterator[tuple[Table, list[str]]]:
    """Each table, with notes on what was passed over."""
    filled = np.zeros(len(grid.lines), np.int16)
    for column in grid.columns:
        filled += ~column.blank
    if not (filled > 1).any():
        raise Refusal("The file holds no table: no line has two cells." if filled.any() else "The file is empty.")
    comment = _comments(grid, filled)
    wide = (filled > 1) & ~comment
    heads = _later_headers(grid, wide)
    first = _first_header(
        grid, np.flatnonzero(wide[: heads[0] if heads else None][:5_000])[:200], filled, alone=not heads
    )
    heads = heads if first is None else [first, *heads]
    runs = [list(run) for _, run in groupby(heads, lambda row: [cell.lower() for cell in grid.row(row)])]
    limit(len(runs), MOST_TABLES, "different tables in one sheet")
    for run, end in zip(runs, [*(run[0] for run in runs[1:]), len(filled)], strict=True):
        yield _table(grid, file, run, end, filled, comment)


def _is_text(cells: list[str]) -> bool:
    return not any(NUMBER.fullmatch(cell[:40]) for cell in cells)


def _has_number(grid: Grid, rows: np.ndarray) -> np.ndarray:
    found = np.zeros(len(rows), bool)
    for column in grid.columns:
        if len(left := np.flatnonzero(~found)):
            found[left] = numeric(column[rows[left]].compact())
    return found


def _comments(grid: Grid, filled: np.ndarray) -> np.ndarray:
    """Lines that start with # or ``` and are neither a header such as "# of users" nor the counts of variant "#2"."""
    first = grid.columns[0]
    comment = first.spread(first.values.str.startswith(("#", "```")))
    if not comment.any():
        return comment
    rows = np.flatnonzero(comment)
    comment[rows] = ~_has_number(grid, rows) | (filled[rows] < min(3, filled.max()))
    for row in rows[comment[rows]][:100]:
        cells = grid.row(row)
        below = row + 1 < len(comment) and not comment[row + 1] and not _is_text(grid.row(row + 1))
        comment[row] = not (below and known(cells) > 1)
    return comment


def _later_headers(grid: Grid, wide: np.ndarray) -> list[int]:
    """Rows of column names that follow a gap or a title and have numbers under them."""
    rows = np.flatnonzero(wide[1:-1] & ~wide[:-2] & wide[2:]) + 1
    rows = rows[~_has_number(grid, rows) & _has_number(grid, rows + 1)]

    def names_columns(row: int) -> bool:
        cells = grid.row(row)
        return (known(cells) > 1 and any(meaning(cell).role in AMOUNTS for cell in cells)) or grid.columns[0].at(
            row - 1
        ).startswith("#")

    return [int(row) for row in rows[:20_000] if names_columns(row)]


def _first_header(grid: Grid, rows: np.ndarray, filled: np.ndarray, *, alone: bool) -> int | None:
    """The row above the data that names the most roles. -1 where the data has no header."""
    if not len(rows):
        return None if not alone else -1
    usual = np.median(filled[rows[len(rows) // 2 :]])
    best, scores, data = None, (-1, 0), 0
    for row in rows[2 * filled[rows] > usual]:
        cells = grid.row(row)
        text = _is_text(cells)
        score = (known(cells), int(filled[row]) + (not cells[0]))
        if (text or (row == rows[0] and meaning(cells[0]).role in ("metric", "variant", ""))) and score > scores:
            if text or not cells[0] or known(cells) > 2:
                best, scores = int(row), score
        elif (data := data + (not text and filled[row] >= usual)) > (0 if scores[0] > 1 else 8):
            break
    if alone:
        return (
            -1
            if best is None or (scores[0] < 2 and not _is_text(grid.row(rows[0])) and filled[rows[0]] >= usual)
            else best
        )
    return best if best is not None and scores[0] > 1 and rows[-1] > best else None


def _names(grid: Grid, head: int) -> list[str]:
    """A row of group names above the header is part of it where the names alone repeat."""
    names = [" ".join(cell.split()) for cell in grid.row(head)] if head >= 0 else [""] * len(grid.columns)
    given = [name.lower() for name in names]
    if head > 0 and sum(map(bool, above := grid.row(head - 1))) > 1:
        label = ""
        for position, name in enumerate(names):
            label = above[position] or label
            if name and given.count(name.lower()) > 1:
                names[position] = f"{label} {name}".strip()
            elif not name and _is_text(above):
                names[position] = above[position]
    return names


def _table(
    grid: Grid, file: str, heads: list[int], end: int, filled: np.ndarray, comment: np.ndarray
) -> tuple[Table, list[str]]:
    head = heads[0]
    names = _names(grid, head)
    body = (filled > 0) & ~comment
    body[: head + 1] = body[end:] = False
    notes = []
    if head >= 0 and (again := _repeats_of(grid, head, body)).size:
        body[again] = False
        notes.append(f"{plural(len(again), 'repeated header')} ignored.")
        heads = [head, *again]
    if body[head + 1 : head + 2].any() and all(UNIT.fullmatch(cell) for cell in grid.row(head + 1)):
        body[head + 1] = False
    titles = _titles(grid, heads, filled)
    body[titles] = False
    body[_remarks(grid, body, filled)] = False
    passed = int(((filled[:end] > 0) & ~body[:end]).sum()) - len(heads) * (head >= 0)
    if passed > 0 and end == len(filled):
        notes.append(f"{plural(passed, 'title or comment line')} ignored.")

    start, size = int(body.argmax()), int(np.count_nonzero(body))
    rows = (
        slice(start, start + size) if body[start : start + size].all() else np.flatnonzero(body)
    )  # a slice copies nothing
    widths, width = grid.widths[rows], grid.widths[head] if head >= 0 else len(names)
    if (overflow := widths > width).any():  # unless every line ends in a spare separator
        overflow &= widths != np.bincount(widths).argmax()
    columns = {}
    labels = unique_names(name or f"Column {position}" for position, name in enumerate(names, 1))
    for position, (name, label, whole) in enumerate(zip(names, labels, grid.columns, strict=True)):
        column = whole[rows]
        if name or not column.blank.all():
            columns[label] = column
        if position >= width:
            overflow |= ~column.blank
    if len(titles):
        columns[BLOCK] = Column.of([max(grid.row(row)) for row in titles])[
            np.searchsorted(titles, np.flatnonzero(body)) - 1
        ]
    return Table(columns, Column.repeat(file, size), grid.lines[rows], overflow, grid.separator), notes


def _repeats_of(grid: Grid, head: int, body: np.ndarray) -> np.ndarray:
    same = body.copy()
    for column in sorted(grid.columns, key=lambda column: len(column.values)):
        if same.any():
            same &= column.spread(column.values.str.lower() == column.at(head).lower())
    return np.flatnonzero(same)


def _titles(grid: Grid, heads: list[int], filled: np.ndarray) -> np.ndarray:
    """Where each of several blocks has a title of its own, the rows of those titles."""
    above = np.array(heads) - 1
    if len(heads) < 2:
        return above[:0]
    above -= filled[above] == 0
    titled = above[0] >= 0 and (filled[above] == 1).all()
    return above if titled and len({max(grid.row(row)) for row in above}) > 1 else above[:0]


def _remarks(grid: Grid, body: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """Sentences among the rows, and the sparse lines under the gap that ends a table."""
    if np.array_equal(body[-3:], [True] * 3) and (filled[-3:] == filled.max()).all():
        return np.arange(0)
    lone = np.flatnonzero(body & (filled == 1))
    sentence = np.zeros(len(lone), bool)
    for column in grid.columns if len(lone) else ():
        sentence |= column[lone].compact().matches(r".*:(?: .*)?|\(\d+ rows?\)|[-=_*+]{3,}|[*©].*")
    # A line above data may be the name of a block, whatever it looks like.
    full = np.flatnonzero(body & (2 * filled > np.bincount(filled[body], minlength=1).argmax()) & (filled > 1))
    if not len(full):
        return lone[sentence]
    tail = np.arange(full[-1] + 1, len(body))
    footer = tail[np.logical_or.accumulate(filled[tail] == 0)]
    return np.r_[lone[sentence & (lone > full[-1])], footer]
