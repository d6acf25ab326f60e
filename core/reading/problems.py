"""What is said when input cannot be used, and the limits past which it is refused."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from ..counts import PROBLEM_COLUMNS, conform

MAX_BYTES = 200 * 2**20
MAX_FILES = 1_000
MAX_COLUMNS = 1_000
MAX_ROWS = 20_000_000
MAX_CELLS = 60_000_000
MAX_SHEET_CELLS = 10_000_000
MAX_COUNTS = 2_000_000
MAX_EXPERIMENTS = 100_000
MAX_VARIANTS = 100

# The fixes that are questions, by the correction that answers each. The Data screen finds them by their text.
QUESTIONS = {
    "mapping": "Say what each column holds, on the Data screen or with --map ROLE=COLUMN.",
    "rows": "Say which, on the Data screen or with --rows daily or --rows cumulative.",
    "decimal": "Choose the decimal mark on the Data screen, or save the file without thousands separators.",
    "dates": "Choose the order on the Data screen, or write dates as 2026-03-01.",
}
EXPORT_AGAIN = "Export it again as CSV or Excel."
SPLIT_UP = "Split the file, or export only what is needed."


class Problem(NamedTuple):
    file: str | None
    line: int | None
    column: str | None
    experiment: str | None
    problem: str
    fix: str
    left_out: bool = False


class Refusal(Exception):
    """A whole file or table cannot be read."""

    def __init__(self, problem: str, fix: str = EXPORT_AGAIN, line: int | None = None, column: str | None = None):
        super().__init__(problem)
        self.fix, self.line, self.column = fix, line, column

    @property
    def over_limit(self) -> bool:
        return self.fix == SPLIT_UP

    def of(self, file: str) -> Problem:
        return Problem(file, self.line, self.column, None, str(self), self.fix, left_out=True)


def limit(amount: int, most: int, things: str) -> None:
    if amount > most:
        raise Refusal(f"There are more than {most:,} {things}, which is the limit.", SPLIT_UP)


def limit_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"The file holds more than {MAX_BYTES >> 20} MB, which is the limit.", SPLIT_UP)


def tabulate(problems: Iterable[Problem]) -> pd.DataFrame:
    rows = list(problems)
    return conform(pd.DataFrame(rows, dtype=object), PROBLEM_COLUMNS) if rows else NO_PROBLEMS.copy()


def quote(text: object) -> str:
    """A name or a cell, short enough for a sentence."""
    line = " ".join(str(text)[:200].split())
    return f"“{line if len(line) <= 60 else line[:59] + '…'}”"


def listed(names: Iterable[object], most: int = 6) -> str:
    quoted = [quote(name) for name in names]
    if len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


NO_PROBLEMS = conform(pd.DataFrame(), PROBLEM_COLUMNS)
