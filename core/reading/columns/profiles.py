"""What a table's columns look like, and which of them have been given a role so far."""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from ...meaning.controls import likeness
from ..cells import Column, Roles, Table, group, how_many
from ..problems import MAX_VARIANTS
from ..roles import OUTCOME_ROLES, ColumnRole, columns_of
from ..values.dates import dated, day_numbers
from ..values.numbers import BLANK, numeric, parse, truth
from ..vocabulary import TOTAL, Hint, has, is_exact, meaning, reads, suggesting


class Profile:
    def __init__(self, table: Table, given: Roles, mapped: Collection[str] = ()):
        """`given` holds the roles that are settled already, and `mapped` those of them that the user gave."""
        self.table = table
        self.sample = _without_totals(table.sample)
        self.roles = {role: list(names) for role, names in given.items()}
        self.stated = set(self.given(*given))
        self.outcomes_are_mapped = any(role in mapped for role in OUTCOME_ROLES)
        self._shares: dict[tuple[str, object], float] = {}

    # The roles so far

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    def given(self, *roles: str) -> list[str]:
        return columns_of(self.roles, *roles)

    def give(self, role: str, names: Iterable[str], most: int | None = None) -> None:
        """Fill a role, unless it is filled already."""
        if role not in self.roles and (chosen := list(names)[:most]):
            self.roles[role] = chosen

    def free(self, *roles: str) -> list[str]:
        """The columns without a role, in the file's order. Given roles or hints, those whose names suggest one."""
        used = set(self.given(*self.roles))
        names = [name for name in self.table.columns if name not in used]
        return suggesting(names, *roles) if roles else names

    def best(self, *roles: str) -> list[str]:
        """The same without empty columns, the likeliest first."""
        names = (name for name in self.free(*roles) if not self.is_empty(name))
        return sorted(names, key=lambda name: meaning(name).rank)

    def amounts(self, *roles: str) -> list[str]:
        """The free columns of numbers. One under the counts table's own name counts even if its cells are wrong."""
        return [name for name in self.free(*roles) if is_exact(name) or self.is_number(name)]

    # What the cells look like

    def share(self, name: str, test: Callable[[Column], np.ndarray]) -> float:
        """Of a column's filled cells, the share that pass a test."""
        if (name, test) not in self._shares:
            filled = self.sample[name][~self.sample[name].matches(BLANK)]
            self._shares[name, test] = float(test(filled).mean()) if len(filled) else 0.0
        return self._shares[name, test]

    def is_empty(self, name: str) -> bool:
        return bool(self.sample[name].blank.all() and self.table[name].blank.all())

    def is_number(self, name: str) -> bool:
        return self.share(name, numeric) >= 0.5

    def is_numbered(self, name: str) -> bool:
        """Numbers, or "Day 1", "Day 2" and so on."""
        return self.share(name, _numbered) >= 0.5

    def is_binary(self, name: str) -> bool:
        """A column of words named like an outcome may hold slips, which are reported later."""
        lenient = meaning(name).role == ColumnRole.CONVERSIONS and not self.is_number(name)
        return self.share(name, _answered) >= (0.5 if lenient else 0.98)

    def is_date(self, name: str) -> bool:
        """Bare numbers are dates only in a column that is named like one."""
        named = meaning(name).role in (ColumnRole.DATE, ColumnRole.DAY, Hint.PERIOD) or reads(name, has("date"))
        return (named or not self.is_number(name)) and self.share(name, dated) >= 0.5

    def is_text(self, name: str) -> bool:
        return not (self.is_number(name) or self.is_date(name) or self.is_binary(name))

    def is_serial(self, name: str) -> bool:
        """An index or an id under a name that does not say so: whole numbers that never repeat."""
        values = parse(self.sample[name])
        if meaning(name).role != Hint.UNKNOWN or not np.isfinite(values).all() or (values % 1).any():
            return False
        unlikely_by_chance = len(values) > 1000 or np.ptp(values) < 2 * len(self.table)
        return len(np.unique(values)) == len(values) > 5 and unlikely_by_chance

    def has_control(self, name: str) -> bool:
        column = self.sample[name].compact()
        return 1 < column.distinct <= MAX_VARIANTS and bool(likeness(column.values).any())

    def groups(self, names: Iterable[str], table: Table | None = None) -> int:
        """How many different rows these columns tell apart, taking a blank for the name above it."""
        table = self.table if table is None else table
        codes = (table[name].carried_down().folded.codes for name in names)
        return how_many(group(np.zeros(len(table), int), *codes))


def _without_totals(sample: Table) -> Table:
    """A label that many rows have, or any row of a very short table, may be a name."""
    totals = np.any([column.matches(TOTAL) for column in sample.columns.values()], axis=0)
    few = totals.sum() < max(0.2 * len(sample), 3) and len(sample) > 3
    return sample.without(totals) if few else sample


def _numbered(column: Column) -> np.ndarray:
    return numeric(day_numbers(column))


def _answered(column: Column) -> np.ndarray:
    return ~np.isnan(truth(column))
