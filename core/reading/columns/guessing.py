"""Which column plays which role, judged by its name and then by its values."""

from collections.abc import Collection

import numpy as np

from ...wording import listed, quoted
from ..cells import Roles, Table
from ..problems import Ambiguity, Refusal
from ..questions import Unclear
from ..roles import AMOUNTS, KEYS, OUTCOME_ROLES, SIZE_ROLES, ColumnRole, models_of
from ..values.numbers import digits
from ..vocabulary import Hint, normal
from .amounts import find_outcomes
from .attributes import find_attributes
from .keys import find_experiments, find_keys
from .names import doubt_variant, find_names
from .people.guessing import person_columns
from .people.rows import is_people
from .profiles import Profile
from .sizes import doubt_size, find_sizes

# Beside its models' own sizes, what an outcome can be measured against.
OTHER_SIZES: dict[str, tuple[str, ...]] = {
    ColumnRole.CONVERSIONS: (ColumnRole.FAILURES,),
    ColumnRole.EVENTS: (ColumnRole.VISITORS,),
    ColumnRole.RATE: (ColumnRole.VISITORS,),
    ColumnRole.TOTAL: (ColumnRole.VISITORS,),
}


def guess(
    table: Table, given: Roles, *, vendor: bool = False, mapped: Collection[str] = ()
) -> tuple[Roles, Refusal | None]:
    """Fill in the roles that the user and the layout left open, and say if they are not enough.

    A table of people has the role `outcome`. A lone table needs a `variant`, but one of several may do without.
    """
    profile = Profile(table, given, mapped)
    doubt: Refusal | None
    find_names(profile)
    if people := is_people(profile):
        doubt = person_columns(profile)
    else:
        find_sizes(profile)
        of_outcomes = find_outcomes(profile)
        of_keys = find_keys(profile, vendor=vendor) or (None if vendor else find_experiments(profile))
        doubt = (
            (None if vendor else doubt_variant(profile))
            or of_keys
            or of_outcomes
            or doubt_size(profile)
            or _only_doers(profile)
        )
    find_attributes(profile, people=people)
    return profile.roles, _twins(profile) or (doubt if people else None) or _missing(profile, people=people) or doubt


def suggest_roles(table: Table, roles: Roles) -> Roles:
    """Something for a user to start from: the first names are variants, and the largest counts are visitors."""
    profile = Profile(table, roles)

    def typical(name: str) -> float:
        return float(np.median(np.nan_to_num(digits(profile.sample[name]), posinf=0)))

    profile.give(ColumnRole.VARIANT, filter(profile.is_text, profile.best()), 1)
    numbers = sorted(filter(profile.is_number, profile.best(Hint.UNKNOWN, *AMOUNTS)), key=typical, reverse=True)
    if not profile.has(ColumnRole.USER, ColumnRole.OUTCOME, *SIZE_ROLES):
        profile.give(ColumnRole.VISITORS, numbers, 1)
    if not profile.has(*OUTCOME_ROLES):
        role = ColumnRole.OUTCOME if profile.has(ColumnRole.USER) else ColumnRole.CONVERSIONS
        profile.give(role, (name for name in numbers if name in profile.free()), 1)
    return profile.roles


def lacks(table: Table, things: list[str]) -> Refusal:
    problem = f"No column was recognised for {', nor for '.join(things)}. The columns are {listed(table.columns, 12)}."
    return Ambiguity(problem, Unclear.MAPPING)


def _twins(profile: Profile) -> Refusal | None:
    table = profile.table
    for name in profile.given(*KEYS, *SIZE_ROLES, *OUTCOME_ROLES):
        twin = f"{name} (2)"
        if twin in table.columns and twin not in profile.stated and not table[twin].text.equals(table[name].text):
            return Ambiguity(f"Two columns are named {quoted(name)}, and they differ.", Unclear.MAPPING, column=name)
    return None


def _only_doers(profile: Profile) -> Refusal | None:
    """In a report by event, each row's users are those who did that event, and not all who could have."""
    headings = profile.given(ColumnRole.METRIC, *OUTCOME_ROLES)
    if profile.outcomes_are_mapped or [normal(name) for name in headings[:2]] != ["event name", "event count"]:
        return None
    problem = (
        "Each row counts only the users who did its event. Add an event that everyone in the test did, such as "
        "session_start, or name the columns if these are all the users."
    )
    return Ambiguity(problem, Unclear.MAPPING) if profile.has(ColumnRole.VISITORS) else None


def _missing(profile: Profile, *, people: bool) -> Refusal | None:
    things = []
    if not people and not _is_sized(profile):
        things.append("the visitors")
    if not profile.has(*OUTCOME_ROLES):
        things.append("the conversions or another outcome")
    if things and not profile.has(ColumnRole.VARIANT):
        things.insert(0, "the variant")
    return lacks(profile.table, things) if things else None


def _is_sized(profile: Profile) -> bool:
    """Whether there is a size, and one for every outcome."""

    def sizes(outcome: str) -> list[str]:
        return [*(model.size_column for model in models_of(outcome)), *OTHER_SIZES.get(outcome, ())]

    outcomes = filter(profile.has, OUTCOME_ROLES)
    has_size = profile.has(*SIZE_ROLES, ColumnRole.FAILURES, ColumnRole.COST)
    return has_size and all(profile.has(*sizes(role)) for role in outcomes)
