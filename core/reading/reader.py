"""From sources to counts: find each table, give its columns roles, then read together the tables that belong together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os.path import commonprefix

import pandas as pd

from ..counts import Counts
from . import long, people
from .applying import correct
from .cells import Column, Grid, Table, unique_names
from .checks import finish
from .combining import combine
from .corrections import OUTCOME_ROLES, Corrections
from .describing import describe_columns, describe_controls
from .files import Source, grids, stem
from .problems import QUESTIONS, Problem, Refusal, listed, quote, tabulate
from .reshaping import reshape
from .roles import Guess, lacks
from .tables import tables
from .vendors import GENERAL, Layout, Roles, mailchimp, recognise
from .words import TOTAL, known, normal


@dataclass(frozen=True)
class Reading:
    """Counts, with what a user needs to correct them: the first table that raised a question, or else the first."""

    counts: Counts
    header: tuple[str, ...] = ()
    preview: pd.DataFrame = field(default_factory=pd.DataFrame)
    roles: Roles = field(default_factory=dict)
    partial: bool = False  # it holds one variant or one day, and belongs with other files of the same header

    @property
    def questions(self) -> list[str]:
        """The corrections without which something stays unread."""
        fixes = set(self.counts.problems["fix"])
        return [name for name, fix in QUESTIONS.items() if fix in fixes]


@dataclass
class Piece:
    """One table of one file."""

    file: str
    title: str  # the experiment or variant that it stands for, if no column names one
    table: Table
    notes: list[str]
    layout: Layout = GENERAL
    roles: Roles = field(default_factory=dict)
    doubt: Refusal | None = None

    def only(self, role: str) -> str | None:
        """The one value that a role has in this table."""
        column = self.table[self.roles[role][0]]
        if self.table.sample[self.roles[role][0]].distinct > 2:
            return None
        values = set(column[~column.matches(f"|{TOTAL}")].folded.compact().values)
        return values.pop() if len(values) == 1 else None

    @property
    def one_variant(self) -> bool:
        return "variant" not in self.roles or self.only("variant") is not None

    @property
    def one_day(self) -> str | None:
        return self.only("date") if "date" in self.roles and "experiment" in self.roles else None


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

    What cannot be read becomes a row of the result's `problems`. Only a malformed argument raises, with ValueError.
    """
    return examine(sources, Corrections(mapping or {}, control, rows, split, goal, ended, decimal, dates)).counts


def examine(sources: Sequence[Source], corrections: Corrections) -> Reading:
    """`read`, keeping also the header, first rows and roles of a table."""
    pieces: list[Piece] = []
    refused: list[Problem] = []
    notes: list[str] = []
    for file, sheets in (found for source in sources for found in grids(source)):
        found = _pieces(file, sheets, corrections)
        usable = (
            any(isinstance(each, Piece) and not each.doubt and "variant" in each.roles for _, each in found)
            or sum(isinstance(each, Piece) and not each.doubt for _, each in found) > 1
        )
        for label, each in found:
            # Beside real results, a sheet of notes or a chart's data is nothing to complain about.
            if (
                usable
                and (isinstance(each, Refusal) or (each.doubt and known(each.table.columns) < 3))
                and not (isinstance(each, Refusal) and each.line)
            ):
                notes.append(
                    f"A part of {quote(label)} holds no results, and is ignored."
                    if label == file
                    else f"{quote(label)} holds no results, and is ignored."
                )
            elif isinstance(each, Refusal):
                refused.append(each.of(label))
            else:
                pieces.append(each)

    columns = {normal(name) for piece in pieces for name in piece.table.columns}
    if pieces and (
        absent := [name for names in corrections.mapping.values() for name in names if normal(name) not in columns]
    ):
        for piece in pieces:
            piece.doubt = Refusal(
                f"There is no column {listed(absent)}. The columns are {listed(piece.table.columns, 12)}.",
                QUESTIONS["mapping"],
            )
    groups = _together(pieces)
    parts = [_counts(group, corrections, named=len(groups) > 1) for group in groups]
    counts = combine([Counts(problems=tabulate(refused), notes=tuple(dict.fromkeys(notes))), *parts])
    counts = correct(counts, corrections, pieces[0].file if pieces else "")
    counts = replace(counts, notes=(*counts.notes, *describe_controls(counts.table)))
    if not pieces:
        return Reading(counts)
    shown = next((piece for piece in pieces if piece.doubt), pieces[0])
    preview = pd.DataFrame({name: column[:8].text.str[:200] for name, column in shown.table.columns.items()})
    partial = all(piece.one_variant or piece.one_day for piece in pieces)
    return Reading(counts, tuple(shown.table.columns), preview, shown.roles, partial)


def _pieces(file: str, sheets: list[Grid] | Refusal, corrections: Corrections) -> list[tuple[str, Piece | Refusal]]:
    if isinstance(sheets, Refusal):
        return [(file, sheets)]
    found: list[tuple[str, Piece | Refusal]] = []
    for grid in sheets:
        label = f"{file}, sheet {grid.sheet}" if len(sheets) > 1 else file
        try:
            for table, notes in _tables(grid, label):
                found.append(
                    (
                        label,
                        _identified(Piece(file, grid.sheet or stem(file), table, notes), corrections)
                        if len(table)
                        else Refusal("The table has a header but no rows."),
                    )
                )
        except Refusal as refusal:
            found.append((label, refusal))
    readable = [each for _, each in found if isinstance(each, Piece) and not each.doubt]
    if len({each.title for each in readable}) == 1:
        for each in readable:
            each.title = stem(file)
    return found


def _tables(grid: Grid, label: str) -> Iterator[tuple[Table, list[str]]]:
    if (report := mailchimp(grid, label)) is None:
        yield from tables(grid, label)
    else:
        yield report, []


def _mapped(table: Table, corrections: Corrections) -> Roles:
    columns = {normal(name): name for name in reversed(table.columns)}
    roles = {
        role: [name if name in table.columns else columns[normal(name)] for name in names if normal(name) in columns]
        for role, names in corrections.mapping.items()
    }
    return {role: names for role, names in roles.items() if names}


def _identified(piece: Piece, corrections: Corrections) -> Piece:
    """The user's word comes first, then the layout's, then a guess."""
    table, notes = reshape(piece.table) if recognise(piece.table) is GENERAL else (piece.table, [])
    layout = recognise(table)
    table = layout.adjust(table) if layout.adjust else table
    mapped = _mapped(piece.table, corrections)
    if any(name not in table.columns for names in mapped.values() for name in names):
        table, notes, layout = piece.table, [], GENERAL
    mapped = _mapped(table, corrections)
    taken = {name for names in mapped.values() for name in names}
    overruled = (*OUTCOME_ROLES, "sd", "stderr") if mapped.keys() & set(OUTCOME_ROLES) else ()
    given = {
        role: kept
        for role, names in layout.assign(table).items()
        if role not in overruled and (kept := [name for name in names if name not in taken])
    }
    guess = Guess(table, given | mapped)
    return replace(
        piece, table=table, notes=[*notes, *piece.notes], layout=layout, roles=guess.roles, doubt=guess.doubt
    )


def _together(pieces: list[Piece]) -> list[list[Piece]]:
    """Tables with the same columns are one where each holds a single variant or day, or they share a workbook."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        peers = next((group for group in reversed(groups) if _joins(piece, group)), None)
        if peers is None:
            groups.append([piece])
        else:
            peers.append(piece)
    return groups


def _joins(piece: Piece, group: list[Piece]) -> bool:
    first = group[0]
    if piece.doubt or first.doubt or _shape(piece) != _shape(first):
        return False
    if piece.one_variant and first.one_variant:
        return True
    if (
        "variant" in piece.roles
        and piece.file == first.file
        and ("experiment" in piece.roles or piece.title == first.title)
    ):
        return True
    day = piece.one_day
    return bool(day) and not any((each.table[each.roles["date"][0]].folded.text == day).any() for each in group)


def _shape(piece: Piece) -> dict[str, list[str]]:
    return {role: [normal(name) for name in names] for role, names in piece.roles.items() if role != "ignore"}


def _counts(group: list[Piece], corrections: Corrections, *, named: bool) -> Counts:
    first = group[0]
    label = first.table.file.at(0) if len(group) == 1 else " + ".join(dict.fromkeys(piece.file for piece in group))
    try:
        if first.doubt:
            raise first.doubt
        table, roles, name, notes = _stacked(group)
        audit = (people if "outcome" in roles else long).draft(table, roles, name, corrections)
        counts = finish(audit, None if "outcome" in roles else corrections.rows)
    except Refusal as refusal:
        return Counts(problems=tabulate([refusal.of(label)]))
    notes = [*describe_columns(first.table, first.roles, first.layout), *notes, *counts.notes]
    table = counts.table.assign(any_split=counts.table["allocation"].isna()) if first.layout.any_split else counts.table
    return Counts(table, counts.problems, tuple(f"{label}: {note}" if named else note for note in dict.fromkeys(notes)))


def _stacked(group: list[Piece]) -> tuple[Table, Roles, str, list[str]]:
    """One table, its roles, the name of its experiment if no column has one, and notes."""
    first = group[0]
    notes = [note for piece in group for note in piece.notes]
    roles = {role: names for role, names in first.roles.items() if role != "ignore"}
    if len(group) == 1:
        if "variant" not in roles:
            first.doubt = lacks(first.table, ["the variant"])
            raise first.doubt
        return first.table, roles, first.title, notes

    column = unique_names([*first.table.columns, "File or sheet"])[-1]
    parts = []
    for piece in group:
        names = {
            ours: piece.table[theirs]
            for role in roles
            for ours, theirs in zip(roles[role], piece.roles[role], strict=True)
        }
        parts.append(piece.table.having(names | {column: Column.repeat(piece.title, len(piece.table))}))
    name = first.title
    if first.one_variant:
        files = list(dict.fromkeys(stem(piece.file) for piece in group))
        name = files[0] if len(files) == 1 else commonprefix(files).rpartition("_")[0] or " vs ".join(files[:4])
        notes.append("Each file or sheet holds one variant.")
    return Table.concat(parts), {"variant": [column]} | roles, name, notes
