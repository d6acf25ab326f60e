"""What the reader asks where a file could mean two things."""

from enum import StrEnum, auto

import pandas as pd

from ..domain.question import Answer, Question
from .corrections import BlankSegment, DateOrder, Ids, Rows


class Unclear(StrEnum):
    """The causes. Each is named for the correction that settles it."""

    MAPPING = auto()
    ROWS = auto()
    DECIMAL = auto()
    DATES = auto()
    BLANK_SEGMENT = auto()
    IDS = auto()


FIXES = {
    Unclear.MAPPING: "Say what each column holds, on the Data screen or with --map ROLE=COLUMN.",
    Unclear.ROWS: "Say which, on the Data screen or with --rows daily or --rows cumulative.",
    Unclear.DECIMAL: "Choose the decimal mark, on the Data screen or with --decimal . or --decimal , (a comma).",
    Unclear.DATES: "Say which, on the Data screen or with --dates day-first or --dates month-first.",
    Unclear.BLANK_SEGMENT: "Say which, on the Data screen or with --blank-segment total or --blank-segment unknown.",
    Unclear.IDS: "Say how to match them, on the Data screen or with --ids loose or --ids exact.",
}
ASKED: dict[Unclear, tuple[str, dict[str, str]]] = {
    Unclear.MAPPING: ("What does each column hold?", {}),
    Unclear.ROWS: (
        "Does each row hold that day's own counts, or the running total?",
        {Rows.DAILY: "That day's own counts", Rows.CUMULATIVE: "The running total so far"},
    ),
    Unclear.DECIMAL: ("How does this file write numbers?", {".": "1,234.5", ",": "1.234,5"}),
    Unclear.DATES: (
        "Does the day or the month come first?",
        {DateOrder.DAY_FIRST: "Day first: 3 April", DateOrder.MONTH_FIRST: "Month first: March 4"},
    ),
    Unclear.BLANK_SEGMENT: (
        "Who is counted in the rows with no segment?",
        {BlankSegment.TOTAL: "Everyone: it is the total", BlankSegment.UNKNOWN: "Only those whose segment is unknown"},
    ),
    Unclear.IDS: (
        "How should the ids in the two files be matched?",
        {Ids.LOOSE: "Ignore zeros and capitals: 007 is 7", Ids.EXACT: "Exactly as they are written"},
    ),
}


def questions_in(problems: pd.DataFrame) -> tuple[Question, ...]:
    """One for each cause, with the first problem that it caused as its detail."""
    details = problems.dropna(subset="question").groupby("question")["problem"].first()
    return tuple(question_about(cause, details[cause]) for cause in Unclear if cause in details)


def question_about(cause: Unclear, detail: str) -> Question:
    text, labels = ASKED[cause]
    answers = tuple(Answer(label, {cause.value: str(value)}) for value, label in labels.items())
    return Question(cause, text, detail, answers)
