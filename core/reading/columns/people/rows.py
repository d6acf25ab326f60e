"""What one row is about: a person, a shop or a session, and not a count of several."""

from ...cells import group, how_many
from ...roles import KEYS, OUTCOME_ROLES, SIZE_ROLES, ColumnRole
from ...vocabulary import Hint, meaning, normal, reads
from ..profiles import Profile
from .headings import ID, PERSON, PLACE, is_id_of


def is_people(profile: Profile) -> bool:
    """Whether each row belongs to one person, or to another unit that was put in a variant."""
    if profile.has(ColumnRole.USER, ColumnRole.VISITORS):
        return profile.has(ColumnRole.USER)
    sample, personal = profile.sample, _personal_ids(profile)
    sizes = [*profile.given(*SIZE_ROLES), *filter(profile.is_number, profile.best(*SIZE_ROLES))]
    headcounts = [name for name in sizes if counts_people(name) and not profile.is_binary(name)]
    # Beside a person's id, "units" may be units bought, but ColumnRole.VISITORS still makes the row a count.
    if any(meaning(name).rank <= meaning("users").rank or not personal for name in headcounts):
        return False
    if personal and not sizes:
        return True
    if len(sample) <= profile.groups(
        profile.given(ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.VARIANT), sample
    ):
        return False
    ids = [*personal, *(name for name in profile.best(ColumnRole.USER) if _names_a_person(name) or not sizes)]
    if any(_varied(profile, name) for name in ids) or (not sizes and _repeated_units(profile)):
        return True
    return _is_crowd(profile, sizes)


def _is_crowd(profile: Profile, sizes: list[str]) -> bool:
    """Without an id, the sign is many rows that nothing tells apart, and values that suit one person."""
    seen = profile.table if len(profile.table) < 100_000 else profile.sample
    crowd = len(profile.table) / profile.groups(profile.given(*KEYS), seen)
    if crowd >= 2:  # a column of ones and zeros is then no number of visitors, whatever its name
        sizes = [name for name in sizes if not profile.is_binary(name)]
    outcomes = profile.given(*OUTCOME_ROLES) or profile.best(
        ColumnRole.CONVERSIONS, ColumnRole.EVENTS, ColumnRole.TOTAL, Hint.SPEND, Hint.UNKNOWN
    )
    if binary := list(filter(profile.is_binary, outcomes)):
        return crowd >= 10 or (not sizes and (crowd >= 2 or not all(map(profile.is_number, binary))))
    if profile.has(ColumnRole.OUTCOME):
        return not sizes or crowd >= 10
    numbers = list(filter(profile.is_number, outcomes))
    amounts = len(numbers) == 1 or any(meaning(name).role == ColumnRole.TOTAL for name in numbers)
    return not sizes and crowd >= 10 and amounts


def find_person(profile: Profile) -> None:
    """The column whose rows are merged: a person's id before a shop's, and that before a session's."""
    # "Customer" may hold ids, or only "new" and "returning".
    named = [name for name in profile.best(ColumnRole.USER) if normal(name).endswith("id") or _varied(profile, name)]
    profile.give(ColumnRole.USER, [*filter(_names_a_person, named), *_personal_ids(profile)], 1)
    if not profile.has(ColumnRole.USER):
        profile.give(ColumnRole.USER, [*_repeated_units(profile), *named], 1)


def counts_people(name: str) -> bool:
    """Unlike sessions or impressions, which one person may have several of."""
    return meaning(name).role == ColumnRole.VISITORS and meaning(name).rank <= meaning("sample size").rank


def _names_a_person(name: str) -> bool:
    return meaning(name).role == ColumnRole.USER and meaning(name).rank < meaning("id").rank


def _personal_ids(profile: Profile) -> list[str]:
    def is_personal(name: str) -> bool:
        if _names_a_person(name):
            return normal(name).endswith("id")
        return is_id_of(name, PERSON) and _varied(profile, name)

    return list(filter(is_personal, profile.best()))


def _varied(profile: Profile, name: str) -> bool:
    return profile.sample[name].distinct > max(0.2 * len(profile.sample), 2)


def _repeated_units(profile: Profile) -> list[str]:
    """Columns of things such as shops, each of which is in one variant and has several rows. Fewest first."""
    if not profile.has(ColumnRole.VARIANT):
        return []
    sample = profile.sample
    periods = [*profile.given(ColumnRole.DATE, ColumnRole.DAY), *profile.best(Hint.PERIOD)]
    has_flags = any(map(profile.is_binary, profile.best(ColumnRole.CONVERSIONS)))

    def groups(*names: str) -> int:
        columns = [*profile.given(ColumnRole.EXPERIMENT, ColumnRole.METRIC), *names]
        return how_many(group(*(sample[name].folded.codes for name in columns)))

    def is_unit(name: str) -> bool:
        is_place = reads(name, f"(?:{PLACE})(?: ?(?:{ID}|name))?")
        if not is_place and not reads(name, ".*id"):
            return False
        units, variant = groups(name), profile.given(ColumnRole.VARIANT)[0]
        if not 2 * groups(variant) <= units == groups(name, variant) < len(sample):
            return False
        once_a_period = bool(periods) and groups(name, *periods) == len(sample)
        return once_a_period or (is_place and not has_flags)

    return sorted(filter(is_unit, profile.best()), key=groups)
