"""Columns whose names say little, but without which rows of different things would be taken for one."""

import numpy as np

from ...wording import quoted
from ..cells import Column, group, how_many, repeats
from ..problems import Ambiguity, Refusal
from ..questions import Unclear
from ..roles import AMOUNTS, KEYS, ColumnRole
from ..values.dates import WEEKDAYS
from ..vocabulary import Hint, has, is_exact, meaning, reads
from .profiles import Profile

MOST_TRIED = 30


def find_keys(profile: Profile, *, vendor: bool) -> Refusal | None:
    """Where a variant has several rows, find the columns that tell them apart. In a tool's export they are segments."""
    profile.give(ColumnRole.SEGMENT, filter(is_exact, profile.best(ColumnRole.SEGMENT)))
    rows, groups = len(profile.table), profile.groups(profile.given(*KEYS))
    if not profile.has(ColumnRole.VARIANT, ColumnRole.DATE) or groups == rows:
        return None
    doubt = None
    for name in _labels(profile):
        finer = _groups_with(profile, name)
        role = _key_role(profile, name, (finer - groups) / rows) if finer != groups else None
        if role is None:
            continue
        if role == Hint.UNKNOWN:
            if not vendor and _may_name_experiments(profile, name):
                role = ColumnRole.EXPERIMENT
            else:
                role = ColumnRole.SEGMENT
                doubt = None if vendor else _unknown_key(name)
        profile.roles.setdefault(role, []).append(name)
        groups = finer
    return doubt


def find_experiments(profile: Profile) -> Refusal | None:
    """A column that sorts the variants into sets of two or more probably names experiments."""
    if profile.has(ColumnRole.EXPERIMENT) or not profile.has(ColumnRole.VARIANT):
        return None
    variant = profile.table[profile.roles[ColumnRole.VARIANT][0]].carried_down().folded.codes
    for name in filter(profile.is_text, profile.best(Hint.LABEL, Hint.UNKNOWN)):
        if _sorts_into_sets(profile.table[name].carried_down().folded.codes, variant):
            profile.give(ColumnRole.EXPERIMENT, [name])
            if meaning(name).role == Hint.LABEL:
                return None
            problem = f"{quoted(name)} sorts the variants into sets, which could be separate experiments."
            return Ambiguity(problem, Unclear.MAPPING, column=name)
    return None


def _labels(profile: Profile) -> list[str]:
    """The free columns that hold no amounts, dates first."""

    def is_label(name: str) -> bool:
        role = meaning(name).role
        return not profile.is_number(name) if role == Hint.UNKNOWN else role not in AMOUNTS

    return sorted(filter(is_label, profile.best()), key=lambda name: not profile.is_date(name))[:MOST_TRIED]


def _groups_with(profile: Profile, name: str) -> int:
    """The rows told apart with one more column, whose blanks may stand for the name above or be a value."""
    table, names = profile.table, [*profile.given(*KEYS), name]
    marked = table.having({name: Column.repeat("?", len(table)).where(table[name].blank, table[name])})
    return max(profile.groups(names), profile.groups(names, marked))


def _key_role(profile: Profile, name: str, share: float) -> str | None:
    """The role of a column that tells apart this share of the rows. None if it is no key."""
    role, undated = meaning(name).role, not profile.has(ColumnRole.DATE, ColumnRole.DAY)
    if profile.is_date(name):
        return ColumnRole.DATE if undated else None
    if role in (ColumnRole.VARIANT, ColumnRole.EXPERIMENT) and reads(name, has("id")):
        return role
    weekdays = profile.sample[name].matches(f"(?:{'|'.join(WEEKDAYS)})[a-z]*").all()
    if role == ColumnRole.SEGMENT or reads(name, has("hour")) or weekdays:
        return ColumnRole.SEGMENT
    if reads(name, has("week")) and undated and profile.is_numbered(name):
        return ColumnRole.DAY
    if share < 0.25 or _is_remark(profile, name):
        return None
    return ColumnRole.METRIC if role == ColumnRole.GOAL or reads(name, "event|action") else Hint.UNKNOWN


def _is_remark(profile: Profile, name: str) -> bool:
    """A remark, a statistic or a row's own number differs between variants too, which a real key does not."""
    if meaning(name).role == Hint.UNUSED and profile.is_number(name) and not reads(name, has("id")):
        return True
    others = profile.given(*(role for role in KEYS if role != ColumnRole.VARIANT))
    return profile.groups([*others, name]) > 0.75 * len(profile.table)


def _may_name_experiments(profile: Profile, name: str) -> bool:
    is_time = meaning(name).role in (Hint.PERIOD, ColumnRole.DATE, ColumnRole.DAY)
    return not is_time and not profile.has(ColumnRole.EXPERIMENT)


def _unknown_key(name: str) -> Ambiguity:
    problem = f"Each variant has several rows, told apart by {quoted(name)}."
    return Ambiguity(f"{problem} It could be a segment, a metric or an experiment.", Unclear.MAPPING, column=name)


def _sorts_into_sets(sets: np.ndarray, variant: np.ndarray) -> bool:
    """Whether each variant is in one set, and each of several sets has several variants."""
    sizes = np.bincount(sets[~repeats(variant)])
    return how_many(group(variant, sets)) == how_many(variant) and how_many(sets) > 1 and sizes[sizes > 0].min() > 1
