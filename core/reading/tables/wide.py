"""Variants side by side, each with its own columns, named by a prefix or a suffix: its tag."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..cells import Column, Table, any_in, group, repeats
from ..problems import MAX_COUNTS, MAX_VARIANTS, limit
from ..roles import AMOUNTS, SIZE_ROLES, ColumnRole
from ..values.numbers import numeric
from ..vocabulary import SIZES, TOTAL, Hint, normal, suggesting

CONTROL_TAGS = ("c", "ctrl", "ctl", "control", "baseline", "original")
SHORT_TAGS = {"c": "control", "ctrl": "control", "ctl": "control", "t": "treatment"}
SIZE = "|".join([*SIZES, "count|denominator|exposure|total time"])
SIZE_WORDS = re.compile(rf"(?:(?:total|unique|num|number of|sum of) )?(?:{SIZE})")
NAME = "name"  # the stem of a column that names its side's variant

Side = dict[str, str]  # a tag's columns by their stems: what is left of their names


@dataclass(frozen=True)
class Wide:
    """How the columns of a wide table fall into sides."""

    table: Table
    sides: dict[str, Side]  # by tag
    stems: list[str]  # those that several sides have
    common: list[str]  # the columns that hold for all sides
    control: str | None  # its tag
    treatment: str | None  # beside a control and a treatment, a column that says which treatment the row holds

    def long(self) -> Table:
        limit(len(self.table) * len(self.sides), MAX_COUNTS, "rows of counts")
        kept = {tag: self._rows_of(tag) for tag in self.sides}
        parts = [self._side(tag).take(rows) for tag, rows in kept.items()]
        return Table.concat(parts).take(np.argsort(np.concatenate(list(kept.values())), kind="stable"))

    def _cells(self, tag: str) -> dict[str, Column]:
        side, blank = self.sides[tag], Column.repeat("", len(self.table))
        return {stem: self.table[side[stem]] if stem in side else blank for stem in self.stems}

    def _side(self, tag: str) -> Table:
        side, size, cells = self.sides[tag], len(self.table), self._cells(tag)
        names = cells.pop(NAME, None)
        if self.treatment and tag != self.control:
            names = self.table[self.treatment]
        label = _as_written(tag, next(iter(side.values())))
        columns = {name: self.table[name] for name in self.common}
        columns["Variant"] = _variant(SHORT_TAGS.get(tag, label) if self.control else label, names, size)
        if self.control:
            columns["Is control"] = Column.repeat(str(tag == self.control), size)
        origins = {stem: Column.repeat(side.get(stem, stem), size) for stem in cells}
        return replace(self.table, columns=columns | cells, origins=origins)

    def _rows_of(self, tag: str) -> np.ndarray:
        cells = self._cells(tag).values()
        keep = np.ones(len(self.table), bool)
        if tag not in list(self.sides)[:2]:  # a third variant may be in only some experiments
            keep = any_in(self._experiments(), ~np.all([column.blank for column in cells], axis=0))
        if tag == self.control and (self.treatment or NAME in self.stems):  # it is repeated beside each treatment
            period = self._key(suggesting(self.common, ColumnRole.DATE, ColumnRole.DAY, ColumnRole.SEGMENT))
            keep &= ~repeats(group(self._experiments(), period, *(column.folded.codes for column in cells)))
        return np.flatnonzero(keep)

    def _experiments(self) -> np.ndarray:
        named = suggesting(self.common, ColumnRole.EXPERIMENT, ColumnRole.METRIC, Hint.PROJECT, Hint.LABEL)
        unknown = suggesting(self.common, Hint.UNKNOWN)
        return self._key(named or [name for name in unknown if not numeric(self.table.sample[name]).any()][:1])

    def _key(self, names: list[str]) -> np.ndarray:
        codes = (self.table[name].carried_down().folded.codes for name in names)
        return group(np.zeros(len(self.table), int), *codes)


def side_by_side(table: Table) -> Table | None:
    sides = _sides(table)
    stems = [stem for side in sides.values() for stem in side]
    shared = [stem for stem in dict.fromkeys(stems) if stems.count(stem) > 1]
    all_sized = any(stems.count(stem) == len(sides) for stem in suggesting(shared, *SIZE_ROLES))
    if len(shared) < 2 or not all_sized:
        return None

    # "Test name" only seems to belong to the variant "Test", since no other side has a name.
    spent = {side.get(stem) for side in sides.values() for stem in shared}
    spent.update(suggesting(table.columns, *AMOUNTS, ColumnRole.CONTROL))
    rest = [name for name in table.columns if name not in spent]
    sides = {tag: side for tag, side in sides.items() if not re.fullmatch(f"{TOTAL}|all|overall", tag)}
    control = _control(list(sides))
    treatment = next(iter(suggesting(rest, ColumnRole.VARIANT)), None)
    if len(sides) < 2 or (treatment and not (control and len(sides) == 2)):
        return None
    return Wide(table, sides, shared, [name for name in rest if name != treatment], control, treatment).long()


def _sides(table: Table) -> dict[str, Side]:
    tags = list(filter(None, map(_tag, table.columns)))
    sides: dict[str, Side] = {tag: {} for tag in tags[: 2 * MAX_VARIANTS]}
    longest_first = sorted(sides, key=len, reverse=True)
    for name in table.columns:
        words = normal(name)
        for tag in longest_first:
            stem = words.removeprefix(f"{tag} ") if words.startswith(f"{tag} ") else words.removesuffix(f" {tag}")
            if stem != words:
                sides[tag][stem] = name
                break
    return {tag: side for tag, side in sides.items() if len(side) > 1}


def _tag(name: str) -> str:
    """What stands beside a word for visitors, if anything."""
    words = normal(name).split()
    cuts = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
    tags = [tag for pair in cuts for tag, size in (pair, pair[::-1]) if SIZE_WORDS.fullmatch(size)]
    return min(tags, key=len, default="")


def _control(tags: list[str]) -> str | None:
    """Beside B, C is a third variant."""
    return next((tag for tag in tags if tag in CONTROL_TAGS and not (tag == "c" and "b" in tags)), None)


def _variant(label: str, names: Column | None, rows: int) -> Column:
    """A bare number gets the label before it, lest treatment 0 be taken for the control."""
    if names is None:
        return Column.repeat(label, rows)
    values = names.values.where(~names.values.str.isdigit(), f"{label} " + names.values)
    return Column(values.where(values != "", label), names.codes)


def _as_written(tag: str, name: str) -> str:
    """A tag in the spelling of the header it came from."""
    pattern = r"[\W_]*".join(map(re.escape, tag.split()))
    found = re.search(rf"^\W*({pattern})(?![a-z])|({pattern})\W*$", name, re.IGNORECASE)
    return (found[1] or found[2]) if found else tag
