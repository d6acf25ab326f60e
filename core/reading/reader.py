"""The way from sources to counts: files, grids of cells, tables, roles, rows, checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from ..domain.counts import Counts
from ..domain.question import Question
from ..wording import listed, quoted
from .applying import correct
from .cells import Roles
from .columns.guessing import hunches, lacks
from .combining import combine
from .corrections import Corrections
from .describing import describe_columns, describe_controls
from .formats.files import Source, grids
from .layouts import long, people
from .layouts.pieces import Piece, pieces, stacked, together
from .problems import Ambiguity, OverLimit, Refusal, tabulate
from .questions import Unclear, questions_in
from .validation.checks import finish
from .vocabulary import known, normal


@dataclass(frozen=True)
class Reading:
    """Counts, with what a user needs to correct them: the first table that raised a question, or else the first."""

    counts: Counts
    header: tuple[str, ...] = ()
    preview: pd.DataFrame = field(default_factory=pd.DataFrame)
    roles: Roles = field(default_factory=dict)
    one_variant: bool = False  # so it waits for files with the other variants
    one_day: bool = False  # so it may continue another file

    @property
    def questions(self) -> tuple[Question, ...]:
        """Until these are answered, something stays unread."""
        return questions_in(self.counts.problems)

    def asks(self, cause: str) -> bool:
        return any(question.cause == cause for question in self.questions)


def read(
    *sources: Source,
    mapping: Mapping[str, str | Sequence[str]] | None = None,
    control: str | None = None,
    rows: str | None = None,
    split: str | None = None,
    goal: str | Mapping[str, str] | None = None,
    ended: bool | None = None,
    decimal: str | None = None,
    dates: str | None = None,
) -> Counts:
    """Read files, folders or `(name, bytes)` pairs, later ones replacing earlier ones.

    Every option is a correction: without it, the answer is worked out from the file.

    Args:
        *sources: Paths of files or folders, or pairs of a file's name and its content.
        mapping: The column, or columns, for each role: `{"visitors": "Clicks", "ignore": ["Notes"]}`.
        control: The name of the variant that the others are compared with.
        rows: "daily" if a dated row holds that day's own counts, "cumulative" if it holds running totals.
        split: The planned shares of traffic with the control's first, such as "90/10", or "any" if there was no plan.
        goal: "higher" or "lower" for every metric but guardrails, or a mapping of metrics to those words.
        ended: Whether the experiments have ended.
        decimal: The decimal mark, "." or ",".
        dates: "day-first" or "month-first", for dates such as 03/04.

    Returns:
        The counts, with notes on how they were read. What could not be read is a row of their `problems`.

    Raises:
        ValueError: An argument is malformed. A file's content never raises.
    """
    options = {"mapping": mapping, "control": control, "rows": rows, "split": split, "goal": goal}
    corrections = Corrections.of(options | {"ended": ended, "decimal": decimal, "dates": dates})
    return examine(sources, corrections).counts


def examine(sources: Sequence[Source], corrections: Corrections) -> Reading:
    """`read`, keeping also the header, first rows and roles of a table."""
    found, refused, asides = _gather(sources, corrections)
    columns = {normal(name) for piece in found for name in piece.table.columns}
    absent = [name for names in corrections.mapping.values() for name in names if normal(name) not in columns]
    groups = [_completed(stacked(group), absent) for group in together(found)]

    # Beside real results, a sheet of notes or a second table of another kind is nothing to complain about.
    useful = {piece.file for piece in groups if not piece.doubt}
    unrelated = [piece.file in useful and piece.doubt and known(piece.table.columns) < 3 for piece in groups]
    asides += [piece.label for piece, aside in zip(groups, unrelated, strict=True) if aside]
    groups = [piece for piece, aside in zip(groups, unrelated, strict=True) if not aside]
    notes = tuple(f"A part of {quoted(label)} holds no results, and is ignored." for label in dict.fromkeys(asides))

    parts = [_counts(piece, corrections, named=len(groups) > 1) for piece in groups]
    counts = combine([*parts, Counts(problems=tabulate(refusal.of(label) for label, refusal in refused), notes=notes)])
    if not groups:
        return Reading(counts)
    counts = correct(counts, corrections, groups[0].file)
    counts = replace(counts, notes=(*counts.notes, *describe_controls(counts.table)))
    shown = next((piece for piece in groups if piece.doubt), groups[0])
    own = next(
        (piece for piece in found if piece.label == shown.label and piece.shape.items() <= shown.shape.items()), shown
    )
    preview = pd.DataFrame({name: column[:8].text.str[:200] for name, column in own.table.columns.items()})
    one_variant, one_day = all(piece.one_variant for piece in found), all(len(piece.days) == 1 for piece in found)
    roles = hunches(own.table, own.roles) if shown.doubt else own.roles
    return Reading(counts, tuple(own.table.columns), preview, roles, one_variant, one_day)


def _gather(
    sources: Sequence[Source], corrections: Corrections
) -> tuple[list[Piece], list[tuple[str, Refusal]], list[str]]:
    """Every table, every refusal, and the sheets without a table in files that have one."""
    found: list[Piece] = []
    refused: list[tuple[str, Refusal]] = []
    asides: list[str] = []
    for file, sheets in (each for source in sources for each in grids(source)):
        tables, reasons = ([], {file: sheets}) if isinstance(sheets, Refusal) else pieces(file, sheets, corrections)
        found += tables
        for label, refusal in reasons.items():
            if tables and not isinstance(refusal, OverLimit):
                asides.append(label)
            else:
                refused.append((label, refusal))
    return found, refused, asides


def _completed(piece: Piece, absent: list[str]) -> Piece:
    """With the doubts that only the whole set of files can raise."""
    if absent:
        problem = f"There is no column {listed(absent)}. The columns are {listed(piece.table.columns, 12)}."
        return replace(piece, doubt=Ambiguity(problem, Unclear.MAPPING))
    if not piece.doubt and "variant" not in piece.roles:
        return replace(piece, doubt=lacks(piece.table, ["the variant"]))
    return piece


def _counts(piece: Piece, corrections: Corrections, *, named: bool) -> Counts:
    label = piece.file if len(piece.table.file.values) > 1 else piece.label
    try:
        if piece.doubt:
            raise piece.doubt
        if "outcome" in piece.roles:
            counts = finish(people.draft(piece, corrections))
        else:
            counts = finish(long.draft(piece, corrections), corrections.rows)
    except Refusal as refusal:
        return Counts(problems=tabulate([refusal.of(label)]))
    notes = dict.fromkeys([*describe_columns(piece), *piece.notes, *counts.notes])
    table = counts.table.assign(any_split=counts.table["allocation"].isna()) if piece.layout.any_split else counts.table
    return Counts(table, counts.problems, tuple(f"{label}: {note}" if named else note for note in notes))
