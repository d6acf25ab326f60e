"""Something in the input that could not be used."""

from typing import NamedTuple


class Problem(NamedTuple):
    file: str | None
    line: int | None  # from 1, as an editor counts
    column: str | None
    experiment: str | None
    problem: str
    fix: str
    left_out: bool = False  # it cost a whole experiment or file
    question: str | None = None  # the cause of the question whose answer would mend it
