"""The tables in a file, each with its layout and its columns' roles."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..cells import Grid, Roles, Table, fold
from ..columns.guessing import guess
from ..corrections import Corrections
from ..formats.files import stem
from ..problems import Refusal
from ..roles import OUTCOME_ROLES, SPENDING, SPREADS, ColumnRole, columns_of
from ..tables.finding import tables
from ..tables.reshaping import reshape
from ..vocabulary import TOTAL, normal, reads
from .scope import with_scope
from .vendors import GENERAL, Layout, cleaned, mailchimp, recognise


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
    sheet: str = ""  # its name, in a workbook of several
    beside: tuple["Piece", ...] = ()  # the tables of what its people did
    visitors: "Piece | None" = None  # where it lists only buyers, the counts of everyone

    @property
    def is_log(self) -> bool:
        """Whether it is its own table of events."""
        return any(each.table is self.table for each in self.beside)

    @property
    def label(self) -> str:
        return self.table.file.at(0)

    @property
    def is_advertising(self) -> bool:
        """Ad platforms do not split traffic evenly, and credit a result to the day on which it came."""
        return self.layout.any_split or (ColumnRole.COST in self.roles and self.layout is not cleaned.LAYOUT)

    @property
    def compares_ads(self) -> bool:
        """Whether a platform's report is compared ad by ad, and not by ad group or campaign."""
        return bool(self.layout.levels) and reads(self.roles[ColumnRole.VARIANT][0], self.layout.levels[0])

    @cached_property
    def shape(self) -> Roles:
        return {
            role: [normal(name) for name in names] for role, names in self.roles.items() if role != ColumnRole.IGNORE
        }

    @cached_property
    def one_variant(self) -> bool:
        if ColumnRole.VARIANT not in self.roles:
            return True
        return all(len(self._values(ColumnRole.VARIANT, table)) == 1 for table in (self.table.sample, self.table))

    @cached_property
    def days(self) -> set[str]:
        """The dates as written, in a table of counts that could continue another file's."""
        of_people = self.roles.keys() & {ColumnRole.USER, ColumnRole.OUTCOME}
        continues = self.roles.keys() >= {ColumnRole.DATE, ColumnRole.EXPERIMENT} and not of_people
        return self._values(ColumnRole.DATE, self.table) if continues else set()

    def _values(self, role: str, table: Table) -> set[str]:
        column = table[self.roles[role][0]].compact()
        return set(fold(column.values[~column.values.str.fullmatch(f"(?i:|{TOTAL})")]))


def pieces(file: str, sheets: list[Grid], corrections: Corrections) -> tuple[list[Piece], dict[str, Refusal]]:
    """A file's tables, and why any sheet has none."""
    found, refused = [], {}
    for grid in sheets:
        label = f"{file}, sheet {grid.sheet}" if len(sheets) > 1 else file
        try:
            found += [_identified(file, grid, table, notes, corrections) for table, notes in _tables(grid, label)]
        except Refusal as refusal:
            refused[label] = refusal
    found = [replace(piece, sheet=piece.title) for piece in found] if len(sheets) > 1 else found
    # A sheet's name matters only beside another sheet of results.
    if len({piece.title for piece in found if not piece.doubt}) < 2:
        found = [replace(piece, title=stem(file)) for piece in found]
    return found, refused


def _tables(grid: Grid, label: str) -> list[tuple[Table, list[str]]]:
    report = mailchimp.as_table(grid, label)
    found = tables(grid, label) if report is None else [(report, [])]
    if filled := [(table, notes) for table, notes in found if len(table)]:
        return filled
    raise Refusal("The table has a header but no rows.")


def _identified(file: str, grid: Grid, original: Table, notes: list[str], corrections: Corrections) -> Piece:
    """The user's word comes first, then the layout's, then a guess."""
    table, shape_notes = reshape(original) if recognise(original) is GENERAL else (original, [])
    layout = recognise(table)
    if layout.adjust:
        table, adjustments = layout.adjust(table)
        shape_notes = [*shape_notes, *adjustments]
    if _count_mapped(original, corrections) > _count_mapped(table, corrections):
        table, shape_notes, layout = original, [], GENERAL

    mapped = mapped_roles(table, corrections)
    given = _not_overruled(layout.assign(table, mapped.get(ColumnRole.VARIANT, [])), mapped)
    ignored = [*given.get(ColumnRole.IGNORE, []), *mapped.get(ColumnRole.IGNORE, [])]
    given |= mapped | ({ColumnRole.IGNORE: ignored} if ignored else {})
    roles, doubt = guess(table, given, vendor=layout is not GENERAL, mapped=mapped)
    return Piece(file, grid.sheet, with_scope(table, roles, grid), layout, roles, [*shape_notes, *notes], doubt)


def mapped_roles(table: Table, corrections: Corrections) -> Roles:
    """The user's roles, for the columns that this table has."""
    columns = {normal(name): name for name in reversed(table.columns)} | {name: name for name in table.columns}
    roles = {
        role: [column for name in names if (column := columns.get(name) or columns.get(normal(name)))]
        for role, names in corrections.mapping.items()
    }
    return {role: names for role, names in roles.items() if names}


def _count_mapped(table: Table, corrections: Corrections) -> int:
    return sum(map(len, mapped_roles(table, corrections).values()))


def _not_overruled(roles: Roles, mapped: Roles) -> Roles:
    """A layout's roles without the columns that the user mapped, and without its outcomes if the user named any."""
    taken = set(columns_of(mapped, *mapped))
    overruled = (*OUTCOME_ROLES, *SPREADS, *SPENDING) if columns_of(mapped, *OUTCOME_ROLES) else ()
    left = {role: [name for name in names if name not in taken] for role, names in roles.items()}
    return {role: names for role, names in left.items() if names and role not in overruled}
