"""What is said when input cannot be used, and the limits past which it is refused."""

from collections.abc import Iterable

import pandas as pd

from ..domain.counts import PROBLEM_COLUMNS, conform
from ..domain.problem import Problem
from .questions import FIXES, Unclear

MAX_BYTES = 200 * 2**20
MAX_FILES = 1_000
MAX_COLUMNS = 1_000
MAX_ROWS = 20_000_000
MAX_CELLS = 60_000_000
MAX_SHEET_CELLS = 10_000_000
MAX_COUNTS = 2_000_000
MAX_EXPERIMENTS = 100_000
MAX_VARIANTS = 100

EXPORT_AGAIN = "Export it again as CSV or Excel."
SPLIT_UP = "Split the file, or export only what is needed."


class Refusal(Exception):
    """A whole file or table cannot be read."""

    question: Unclear | None = None

    def __init__(self, problem: str, fix: str = EXPORT_AGAIN, line: int | None = None, column: str | None = None):
        super().__init__(problem)
        self.fix, self.line, self.column = fix, line, column

    def of(self, file: str) -> Problem:
        return Problem(file, self.line, self.column, None, str(self), self.fix, left_out=True, question=self.question)


class OverLimit(Refusal):
    """The input is past a stated limit."""


class Ambiguity(Refusal):
    """The input could mean two things, and a correction would say which."""

    def __init__(self, problem: str, question: Unclear, line: int | None = None, column: str | None = None):
        super().__init__(problem, FIXES[question], line, column)
        self.question = question


def limit(amount: int, most: int, things: str) -> None:
    if amount > most:
        raise OverLimit(f"There are more than {most:,} {things}, which is the limit.", SPLIT_UP)


def limit_size(size: int) -> None:
    if size > MAX_BYTES:
        raise OverLimit(f"The file holds more than {MAX_BYTES >> 20} MB, which is the limit.", SPLIT_UP)


def tabulate(problems: Iterable[Problem]) -> pd.DataFrame:
    rows = list(problems)
    return conform(pd.DataFrame(rows, dtype=object), PROBLEM_COLUMNS) if rows else NO_PROBLEMS.copy()


NO_PROBLEMS = conform(pd.DataFrame(), PROBLEM_COLUMNS)
