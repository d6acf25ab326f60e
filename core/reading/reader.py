"""The way from sources to counts. Each stage is a folder, and imports only the stages before it.

formats     a file's bytes become grids of cells
values      cells become numbers and dates, for the later stages
tables      a grid's tables are found, and made long
columns     each column gets a role
layouts     a table with roles becomes a draft, with a row for each variant, metric, date and segment
validation  the draft is checked, and becomes counts
combining   the counts of several tables become one
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

import pandas as pd

from ..domain.counts import Counts
from ..domain.forms import Form
from ..domain.problem import Problem
from ..domain.question import Question
from ..progress import report
from ..wording import listed, quoted
from .applying import correct
from .cells import Column, Roles
from .columns.guessing import lacks, suggest_roles
from .columns.people.variants import ask_for_variant
from .columns.profiles import Profile
from .combining.losses import read_together
from .corrections import Corrections
from .describing import describe_columns, describe_controls
from .formats.files import Source, grids
from .layouts import long
from .layouts.halves import Half, half_of
from .layouts.joins import joined, may_join
from .layouts.pieces import Piece, pieces
from .layouts.scope import one_week, slice_of_all
from .layouts.stacking import retitled, stacked, together
from .problems import Ambiguity, Choice, OverLimit, Refusal, tabulate
from .questions import Unclear, questions_in
from .roles import OF_EVENTS, ColumnRole, columns_of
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
    one_week: tuple[str, str] | None = None  # the role and the unused column that would date it
    choice: Question | None = None  # the question about its columns, where a few answers would settle it
    names_experiments: bool = False  # a column does, and not only the file's name
    of_people: bool = False  # some table has a row for each person
    may_join: bool = False  # a file of the same people's assignments or events could complete it
    half: Half | None = None  # it seems to be no more than that, and waits for the other
    headings: frozenset[frozenset[str]] = frozenset()  # of each table, however they are spelt
    joins: int = 0  # the tables that were read beside another
    only_counts: bool = False  # every sheet was read as counts, so no person's row can be in the file

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """Until these are answered, something stays unread."""
        asked = questions_in(self.counts.problems)
        return tuple(self.choice if self.choice and each.cause == self.choice.cause else each for each in asked)

    def asks(self, cause: str) -> bool:
        """Whether there is a question with this cause, which is the name of the correction that answers it."""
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
    blank_segment: str | None = None,
    ids: str | None = None,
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
        blank_segment: "total" if a row with an empty segment counts everyone, "unknown" if only those with none.
        ids: "loose" if 007 among the assignments is 7 among the events, "exact" if it is not.

    Returns:
        The counts, with notes on how they were read. What could not be read is a row of their `problems`.

    Raises:
        ValueError: An argument is malformed. A file's content never raises.
    """
    options = {"mapping": mapping, "control": control, "rows": rows, "split": split, "goal": goal, "ended": ended}
    options |= {"decimal": decimal, "dates": dates, "blank_segment": blank_segment, "ids": ids}
    reading = examine(sources, corrections := Corrections.parse(options))
    if not reading.of_people:
        return reading.counts
    return replace(reading.counts, recount=lambda forms: examine(sources, corrections, forms).counts)


def examine(sources: Sequence[Source], corrections: Corrections, forms: frozenset[Form] = frozenset()) -> Reading:
    """`read`, keeping also the header, first rows and roles of a table.

    Args:
        sources: Paths of files or folders, or pairs of a file's name and its content.
        corrections: What the user has said about them.
        forms: The caps and windows to count people with, as `forms_to_count` gives them.
    """
    return examine_found(Found.together(gather(sources, corrections)), corrections, forms)


def examine_found(found: "Found", corrections: Corrections, forms: frozenset[Form]) -> Reading:
    tables = _whole_tables(found, corrections)
    parts = [_counts(piece, corrections, forms, named=len(tables) > 1) for piece in tables]
    unread = Counts(problems=tabulate(found.problems), notes=found.notes)
    counts = read_together(
        [*parts, unread], [*(piece.label for piece in tables), ""], kinds_are_sure=bool(corrections.rows)
    )
    if not tables:
        return Reading(counts)
    counts = correct(counts, corrections, tables[0].file)
    counts = replace(counts, notes=(*counts.notes, *describe_controls(counts.table)))
    return _reading(counts, tables, found, corrections)


@dataclass
class Found:
    """What the sources hold."""

    pieces: list[Piece] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # the labels of sheets with something other than results

    @classmethod
    def together(cls, parts: Iterable["Found"]) -> "Found":
        whole = cls()
        for part in parts:
            whole.pieces += part.pieces
            whole.problems += part.problems
            whole.asides += part.asides
        return whole

    @property
    def notes(self) -> tuple[str, ...]:
        labels = dict.fromkeys(self.asides)
        return tuple(f"A part of {quoted(label)} holds no results, and is ignored." for label in labels)


def gather(sources: Sequence[Source], corrections: Corrections) -> Iterator[Found]:
    """From bytes to tables with roles, a source at a time."""
    for done, source in enumerate(sources):
        name = source[0] if isinstance(source, tuple) and source else source
        report(f"Reading {quoted(PurePath(str(name)).name)}", done / len(sources))
        yield _found_in(source, corrections)


def _found_in(source: Source, corrections: Corrections) -> Found:
    found = Found()
    for file, sheets in grids(source):
        if isinstance(sheets, Refusal):
            found.problems.append(sheets.of(file))
            continue
        tables, refusals = pieces(file, sheets, corrections)
        found.pieces += tables
        for label, refusal in refusals.items():
            if tables and not isinstance(refusal, OverLimit):
                found.asides.append(label)
            else:
                found.problems.append(refusal.of(label))
    return found


def _whole_tables(found: Found, corrections: Corrections) -> list[Piece]:
    """The pieces that belong together, stacked. Those that are beside the point join the asides."""
    columns = {normal(name) for piece in found.pieces for name in piece.table.columns}
    absent = [name for names in corrections.mapping.values() for name in names if normal(name) not in columns]
    joins, others = joined(retitled(found.pieces), corrections)
    tables = [_completed(piece, absent) for piece in (*map(stacked, together(others)), *joins)]
    useful_files = {piece.file for piece in tables if not piece.doubt}

    def is_aside(piece: Piece) -> bool:
        """Beside real results, a sheet of notes or a second table of another kind is nothing to complain about."""
        return bool(piece.doubt) and piece.file in useful_files and known(piece.table.columns) < 3

    found.asides += [piece.label for piece in tables if is_aside(piece)]
    return [piece for piece in tables if not is_aside(piece)]


def _completed(piece: Piece, absent: list[str]) -> Piece:
    """With the doubts that only the whole set of files can raise."""
    if absent:
        problem = f"There is no column {listed(absent)}. The columns are {listed(piece.table.columns, 12)}."
        return replace(piece, doubt=Ambiguity(problem, Unclear.MAPPING))
    if not piece.doubt and ColumnRole.VARIANT not in piece.roles:
        choice = ask_for_variant(Profile(piece.table, piece.roles)) if ColumnRole.OUTCOME in piece.roles else None
        return replace(piece, doubt=choice or lacks(piece.table, ["the variant"]))
    return piece


def _counts(piece: Piece, corrections: Corrections, forms: frozenset[Form], *, named: bool) -> Counts:
    """From a table with roles to checked counts. Among several tables, its notes are `named` for it."""
    label = piece.file if len(piece.table.file.values) > 1 else piece.label
    try:
        if piece.doubt:
            raise piece.doubt
        if ColumnRole.OUTCOME in piece.roles:
            from .layouts.people import files  # slow to import, and not needed for counts

            counts = finish(files.draft(piece, corrections, forms))
            counts = replace(counts, table=counts.table.assign(**slice_of_all(piece.table, piece.roles)))
        else:
            counts = finish(long.draft(piece, corrections), corrections.rows)
    except Refusal as refusal:
        problem = refusal.of(label)
        if half := half_of(piece):
            problem = problem._replace(fix=f"{half.value} Is it complete as it is? {problem.fix}")
        return Counts(problems=tabulate([problem]))
    table = counts.table
    if piece.is_advertising:
        table = table.assign(any_split=table["allocation"].isna())
    notes = dict.fromkeys([*describe_columns(piece), *piece.notes, *counts.notes])
    return Counts(table, counts.problems, tuple(f"{label}: {note}" if named else note for note in notes))


def _reading(counts: Counts, tables: list[Piece], found: Found, corrections: Corrections) -> Reading:
    """A stacked table is shown by its first part, whose columns are those that the user knows."""
    parts, of_people = found.pieces, any(ColumnRole.OUTCOME in piece.roles for piece in tables)
    shown = next((piece for piece in tables if piece.doubt), tables[0])
    own = (part for part in parts if part.label == shown.label and part.shape.items() <= shown.shape.items())
    part = shown if shown.beside or shown.visitors else next(own, shown)
    columns, roles = _columns_and_roles(part)
    return Reading(
        counts,
        header=tuple(columns),
        preview=pd.DataFrame({name: pd.Series(column[:8].text.str[:200]) for name, column in columns.items()}).fillna(
            ""
        ),
        roles=suggest_roles(part.table, roles) if shown.doubt else roles,
        one_variant=all(piece.one_variant for piece in parts),
        one_day=all(len(piece.days) == 1 for piece in parts),
        one_week=one_week(part.table, part.roles),
        choice=shown.doubt.asked(corrections.mapping) if isinstance(shown.doubt, Choice) else None,
        names_experiments=any(ColumnRole.EXPERIMENT in piece.roles for piece in tables),
        of_people=of_people,
        may_join=any(map(may_join, tables)),
        half=half_of(shown),
        headings=frozenset(frozenset(map(normal, each.table.columns)) for each in parts),
        joins=sum(len(piece.beside) - piece.is_log + bool(piece.visitors) for piece in tables),
        only_counts=not (of_people or found.asides or found.problems or any(piece.doubt for piece in tables)),
    )


def _columns_and_roles(piece: Piece) -> tuple[dict[str, Column], Roles]:
    """Joined tables are corrected as one, in which a heading that they share stands for both columns."""
    columns, roles = dict(piece.table.columns), {role: list(names) for role, names in piece.roles.items() if names}
    for other in filter(None, (*piece.beside, piece.visitors)):
        taken = set(columns_of(roles, *roles))
        for role, names in other.roles.items():
            role = OF_EVENTS.get(role, role)
            if own := [name for name in names if name not in taken]:
                roles[role] = [*roles.get(role, []), *own]
        columns = columns | other.table.columns | columns
    return columns, roles
