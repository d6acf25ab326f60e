"""The tables in a file with their columns' roles, and which tables of several files are read as one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..cells import Column, Grid, Roles, Table, fold
from ..columns.guessing import guess
from ..corrections import Corrections
from ..formats.files import stem
from ..problems import Refusal
from ..roles import OUTCOME_ROLES
from ..tables.finding import tables
from ..tables.reshaping import reshape
from ..vocabulary import TOTAL, normal
from .vendors import GENERAL, Layout, mailchimp, recognise

SOURCE = "File or sheet name"


@dataclass(frozen=True)
class Piece:
    """One table of one file."""

    file: str
    title: str  # the experiment or variant that it stands for, if no column names one
    table: Table
    layout: Layout
    roles: Roles
    notes: list[str]
    doubt: Refusal | None  # why its roles are not enough

    @property
    def label(self) -> str:
        return self.table.file.at(0)

    @cached_property
    def shape(self) -> Roles:
        return {role: [normal(name) for name in names] for role, names in self.roles.items() if role != "ignore"}

    @cached_property
    def one_variant(self) -> bool:
        if "variant" not in self.roles:
            return True
        return all(len(self._values("variant", table)) == 1 for table in (self.table.sample, self.table))

    @cached_property
    def days(self) -> set[str]:
        """The dates as written, in a table of counts that could continue another file's."""
        continues = "date" in self.roles and "experiment" in self.roles and "outcome" not in self.roles
        return self._values("date", self.table) if continues else set()

    def _values(self, role: str, table: Table) -> set[str]:
        column = table[self.roles[role][0]].compact()
        return set(fold(column.values[~column.values.str.fullmatch(f"(?i:|{TOTAL})")]))


def pieces(file: str, sheets: list[Grid], corrections: Corrections) -> tuple[list[Piece], dict[str, Refusal]]:
    """A file's tables, and why any sheet has none."""
    found, refused = [], {}
    for grid in sheets:
        label = f"{file}, sheet {grid.sheet}" if len(sheets) > 1 else file
        try:
            filled = [(table, notes) for table, notes in _tables(grid, label) if len(table)]
            if not filled:
                raise Refusal("The table has a header but no rows.")
            found += [_identified(file, grid.sheet, table, notes, corrections) for table, notes in filled]
        except Refusal as refusal:
            refused[label] = refusal
    # A sheet's name matters only beside another sheet of results.
    if len({piece.title for piece in found if not piece.doubt}) < 2:
        found = [replace(piece, title=stem(file)) for piece in found]
    return found, refused


def _tables(grid: Grid, label: str) -> Iterator[tuple[Table, list[str]]]:
    if (report := mailchimp(grid, label)) is None:
        yield from tables(grid, label)
    else:
        yield report, []


def _identified(file: str, title: str, original: Table, notes: list[str], corrections: Corrections) -> Piece:
    """The user's word comes first, then the layout's, then a guess."""
    table, shape = reshape(original) if recognise(original) is GENERAL else (original, [])
    layout = recognise(table)
    table = layout.adjust(table) if layout.adjust else table
    if _found(original, corrections) > _found(table, corrections):
        table, shape, layout = original, [], GENERAL

    mapped = _mapped(table, corrections)
    taken = {name for names in mapped.values() for name in names}
    overruled = (*OUTCOME_ROLES, "sd", "stderr") if mapped.keys() & set(OUTCOME_ROLES) else ()
    given = {role: [name for name in names if name not in taken] for role, names in layout.assign(table).items()}
    given = {role: names for role, names in given.items() if names and role not in overruled}
    roles, doubt = guess(table, given | mapped, vendor=layout is not GENERAL)
    return Piece(file, title, table, layout, roles, [*shape, *notes], doubt)


def _mapped(table: Table, corrections: Corrections) -> Roles:
    """The user's roles, for the columns that this table has."""
    columns = {normal(name): name for name in reversed(table.columns)} | {name: name for name in table.columns}
    roles = {
        role: [column for name in names if (column := columns.get(name) or columns.get(normal(name)))]
        for role, names in corrections.mapping.items()
    }
    return {role: names for role, names in roles.items() if names}


def _found(table: Table, corrections: Corrections) -> int:
    return sum(map(len, _mapped(table, corrections).values()))


def together(found: list[Piece]) -> list[list[Piece]]:
    """Tables with the same columns are one where each holds a single variant or day, or they share a workbook."""
    groups: list[list[Piece]] = []
    for piece in found:
        if peers := next((group for group in reversed(groups) if _joins(piece, group)), None):
            peers.append(piece)
        else:
            groups.append([piece])
    return groups


def _joins(piece: Piece, group: list[Piece]) -> bool:
    first = group[0]
    if piece.doubt or first.doubt or piece.shape != first.shape:
        return False
    if piece.one_variant and first.one_variant:
        return True
    if piece.file == first.file and ("experiment" in piece.roles or piece.title == first.title):
        return True
    return len(piece.days) == 1 and not any(piece.days <= each.days for each in group)


def stacked(group: list[Piece]) -> Piece:
    """One table. Where no column names the variant, each file's or sheet's name does."""
    first = group[0]
    if len(group) == 1:
        return first
    parts = []
    for piece in group:
        pairs = (pair for role in first.shape for pair in zip(first.roles[role], piece.roles[role], strict=True))
        columns = {ours: piece.table[theirs] for ours, theirs in pairs}
        parts.append(piece.table.having(columns | {SOURCE: Column.repeat(piece.title, len(piece.table))}))
    files = list(dict.fromkeys(piece.file for piece in group))
    notes = ["Each file or sheet holds one variant."] * first.one_variant
    return replace(
        first,
        file=" + ".join(files),
        title=" vs ".join(map(stem, files[:4])) if first.one_variant else first.title,
        table=Table.concat(parts),
        roles={"variant": [SOURCE]} | first.roles,
        notes=notes + [note for piece in group for note in piece.notes],
    )
