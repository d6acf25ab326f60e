"""What is kept of an experiment and of an import, apart from the counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class SavedExperiment:
    id: int
    name: str
    aliases: frozenset[str] = frozenset()  # what files have called it, folded
    archived: bool = False
    merged_into: int | None = None

    def as_row(self) -> dict[str, Any]:
        return vars(self) | {"aliases": sorted(self.aliases)}


@dataclass(frozen=True)
class Report:
    """What an import did. Experiments are listed by the names that they had then."""

    updated: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)  # the new ones that were kept apart from a test of their name
    cautions: list[str] = field(default_factory=list)  # sentences on saved figures that went down, or have gaps
    presumed: list[str] = field(default_factory=list)  # the updated ones that only a file's name says are the same
    confirmed: bool = False  # the user said that it updates what was saved

    def __str__(self) -> str:
        """Such as "52 updated, 3 new, 1 left out"."""
        parts = {"updated": self.updated, "new": self.new, "left out": self.left_out}
        return ", ".join(f"{len(names):,} {what}" for what, names in parts.items() if names)


@dataclass(frozen=True)
class Import:
    """One file, or a few that are read as one. Those that came together were saved `at` the same moment."""

    id: int
    revision: int  # rises when it is corrected, undone or restored
    name: str
    by: str
    at: datetime
    undone: bool
    header: str  # a fingerprint of the file's columns
    corrections: str  # JSON
    has_files: bool  # they were kept, so it can be read again
    rows: int
    report: Report
    targets: Mapping[str, int]  # for each name in the file, the experiment that it is
