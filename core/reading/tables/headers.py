"""Which rows of a grid are headers, and what they call the columns."""

import re
from typing import NamedTuple

import numpy as np

from ..cells import Grid
from ..roles import AMOUNTS, ColumnRole
from ..values.numbers import numeric
from ..vocabulary import Hint, known, meaning, suggesting

NO_HEADER = -1  # as a row's number, the one above the first
NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,/:'\s-]*(?:[eE][-+]?\d+)?[^\w\s]?")
MOST_DETAILS = 8  # rows such as "Exported, 2026-03-01" that may stand above a header


class Candidate(NamedTuple):
    row: int
    roles: int
    width: int

    def beats(self, other: "Candidate | None") -> bool:
        return other is None or (self.roles, self.width) > (other.roles, other.width)


def find_headers(grid: Grid, filled: np.ndarray, comment: np.ndarray) -> list[int]:
    """The header of each table, given each row's number of filled cells and whether it is a comment."""
    wide = (filled > 1) & ~comment
    later = _later_headers(grid, wide)
    opening = np.flatnonzero(wide[: min(later, default=None)][:5_000])[:200]
    if not later:
        return [_only_header(grid, opening, filled)]
    first = _likeliest(grid, opening, filled)
    heads_a_table = first and first.roles > 1 and opening[-1] > first.row
    return [first.row, *later] if first and heads_a_table else later


def find_comments(grid: Grid, filled: np.ndarray) -> np.ndarray:
    """Lines that start with # or ``` and are neither a header such as "# of users" nor the counts of variant "#2"."""
    comment = grid.columns[0].words_that(lambda words: words.str.startswith(("#", "```")))
    if not comment.any():
        return comment
    rows = np.flatnonzero(comment)
    comment[rows] = ~_has_number(grid, rows) | (filled[rows] < min(3, filled.max()))
    for row in rows[comment[rows]][:100]:
        data_below = row + 1 < len(comment) and not comment[row + 1] and not _is_text(grid.row(row + 1))
        comment[row] = not (data_below and known(grid.row(row)) > 1)
    return comment


def column_names(grid: Grid, header: int) -> list[str]:
    """A row of group names above the header is part of it where the names alone repeat."""
    if header == NO_HEADER:
        return [""] * len(grid.columns)
    names = [" ".join(cell.split()) for cell in grid.row(header)]
    above = grid.row(header - 1) if header else []
    if sum(map(bool, above)) < 2:
        return names
    written = [name.lower() for name in names]
    label = ""
    for position, name in enumerate(names):
        label = above[position] or label
        if name and written.count(name.lower()) > 1:
            names[position] = f"{label} {name}".strip()
        elif not name and _is_text(above):
            names[position] = above[position]
    return names


def _later_headers(grid: Grid, wide: np.ndarray) -> list[int]:
    """Rows of column names that follow a gap or a title and have numbers under them."""
    rows = np.flatnonzero(wide[1:-1] & ~wide[:-2] & wide[2:]) + 1
    rows = rows[~_has_number(grid, rows) & _has_number(grid, rows + 1)]

    def names_columns(row: int) -> bool:
        cells = grid.row(row)
        follows_comment = grid.columns[0].at(row - 1).startswith("#")
        return follows_comment or (known(cells) > 1 and bool(suggesting(cells, *AMOUNTS)))

    return [int(row) for row in rows[:20_000] if names_columns(row)]


def _only_header(grid: Grid, rows: np.ndarray, filled: np.ndarray) -> int:
    best = _likeliest(grid, rows, filled)
    if best is None:
        return NO_HEADER
    opens_with_data = not _is_text(grid.row(rows[0])) and filled[rows[0]] >= _usual_width(rows, filled)
    return NO_HEADER if opens_with_data and best.roles < 2 else best.row


def _likeliest(grid: Grid, rows: np.ndarray, filled: np.ndarray) -> Candidate | None:
    """The row above the data that names the most roles."""
    if not len(rows):
        return None
    usual = _usual_width(rows, filled)
    best, rows_of_data = None, 0
    for row in rows[2 * filled[rows] > usual]:
        cells = grid.row(row)
        is_text, empty_corner = _is_text(cells), not cells[0]
        candidate = Candidate(int(row), known(cells), int(filled[row]) + empty_corner)
        # Variants in columns may be named by numbers.
        names_rows = row == rows[0] and meaning(cells[0]).role in (ColumnRole.METRIC, ColumnRole.VARIANT, Hint.UNKNOWN)
        if (is_text or names_rows) and candidate.beats(best):
            if is_text or empty_corner or candidate.roles > 2:
                best = candidate
            continue
        if not is_text and filled[row] >= usual:
            rows_of_data += 1
        if rows_of_data > (0 if best and best.roles > 1 else MOST_DETAILS):
            break
    return best


def _usual_width(rows: np.ndarray, filled: np.ndarray) -> float:
    return float(np.median(filled[rows[len(rows) // 2 :]]))


def _is_text(cells: list[str]) -> bool:
    """A crosstab's header, "variant, 0, 1", counts as text."""
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell[:40])]
    return not numbers or (numbers == ["0", "1"] and meaning(cells[0]).role in (ColumnRole.VARIANT, Hint.LABEL))


def _has_number(grid: Grid, rows: np.ndarray) -> np.ndarray:
    found = np.zeros(len(rows), bool)
    for column in grid.columns:
        if len(left := np.flatnonzero(~found)):
            found[left] = numeric(column[rows[left]].compact())
    return found
