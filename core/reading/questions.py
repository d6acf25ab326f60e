"""What the reader asks where a file could mean two things."""

from enum import StrEnum, auto

import pandas as pd

from ..domain.question import Answer, Question


class Unclear(StrEnum):
    """The causes. Each is named for the correction that settles it."""

    MAPPING = auto()
    ROWS = auto()
    DECIMAL = auto()
    DATES = auto()


FIXES = {
    Unclear.MAPPING: "Say what each column holds, on the Data screen or with --map ROLE=COLUMN.",
    Unclear.ROWS: "Say which, on the Data screen or with --rows daily or --rows cumulative.",
    Unclear.DECIMAL: "Choose the decimal mark on the Data screen, or save the file without thousands separators.",
    Unclear.DATES: "Choose the order on the Data screen, or write dates as 2026-03-01.",
}
ASKED: dict[Unclear, tuple[str, dict[str, str]]] = {
    Unclear.MAPPING: ("What does each column hold?", {}),
    Unclear.ROWS: (
        "Does each row hold that day's own counts, or the running total?",
        {"daily": "That day's own counts", "cumulative": "The running total so far"},
    ),
    Unclear.DECIMAL: ("How does this file write numbers?", {".": "1,234.5", ",": "1.234,5"}),
    Unclear.DATES: (
        "Does the day or the month come first?",
        {"day-first": "Day first: 3 April", "month-first": "Month first: March 4"},
    ),
}


def questions_in(problems: pd.DataFrame) -> tuple[Question, ...]:
    """One for each cause, with the first problem that it caused as its detail."""
    details = problems.dropna(subset="question").groupby("question")["problem"].first()
    return tuple(
        Question(cause, text, details[cause], tuple(Answer(label, {cause: value}) for value, label in answers.items()))
        for cause, (text, answers) in ASKED.items()
        if cause in details
    )
