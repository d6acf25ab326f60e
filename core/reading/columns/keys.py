"""Columns whose names say little, but without which rows of different things would be taken for one."""

import numpy as np

from ...wording import quoted
from ..cells import Column, group, how_many, repeats
from ..problems import Ambiguity, Refusal
from ..questions import Unclear
from ..roles import AMOUNTS, KEYS
from ..values.dates import WEEKDAYS
from ..vocabulary import meaning, normal
from .profiles import Profile


def find_keys(profile: Profile, vendor: bool) -> Refusal | None:
    """Where a variant has several rows, find the columns that tell them apart."""
    profile.give("segment", (name for name in profile.best("segment") if normal(name) == "segment"))
    doubt, rows = None, len(profile.table)
    if not profile.has("variant", "date") or (groups := profile.groups(profile.given(*KEYS))) == rows:
        return None
    labels = (name for name in profile.best() if meaning(name).role not in AMOUNTS)
    labels = (name for name in labels if meaning(name).role or not profile.is_number(name))
    for name in sorted(labels, key=lambda name: not profile.is_date(name))[:30]:
        # A blank may be a value of its own here, so it is tried as one too.
        marked = profile.table.having(
            {name: Column.repeat("?", rows).where(profile.table[name].blank, profile.table[name])}
        )
        finer = max(profile.groups([*profile.given(*KEYS), name], table) for table in (profile.table, marked))
        if finer == groups or (role := _telling_role(profile, name, (finer - groups) / rows)) is None:
            continue
        if (
            not role
            and not vendor
            and not profile.has("experiment")
            and meaning(name).role not in ("period", "date", "day")
        ):
            role = "experiment"
        elif not role and not vendor:
            problem = f"Each variant has several rows, told apart by {quoted(name)}. "
            doubt = Ambiguity(
                problem + "It could be a segment, a metric or an experiment.", Unclear.MAPPING, column=name
            )
        profile.roles.setdefault(role or "segment", []).append(name)
        groups = finer
    return doubt


def find_experiments(profile: Profile) -> Refusal | None:
    """A column that sorts the variants into sets of two or more probably names experiments."""
    if profile.has("experiment") or not profile.has("variant"):
        return None
    variant = profile.table[profile.roles["variant"][0]].carried_down().folded.codes
    for name in filter(profile.is_text, profile.best("label", "")):
        sets = profile.table[name].carried_down().folded.codes
        sizes = np.bincount(sets[~repeats(variant)])
        if how_many(group(variant, sets)) == how_many(variant) and how_many(sets) > 1 and sizes[sizes > 0].min() > 1:
            profile.give("experiment", [name])
            problem = f"{quoted(name)} sorts the variants into sets, which could be separate experiments."
            return None if meaning(name).role else Ambiguity(problem, Unclear.MAPPING, column=name)
    return None


def _telling_role(profile: Profile, name: str, share: float) -> str | None:
    """The role of a column that tells apart this share of the rows: "" if unknown, and None if it has none."""
    role, words, undated = meaning(name).role, normal(name).split(), not profile.has("date", "day")
    if profile.is_date(name):
        return "date" if undated else None
    if role in ("variant", "experiment") and "id" in words:
        return role
    if role == "segment" or "hour" in words or profile.sample[name].matches(f"(?:{'|'.join(WEEKDAYS)})[a-z]*").all():
        return "segment"
    if "week" in words and undated and profile.is_numbered(name):
        return "day"
    # A remark or a row's own number differs between variants too, which a real key does not.
    others = [*profile.given(*(role for role in KEYS if role != "variant")), name]
    if (
        share < 0.25
        or profile.groups(others) > 0.75 * len(profile.table)
        or (profile.is_number(name) and role == "unused" and "id" not in words)
    ):
        return None
    return "metric" if role == "goal" or words in (["event"], ["action"]) else ""
