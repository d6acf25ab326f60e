"""What one row is about: a person, a shop or a session, and not a count of several."""

import math

import numpy as np

from ...cells import group, how_many
from ...roles import KEYS, OUTCOME_ROLES, SIZE_ROLES, ColumnRole
from ...values.numbers import BLANK, digits
from ...vocabulary import Hint, meaning, normal, reads
from ..profiles import Profile
from .headings import ORDER, PERSON, SESSION, Sense, is_id_of, is_place, says, sense
from .marks import names_actions

CROWD = 10  # rows that nothing tells apart, from which they are taken for people
MOST_OF_ONE_PERSON = 30  # a typical row with more sessions or impressions is taken for a count of several
FEWEST_PLACES = 5  # in a variant, for their spread to be worth more than their visitors' own
FEWEST_UNKNOWN_UNITS = 20  # in a variant, since a few ids may be its ads or pages
TALLY = "count|cnt|n|freq|frequency"
ADVERTS = "ad|ad ?set|ad group|campaign|creative|keyword|post|product|item|sku"


def is_people(profile: Profile) -> bool:
    """Whether each row belongs to one person, or to another unit that was put in a variant."""
    if profile.has(ColumnRole.USER):
        return True
    sample, personal = profile.sample, _personal_ids(profile)
    sizes = [*profile.given(*SIZE_ROLES), *filter(profile.is_number, profile.best(*SIZE_ROLES))]
    if sizes and not personal and nested_places(profile, FEWEST_PLACES):
        return True
    if visitors := profile.given(ColumnRole.VISITORS):
        return is_id_of(visitors[0], PERSON) or any(_varied(profile, name) for name in personal)
    failures = filter(profile.is_number, profile.best(ColumnRole.FAILURES))
    headcounts = [name for name in (*filter(counts_people, sizes), *failures) if not profile.is_binary(name)]
    # Beside a person's id, "units" may be units bought, but "visitors" still makes the row a count.
    if any(meaning(name).rank <= meaning("users").rank or not personal for name in headcounts):
        return profile.has(ColumnRole.OUTCOME) and _alike(profile) >= CROWD
    if personal and not sizes:
        return True
    arms = profile.given(ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.VARIANT)
    if len(sample) <= profile.groups(arms, sample):
        return False
    ids = [*personal, *(name for name in profile.best(ColumnRole.USER) if _names_a_person(name) or not sizes)]
    if any(_varied(profile, name) for name in ids) or (not sizes and _repeated_units(profile)):
        return True
    if _is_tally(profile):
        return False
    return _is_crowd(profile, sizes) or _holds_personal_amounts(profile, sizes) or lists_units(profile)


def lists_units(profile: Profile) -> bool:
    """Each variant has several posts or pages, with a name and totals of their own. They are what was assigned."""
    keys, sample = profile.given(*KEYS), profile.sample
    sizes = [*profile.given(*SIZE_ROLES), *filter(profile.is_number, profile.best(*SIZE_ROLES))]
    is_large = any(np.median(np.nan_to_num(digits(sample[name]))) > MOST_OF_ONE_PERSON for name in sizes)
    has_other_keys = profile.has(ColumnRole.USER, ColumnRole.DATE, ColumnRole.DAY) or profile.best(Hint.PERIOD)
    if not is_large or has_other_keys or any(says(name, "cost|spen[dt]") for name in profile.table.columns):
        return False
    labels = [name for name in profile.best() if profile.is_text(name) or reads(name, ".* id")]
    is_named = bool(labels) and all(sample[name].distinct == len(sample) for name in labels)
    are_parts = any(meaning(name).role == ColumnRole.SEGMENT for name in labels) or any(
        map(profile.is_date, profile.best())
    )
    return is_named and not are_parts and len(sample) >= FEWEST_PLACES * profile.groups(keys, sample)


def _is_tally(profile: Profile) -> bool:
    """Each combination of the other columns is listed once, with how many people had it."""
    counts = [name for name in profile.best() if reads(name, TALLY) and not profile.is_binary(name)]
    others = [column for name, column in profile.sample.columns.items() if name not in counts]
    if not counts or not others or math.prod(column.distinct for column in others) > 4 * len(profile.sample):
        return False
    return how_many(group(*(column.folded.codes for column in others))) == len(profile.sample)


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
        return crowd >= CROWD or (not sizes and (crowd >= 2 or not all(map(profile.is_number, binary))))
    if profile.has(ColumnRole.OUTCOME):
        return not sizes or crowd >= CROWD
    numbers = list(filter(profile.is_number, outcomes))
    amounts = len(numbers) == 1 or any(meaning(name).role == ColumnRole.TOTAL for name in numbers)
    return not sizes and crowd >= CROWD and amounts


def _holds_personal_amounts(profile: Profile, sizes: list[str]) -> bool:
    """Many alike rows with a few sessions each, with each one's own exposure, or with no size at all."""
    if any(is_id_of(name, ADVERTS) or reads(name, f"(?:{ADVERTS})(?: name)?") for name in profile.table.columns):
        return False
    if not sizes:
        measured = (name for name in profile.best() if sense(name) is Sense.MEASURE and profile.is_number(name))
        measured = (name for name in measured if not says(name, "rate|mean|avg|average"))
        worded = (name for name in profile.best() if names_actions(name, profile.sample[name]))
        return _alike(profile) >= CROWD and any([*measured, *worded])
    visits = [name for name in sizes if meaning(name).role == ColumnRole.VISITORS]
    if any(np.median(np.nan_to_num(digits(profile.sample[name]))) > MOST_OF_ONE_PERSON for name in visits):
        return False
    return _alike(profile) >= CROWD


def _alike(profile: Profile) -> float:
    """The rows for each combination of names, dates and periods. An id does not count as a name."""
    ids = [name for name in profile.best() if reads(name, "(?:.* )?id") and _varied(profile, name)]
    labels = [name for name in profile.best() if not profile.is_number(name) or meaning(name).role == Hint.PERIOD]
    keys = [*profile.given(*KEYS), *([] if ids else (name for name in labels if not profile.is_binary(name)))]
    return len(profile.sample) / profile.groups(keys, profile.sample)


def find_person(profile: Profile) -> None:
    """The column whose rows are merged: a person's id before a shop's, and that before a session's."""
    if any(is_id_of(name, PERSON) for name in profile.given(ColumnRole.VISITORS)) and not profile.has(ColumnRole.USER):
        profile.roles[ColumnRole.USER] = profile.roles.pop(ColumnRole.VISITORS)
    # "Customer" may hold ids, or only "new" and "returning".
    named = [name for name in profile.best(ColumnRole.USER) if normal(name).endswith("id") or _varied(profile, name)]
    profile.give(ColumnRole.USER, [*filter(_names_a_person, named), *_personal_ids(profile)], 1)
    if not profile.has(ColumnRole.USER):
        named.sort(key=lambda name: profile.sample[name].distinct)  # a row's own id merges nothing
        people = [name for name in named if not is_id_of(name, SESSION)]
        profile.give(ColumnRole.USER, [*_repeated_units(profile), *people, *named], 1)


def lists_orders(profile: Profile, name: str) -> bool:
    """Whether a column gives every row an order's id or date. Under a bare "order", ids differ and counts do not."""
    cells = profile.sample[name]
    is_headed = is_id_of(name, ORDER) or reads(name, f"(?:{ORDER}) (?:date|time|timestamp)")
    is_bare = reads(name, "order|transaction|invoice") and CROWD < cells.distinct == len(cells)
    is_whole = is_bare and not cells.matches(r".*[.,]\d+").any()
    return (is_headed or is_whole) and not cells.matches(f"{BLANK}|0").any()


def counts_people(name: str) -> bool:
    """Unlike sessions or impressions, which one person may have several of."""
    return meaning(name).role == ColumnRole.VISITORS and meaning(name).rank <= meaning("sample size").rank


def _names_a_person(name: str) -> bool:
    return meaning(name).role == ColumnRole.USER and meaning(name).rank < meaning("id").rank


def _personal_ids(profile: Profile) -> list[str]:
    def is_personal(name: str) -> bool:
        if _names_a_person(name):
            return normal(name).endswith("id")
        return (is_id_of(name, PERSON) or reads(name, "user ?name")) and _varied(profile, name)

    return list(filter(is_personal, profile.best()))


def _varied(profile: Profile, name: str) -> bool:
    return profile.sample[name].distinct > max(0.2 * len(profile.sample), 2)


def nested_places(profile: Profile, fewest: int = 2) -> list[str]:
    """Columns of things such as shops, each wholly in one variant, with at least `fewest` to a variant."""
    places = [name for name in profile.best() if is_place(name) and _units_to_a_variant(profile, name) >= fewest]
    has_people = profile.has(ColumnRole.USER)  # then one shop each is only another id for them
    most = _groups(profile, *profile.given(ColumnRole.USER)) / 3 if has_people else len(profile.sample)
    return sorted((name for name in places if _groups(profile, name) <= most), key=lambda name: _groups(profile, name))


def _repeated_units(profile: Profile) -> list[str]:
    """Columns whose values are each in one variant: shops, ids that repeat, or whatever recurs once a period."""
    periods = [*profile.given(ColumnRole.DATE, ColumnRole.DAY), *profile.best(Hint.PERIOD)]

    def is_unit(name: str) -> bool:
        is_id = reads(name, ".*id|ip(?: address)?|login|e ?mail(?: address)?|phone")
        if is_place(name) or not (is_id or (periods and meaning(name).role == Hint.UNKNOWN)):
            return False
        units, rows = _units_to_a_variant(profile, name), len(profile.sample)
        recurs = bool(periods) and units >= 2 and 2 * _groups(profile, name) <= rows
        once_a_period = recurs and _groups(profile, name, *periods) == rows
        return _groups(profile, name) < rows and (once_a_period or (is_id and units >= FEWEST_UNKNOWN_UNITS))

    return [*nested_places(profile), *sorted(filter(is_unit, profile.best()), key=lambda name: _groups(profile, name))]


def _units_to_a_variant(profile: Profile, name: str) -> float:
    """A column's values for each variant. 0 if any of them is in two variants, or if it has blanks."""
    variant = profile.given(ColumnRole.VARIANT)[:1]
    if not variant or profile.sample[name].blank.mean() > 0.02:
        return 0
    units = _groups(profile, name)
    is_nested = _groups(profile, name, *variant) <= units + profile.sample[name].blank.any()
    return units / _groups(profile, *variant) if is_nested else 0


def _groups(profile: Profile, *names: str) -> int:
    columns = [*profile.given(ColumnRole.EXPERIMENT, ColumnRole.METRIC), *names]
    return how_many(group(*(profile.sample[name].folded.codes for name in columns)))
