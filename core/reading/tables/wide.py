"""Variants side by side, each with its own columns, named by a prefix or a suffix: its tag."""

import re
from dataclasses import replace

import numpy as np

from ..cells import Column, Table, any_in, group, repeats
from ..problems import MAX_COUNTS, MAX_VARIANTS, limit
from ..roles import AMOUNTS, SIZE_ROLES
from ..values.numbers import numeric
from ..vocabulary import SIZES, TOTAL, meaning, normal

CONTROL_TAGS = ("c", "ctrl", "ctl", "control", "baseline", "original")
SHORT_TAGS = {"c": "control", "ctrl": "control", "ctl": "control", "t": "treatment"}
SIZE_WORDS = re.compile(rf"(?:(?:total|unique|num|number of|sum of) )?(?:{'|'.join(SIZES)}|count|exposure|total time)")
Sides = dict[str, dict[str, str]]  # for each tag, its columns by their stems: what is left of their names


def side_by_side(table: Table) -> Table | None:
    sides = _sides(table)
    stems = [stem for side in sides.values() for stem in side]
    shared = [stem for stem in dict.fromkeys(stems) if stems.count(stem) > 1]
    if len(shared) < 2 or not any(
        meaning(stem).role in SIZE_ROLES and stems.count(stem) == len(sides) for stem in shared
    ):
        return None
    # "Test name" only seems to belong to the variant "Test", since no other side has a name.
    spent = {side.get(stem) for side in sides.values() for stem in shared}
    rest = [name for name in table.columns if name not in spent and meaning(name).role not in (*AMOUNTS, "control")]
    sides = {tag: side for tag, side in sides.items() if not re.fullmatch(f"{TOTAL}|all|overall", tag)}
    control = next((tag for tag in sides if tag in CONTROL_TAGS and (tag != "c" or "b" not in sides)), None)
    # A variant column can stand beside a control and a treatment, to say which treatment the row holds.
    arm = next((name for name in rest if meaning(name).role == "variant"), None)
    if len(sides) < 2 or (arm and not (control and len(sides) == 2)):
        return None
    limit(len(table) * len(sides), MAX_COUNTS, "rows of counts")

    common = {name: table[name] for name in rest if name != arm}
    experiment = _key(table, common, "experiment", "either", "label", "metric")
    row = group(experiment, _key(table, common, "date", "day", "segment"))
    parts, sources = [], []
    for position, (tag, side) in enumerate(sides.items()):
        own = {stem: table[side[stem]] if stem in side else Column.repeat("", len(table)) for stem in shared}
        keep = np.ones(len(table), bool)
        if position > 1:  # a third variant that only some experiments have
            keep = any_in(experiment, ~np.all([column.blank for column in own.values()], axis=0))
        if tag == control:  # repeated beside each treatment
            keep &= ~repeats(group(row, *(column.folded.codes for column in own.values()))) | (
                not arm and "name" not in own
            )
        label = (control and SHORT_TAGS.get(tag)) or _as_written(tag, next(iter(side.values())))
        named = {"Variant": _variant(label, table[arm] if arm and tag != control else own.get("name"), len(table))}
        named |= {"Is control": Column.repeat(str(tag == control), len(table))} if control else {}
        own.pop("name", None)
        origins = {stem: Column.repeat(side.get(stem, stem), len(table)) for stem in own}
        parts.append(replace(table, columns=common | named | own, origins=origins).take(keep))
        sources.append(np.flatnonzero(keep))
    return Table.concat(parts).take(np.argsort(np.concatenate(sources), kind="stable"))


def _sides(table: Table) -> Sides:
    """Tags are what stands beside a word for visitors."""
    tags = []
    for words in (normal(name).split() for name in table.columns):
        cuts = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
        fits = [tag for pair in cuts for tag, size in (pair, pair[::-1]) if SIZE_WORDS.fullmatch(size)]
        tags += sorted(fits, key=len)[:1]
    sides: Sides = {tag: {} for tag in tags[: 2 * MAX_VARIANTS]}
    for name in table.columns:
        text = normal(name)
        for tag in sorted(sides, key=len, reverse=True):
            if text.startswith(f"{tag} ") or text.endswith(f" {tag}"):
                sides[tag][text[len(tag) + 1 :] if text.startswith(f"{tag} ") else text[: -len(tag) - 1]] = name
                break
    return {tag: side for tag, side in sides.items() if len(side) > 1}


def _key(table: Table, columns: dict[str, Column], *roles: str) -> np.ndarray:
    """By the columns of these roles, and by text of unknown meaning if the roles are an experiment's."""
    unknown = [name for name in columns if not meaning(name).role and not numeric(table.sample[name]).any()]
    names = [name for name in columns if meaning(name).role in roles] or unknown[:1] * ("experiment" in roles)
    return group(np.zeros(len(table), int), *(columns[name].carried_down().folded.codes for name in names))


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
    return found[1] or found[2] if found else tag
