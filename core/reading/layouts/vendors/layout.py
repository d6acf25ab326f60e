"""A tool's export, described as data."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...cells import Column, Roles, Table
from ...roles import ColumnRole
from ...values.numbers import BLANK
from ...vocabulary import NAMELESS, Hint, reads, suggesting

# For these roles a layout takes a column for each pattern that it lists, and for the others the first that a file has.
TAKES_ALL = (ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.CONVERSIONS)

TRIAL = ("(?:experiment |trial )?arm", "experiment(?: name)?")  # the levels of a platform's own experiment

Adjusted = tuple[Table, list[str]]  # with notes on what was done


@dataclass(frozen=True)
class Layout:
    """Columns are named by patterns over their lower-case words."""

    name: str = ""
    signature: tuple[str, ...] = ()  # the columns by which the export is known
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ignored: str = ""  # columns that look as if they had a role, or as if they told rows apart
    levels: tuple[str, ...] = ()  # innermost first: the first present is the variant, the rest are its experiment
    ids: str = ""  # columns that tell apart two variants of one name
    any_split: bool = False
    repeating: str = ""  # outcomes in which this tool counts a person several times, though their names do not say so
    adjust: Callable[[Table], Adjusted] | None = None  # runs before roles are assigned

    def fits(self, table: Table) -> bool:
        return all(find(table, pattern) for pattern in self.signature) and not self._compares_something_else(table)

    def _compares_something_else(self, table: Table) -> bool:
        """An ad report with a column for the variant, or for pages or offers in place of ads, is about those."""
        if not self.levels or len(find_each(table, TRIAL)) == len(TRIAL):
            return False
        own = find_all(table, "|".join([*self.levels, self.ignored]))
        roles = (ColumnRole.VARIANT,) if find(table, self.levels[0]) else (ColumnRole.VARIANT, Hint.LABEL)
        return any(name not in own for name in suggesting(table.columns, *roles))

    def assign(self, table: Table, variant: list[str]) -> Roles:
        """The roles that this layout gives. `variant` holds the columns that the user has named as such, if any."""
        roles: Roles = {ColumnRole.IGNORE: find_all(table, self.ignored)}
        for role, patterns in self.roles.items():
            found = find_each(table, patterns)
            roles[role] = found if role in TAKES_ALL else found[:1]
        present = self.levels_in(table)
        if variant and variant[0] in present:
            place = present.index(variant[0])
            roles[ColumnRole.EXPERIMENT] = present[place + 1 :]
            roles[ColumnRole.IGNORE] += [*present[:place], *find_all(table, self.ids)]
        elif levels := _compared(table, present):
            ids = find_all(table, self.ids) if levels[0] == present[0] else []
            roles[ColumnRole.VARIANT] = list(dict.fromkeys([levels[0], *ids]))
            roles[ColumnRole.EXPERIMENT] = levels[1:]
        return {role: names for role, names in roles.items() if names}

    def levels_in(self, table: Table) -> list[str]:
        """An id is a level only for want of a name."""
        levels = [name for name in find_each(table, self.levels) if not table[name].matches(BLANK).all()]
        return [*levels[:1], *(name for name in levels[1:] if name not in find_all(table, self.ids))]


def _compared(table: Table, levels: list[str]) -> list[str]:
    trial = find_each(table, TRIAL)
    if levels and len(trial) == len(TRIAL):
        levels = trial
    # A report at the level of ad groups, with one in each campaign, compares the campaigns.
    while len(levels) > 1 and _has_one_in_each(table, levels):
        levels = levels[1:]
    return levels


def _has_one_in_each(table: Table, levels: list[str]) -> bool:
    rows = ~table[levels[1]].matches(f"{BLANK}|total\\b.*")
    outer = table[levels[1]][rows].distinct
    return outer > 1 and outer == Column.join([table[name][rows] for name in levels]).distinct


def find(table: Table, pattern: str) -> str:
    """The first column whose words match, or an empty name."""
    return next(iter(find_all(table, pattern)), "")


def find_all(table: Table, pattern: str) -> list[str]:
    return [name for name in table.columns if pattern and reads(name, pattern)]


def find_each(table: Table, patterns: Iterable[str]) -> list[str]:
    return [name for pattern in patterns if (name := find(table, pattern))]


def blanks_as_zero(table: Table, pattern: str, among: np.ndarray | bool = True) -> Table:
    """For a tool that writes nothing, or dashes, for none. A spreadsheet's n/a is still unknown."""
    zero, names = Column.repeat("0", len(table)), find_all(table, pattern)
    return table.having({name: zero.where(table[name].matches(NAMELESS) & among, table[name]) for name in names})


def idle_as_zero(table: Table, pattern: str) -> Table:
    """Blanks in the columns of delivery and cost are zeros only where none of them shows that the ad ran."""
    idle = np.all([table[name].matches(f"{NAMELESS}|[0.,]+") for name in find_all(table, pattern)], axis=0)
    return blanks_as_zero(table, pattern, idle)


GENERAL = Layout()
