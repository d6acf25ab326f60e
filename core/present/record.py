"""What the team did about an experiment and what it noted, as every report says it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import pandas as pd

from ..wording import day, quoted

# The experiments table's columns that the workspace fills in.
DECISION = ["decision", "shipped", "decision_note", "decided_by", "decided_at"]
RECORD = [*DECISION, "notes"]


def outcome(shipped: Any) -> str:
    """`shipped` is a variant, or is missing."""
    return f"Shipped {quoted(shipped)}" if pd.notna(shipped) else "Stopped"


def decided(shipped: Any, at: datetime, by: Any, why: str, as_day: Callable[[datetime], str] = day) -> str:
    """Such as: Shipped “B” on 4 Jan 2027 by lead@example.com. It paid back in a week."""
    author = f" by {by}" if pd.notna(by) and by else ""
    return f"{outcome(shipped)} on {as_day(at)}{author}. {why}".rstrip()


def decision_of(it: Any) -> str:
    """For a row of the experiments table. Empty if it is undecided."""
    return decided(it.shipped, it.decided_at, it.decided_by, it.decision_note) if pd.notna(it.decision) else ""


def note_line(note: Any) -> str:
    """On one line, with its day and its author."""
    return f"{', '.join(filter(None, [day(note.at), note.by]))}: {' '.join(note.text.split())}"


def notes_of(it: Any) -> list[str]:
    return it.notes.split("\n") if pd.notna(it.notes) else []


def decisions(experiments: pd.DataFrame) -> pd.DataFrame:
    """Each decided `Experiment` with its `Decision`, the latest first."""
    rows = experiments[experiments["decision"].notna()].sort_values("decided_at", ascending=False)
    return pd.DataFrame({"Experiment": rows["experiment"], "Decision": list(map(decision_of, rows.itertuples()))})
