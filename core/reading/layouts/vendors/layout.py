"""A tool's export, described as data."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from ...cells import Column, Roles, Table
from ...roles import ColumnRole
from ...vocabulary import reads

# For these roles a layout takes every column that it lists, and for the others the first that a file has.
TAKES_ALL = (ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.CONVERSIONS, ColumnRole.IGNORE)


@dataclass(frozen=True)
class Layout:
    """Columns are named by patterns over their lower-case words."""

    name: str = ""
    signature: tuple[str, ...] = ()  # the columns by which the export is known
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    levels: tuple[str, ...] = ()  # innermost first: the first present is the variant, the rest are its experiment
    any_split: bool = False
    repeating: str = ""  # outcomes in which this tool counts a person several times, though their names do not say so
    adjust: Callable[[Table], Table] | None = None  # runs before roles are assigned

    def fits(self, table: Table) -> bool:
        """An ad report with a column called variant was made by hand, whatever it was made from."""
        if self.levels and find(table, "variant|variation"):
            return False
        return all(find(table, pattern) for pattern in self.signature)

    def assign(self, table: Table) -> Roles:
        roles = {}
        for role, patterns in self.roles.items():
            found = find_each(table, patterns)
            roles[role] = found if role in TAKES_ALL else found[:1]
        if levels := self._levels(table):
            roles[ColumnRole.VARIANT], roles[ColumnRole.EXPERIMENT] = levels[:1], levels[1:]
        return {role: names for role, names in roles.items() if names}

    def _levels(self, table: Table) -> list[str]:
        levels = find_each(table, self.levels)
        trial = find_each(table, ["(?:experiment |trial )?arm", "experiment(?: name)?"])
        if levels and len(trial) == 2:
            levels = trial
        # A report at the level of ad groups, with one in each campaign, compares the campaigns.
        while len(levels) > 1 and _has_one_in_each(table, levels):
            levels.pop(0)
        return levels


def find(table: Table, pattern: str) -> str:
    """The first column whose words match, or an empty name."""
    return next((name for name in table.columns if reads(name, pattern)), "")


def find_each(table: Table, patterns: Iterable[str]) -> list[str]:
    return [name for pattern in patterns if (name := find(table, pattern))]


def _has_one_in_each(table: Table, levels: list[str]) -> bool:
    outer = table[levels[1]].distinct
    return outer > 1 and outer == Column.join([table[name] for name in levels]).distinct


GENERAL = Layout()
