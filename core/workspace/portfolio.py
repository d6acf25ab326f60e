"""Which of a board's experiments the Portfolio lists, and in what order."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd

from ..meaning.statements import fold
from ..present import tables
from ..present.labels import VERDICTS
from ..present.record import notes_of, outcome
from . import search
from .board import Board
from .visit import Visit

DECIDED = "decided"  # offered beside the verdicts: a decided experiment is listed under no other
USUAL_ORDER = next(iter(tables.ORDERS))


def tally(board: Board) -> dict[str, int]:
    """How many experiments each verdict, and DECIDED, would list."""
    found = board.undecided["verdict"].value_counts()
    counts = {str(verdict): int(found.get(verdict, 0)) for verdict in VERDICTS}
    counts[DECIDED] = len(board.experiments) - len(board.undecided)
    return counts


@dataclass(frozen=True, eq=False)
class Search:
    """A look through the record.

    Attributes:
        visit: Who looks.
        board: All the experiments that they see.
        typed: Words that must all be in what is written of an experiment. If no experiment has them all, they are
            read as a question, which may name a period.
        chosen: The code of the period in which it must have run, been decided or got a note.
    """

    visit: Visit
    board: Board
    typed: str = ""
    chosen: str = ""

    @property
    def words(self) -> str:
        return self._understood[0]

    @property
    def period(self) -> pd.Period | None:
        return self._understood[1] or search.period_of(self.chosen)

    @cached_property
    def periods(self) -> dict[str, str]:
        """The labels of those on offer, by code. There are none if nothing has a date."""
        if self._spans.empty:
            return {}
        labels = search.period_labels(date.today(), self._spans["start"].min().date())
        return labels | (
            {self.chosen: self.chosen} if search.period_of(self.chosen) and self.chosen not in labels else {}
        )

    @cached_property
    def rows(self) -> pd.DataFrame:
        rows = self.board.search(self.words)
        return rows if self.period is None else rows[rows["experiment"].isin(self._active(self._spans))]

    def archived(self) -> list[str]:
        """The archived experiments that it finds, by name, definition, decision and notes."""
        names = self.visit.ledger.archived if self.words else []
        written: dict[str, list[Any]] = {fold(name): [name] for name in names}
        for name, own in self.visit.layers.current.experiments.items() if names else ():
            written.get(fold(name), []).extend([own.hypothesis, own.owner, *(own.tags or ())])
        for rows, column in ((self.visit.decisions(), "note"), (self.visit.notes(), "text")) if names else ():
            for name, text in zip(rows["experiment"], rows[column], strict=True):
                written.get(fold(name), []).append(text)
        texts = pd.Series(["\n".join(filter(None, written[fold(name)])).lower() for name in names], names, "str")
        return texts.index[search.having(texts, self.words)].tolist()

    def record_of(self, it: Any) -> str:
        """For a row that it found: the decision, and whichever note or hypothesis holds the words."""
        notes = [line.partition(": ")[2] for line in notes_of(it)[::-1]]
        words, written = self.words.lower().split(), [*notes, *([it.hypothesis] if pd.notna(it.hypothesis) else [])]
        found = next((text for text in written if any(word in text.lower() for word in words)), "")
        decision = f"{outcome(it.shipped)}. {it.decision_note}".rstrip() if pd.notna(it.decision) else ""
        return " · ".join(filter(None, [decision, found]))

    @cached_property
    def _understood(self) -> tuple[str, pd.Period | None]:
        words, period = search.understood(self.typed, date.today())
        is_literal = not (words or period) or len(self.board.search(self.typed))
        return (self.typed, None) if is_literal else (words, period)

    @cached_property
    def _spans(self) -> pd.DataFrame:
        listing = self.visit.ledger.listing
        updated = dict(zip(listing["name"], listing["at"], strict=True))
        notes = self.visit.notes()
        return search.spans(self.board.experiments, notes[:0] if self.board.is_sample else notes, updated)

    def _active(self, spans: pd.DataFrame) -> pd.Series:
        assert self.period is not None
        return spans["experiment"][(spans["start"] <= self.period.end_time) & (spans["end"] >= self.period.start_time)]


def select(
    found: Search, *, verdict: str | None = None, owner: str | None = None, order: str = USUAL_ORDER
) -> pd.DataFrame:
    """The rows of the experiments table that pass every filter.

    Args:
        found: The search, which may be for nothing.
        verdict: A verdict's code, or DECIDED. With None, a search lists all that it finds, and otherwise those that
            await a decision are listed.
        owner: One owner, or None for any.
        order: A key of `tables.ORDERS`.
    """
    rows = found.rows
    if verdict == DECIDED:
        rows = rows[rows["decision"].notna()]
    elif verdict:
        rows = rows[rows["decision"].isna() & (rows["verdict"] == verdict)]
    elif not found.words and found.period is None:
        rows = rows[rows["decision"].isna()]
    if owner:
        rows = rows[rows["owner"] == owner]
    return tables.ORDERS[order](rows)
