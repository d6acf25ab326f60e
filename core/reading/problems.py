"""What is said when input cannot be used, and the limits past which it is refused."""

import shlex
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from ..domain.counts import PROBLEM_COLUMNS, conform
from ..domain.problem import Problem
from ..domain.question import Answer, Question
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


class Choice(Ambiguity):
    """A doubt about one column, with a few mappings that would each settle it."""

    def __init__(self, text: str, problem: str, column: str, answers: Mapping[str, Mapping[str, list[str]]]):
        """`text` is the question, and `answers` has the roles that each answer gives, by its label."""
        super().__init__(problem, Unclear.MAPPING, column=column)
        self.text, self.answers = text, answers
        options = (
            shlex.join(part for role, names in roles.items() for name in names for part in ("--map", f"{role}={name}"))
            for roles in answers.values()
        )
        self.fix = f"Say which, on the Data screen or with {' or with '.join(options)}."

    def asked(self, mapping: Mapping[str, Sequence[str]]) -> Question:
        """Each answer keeps the `mapping` that the user has given so far."""
        answers = (Answer(label, {"mapping": {**mapping, **roles}}) for label, roles in self.answers.items())
        return Question(Unclear.MAPPING, self.text, str(self), tuple(answers))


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
