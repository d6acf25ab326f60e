"""Whether a table has one row a person, and which of its columns are their outcomes."""

import re

from ..roles import KEYS, OUTCOME_ROLES, SIZE_ROLES
from ..vocabulary import TRAITS, is_exact, meaning, normal
from .profiles import Profile


def _counts_people(name: str) -> bool:
    """Unlike sessions or impressions, which one person may have several of."""
    return meaning(name).role == "visitors" and meaning(name).rank <= meaning("sample size").rank


def _varied(profile: Profile, name: str) -> bool:
    return profile.sample[name].distinct > max(0.2 * len(profile.sample), 2)


def is_people(profile: Profile) -> bool:
    if profile.has("user", *SIZE_ROLES):
        return profile.has("user")
    sizes = list(filter(profile.is_number, profile.best(*SIZE_ROLES)))
    if any(_counts_people(name) and not profile.is_binary(name) for name in sizes):
        return False

    sample, ids = profile.sample, profile.best("user")
    if not sizes and any(meaning(name).rank < meaning("id").rank and normal(name).endswith("id") for name in ids):
        return True
    if len(sample) <= profile.groups(profile.given("experiment", "metric", "variant"), sample):
        return False
    personal = (name for name in ids if meaning(name).rank < meaning("id").rank or not sizes)
    if any(_varied(profile, name) for name in personal):
        return True

    # Without an id, the sign is many rows that nothing tells apart, and values that suit one person.
    seen = profile.table if len(profile.table) < 100_000 else sample
    crowd = len(profile.table) / profile.groups(profile.given(*KEYS), seen)
    outcomes = profile.given(*OUTCOME_ROLES) or profile.best("conversions", "total", "spend", "")
    if binary := list(filter(profile.is_binary, outcomes)):
        return crowd >= 10 or (not sizes and (crowd >= 2 or not all(map(profile.is_number, binary))))
    numbers = list(filter(profile.is_number, outcomes))
    amounts = len(numbers) == 1 or any(meaning(name).role == "total" for name in numbers)
    return not sizes and (profile.has("outcome") or (crowd >= 10 and amounts))


def person_columns(profile: Profile) -> None:
    def is_outcome(name: str) -> bool:
        if _counts_people(name) or (meaning(name).role != "conversions" and re.fullmatch(TRAITS, normal(name))):
            return False
        measured = profile.is_binary(name) or profile.is_number(name)
        return measured and not profile.is_date(name) and not profile.is_serial(name)

    # "Customer" may hold ids, or only "new" and "returning".
    ids = (name for name in profile.best("user") if normal(name).endswith("id") or _varied(profile, name))
    profile.give("user", ids, 1)
    profile.give("outcome", [name for role in OUTCOME_ROLES for name in profile.roles.pop(role, [])])
    found = filter(is_outcome, profile.free("conversions", "total", "spend", "events", "mean", *SIZE_ROLES, "date", ""))
    profile.give("outcome", sorted(found, key=lambda name: meaning(name).role != "conversions"))
    segments = (name for name in profile.best("segment") if is_exact(name) or profile.is_text(name))
    profile.give("segment", (name for name in segments if 1 < profile.sample[name].distinct <= 12), 1)
