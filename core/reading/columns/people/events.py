"""The roles in a table of events, and in the table of assignments that it is joined with."""

from collections.abc import Callable, Iterator

from ....people.kinds import Kind
from ...cells import Roles, Table
from ...problems import Refusal
from ...roles import OF_EVENTS, OUTCOME_ROLES, ColumnRole
from ...values.dates import dated
from ...values.numbers import BLANK
from ...vocabulary import meaning, normal, reads
from ..attributes import find_attributes
from ..names import find_names
from ..profiles import Profile
from .doubts import doubt_unit
from .guessing import find_segment
from .headings import (
    ASSIGNMENT,
    BEFORE,
    ORDER,
    PERSON,
    TIME,
    Sense,
    is_id_of,
    kind_of,
    says,
    sense,
)
from .marks import is_duration, words_in
from .outcomes import find_history, find_outcomes
from .variants import find_variant

FILLED = 0.8  # with an amount in fewer of its rows, a table lists people or sessions, whether they did anything or not
EVENT_NAME = r"(?:user )?(?:event|action|activity)(?: name| type)?"
VAGUE_NAME = r"(?:goal|metric|conversion|interaction)(?: name| type)?|name|type"
EVENT = f"event|insert|message|refund|{ORDER}"
DOERS = r"\w+ed|pay\w+|active|buyers|subscribers|donors|leads|orders|events"  # as in "converted users"
PAID = r"(?:total|sub ?total|price|sum|gross|net|paid|fee)(?: \w{3})?|(?:total|order|sale|item) price"
# Dates of a person, or of what became of an event later.
OTHER_TIMES = (
    r"birth\w*|dob|sign ?up|signed up|regist\w*|account|last|updated|modified|ship\w*|deliver\w*|expir\w*|due|end\w*"
    r"|export\w*|load\w*|ingest\w*|received"
)


def event_roles(table: Table, title: str, given: Roles, person: str) -> Roles:
    """Without the role `user`, the table cannot be joined.

    Args:
        table: The events.
        title: Its name.
        given: The roles that the user gave its columns.
        person: The heading of the id among the assignments.
    """
    given = given | {role: given[own] for role, own in OF_EVENTS.items() if own in given}
    given = {role: names for role, names in given.items() if role not in OF_EVENTS.values()}
    profile = Profile(table, given)
    profile.give(ColumnRole.USER, _ids(profile, person), 1)
    if lists_people(title):
        profile.give(ColumnRole.USER, (name for name in profile.free() if reads(name, "id|uuid")), 1)
    experiments = (name for name in profile.best(ColumnRole.EXPERIMENT) if not says(name, "group|variant"))
    profile.give(ColumnRole.EXPERIMENT, experiments, 1)
    profile.give(ColumnRole.EVENT, _event_names(profile), 1)
    profile.give(ColumnRole.DATE, _times(profile, lambda name: not says(name, ASSIGNMENT)), 1)
    _find_day(profile)
    keys = [name for name in profile.best() if is_id_of(name, EVENT) or reads(name, "id|uuid")]
    profile.give(ColumnRole.EVENT_ID, sorted(keys, key=lambda name: is_id_of(name, ORDER)), 1)
    find_history(profile)
    stated = [name for role in OUTCOME_ROLES for name in profile.roles.pop(role, [])]
    profile.give(ColumnRole.OUTCOME, stated or _amounts(profile, guesses=not lists_people(title)))
    return profile.roles


def assignment_roles(table: Table, given: Roles, person: str, *, is_log: bool) -> tuple[Roles, Refusal | None]:
    """It needs no outcome, and has one only if a heading says so. In a log, the outcomes are the events'."""
    profile = Profile(table, given)
    stated = profile.given(*OUTCOME_ROLES)
    find_names(profile)
    doubt = find_variant(profile)
    for role in (ColumnRole.METRIC, ColumnRole.DAY, ColumnRole.DATE):
        if role == ColumnRole.METRIC or role not in given:
            profile.roles.pop(role, None)
    times = _times(profile, lambda name: is_log or sense(name) is not Sense.ACTION or says(name, "join\\w*|enrol\\w*"))
    profile.give(ColumnRole.DATE, sorted(times, key=lambda name: not says(name, f"{ASSIGNMENT}|join\\w*|start\\w*")), 1)
    _find_day(profile)
    profile.give(ColumnRole.USER, [person])
    if is_log:
        profile.roles = {role: names for role, names in profile.roles.items() if role not in OUTCOME_ROLES}
    else:
        find_outcomes(profile)
    outcomes = profile.given(ColumnRole.OUTCOME)
    profile.roles[ColumnRole.OUTCOME] = [
        name for name in outcomes if name in stated or sense(name) in (Sense.ACTION, Sense.MEASURE)
    ]
    find_history(profile)
    find_segment(profile)
    find_attributes(profile, people=True)
    return profile.roles, doubt or doubt_unit(profile)


def lists_people(title: str) -> bool:
    """Whether a table is named for people, and not for something that they do."""
    return says(title, f"(?:{PERSON}|profile|trait|attribute)s|people|^history$") and not says(title, DOERS)


def describes_people(title: str, roles: Roles) -> bool:
    """Whether it holds nothing but who they are."""
    return lists_people(title) and not roles.keys() & {ColumnRole.OUTCOME, ColumnRole.HISTORY, ColumnRole.EVENT}


def _find_day(profile: Profile) -> None:
    days = filter(profile.is_numbered, profile.best(ColumnRole.DAY))
    profile.give(ColumnRole.DAY, [] if profile.has(ColumnRole.DATE) else days, 1)


def names_events(name: str) -> bool:
    return reads(name, EVENT_NAME)


def _ids(profile: Profile, person: str) -> Iterator[str]:
    """A bare `id` is usually the event's own, unless the assignments have one too."""
    same = [name for name in profile.free() if normal(name) == normal(person)]
    is_personal = [name for name in profile.best() if is_id_of(name, PERSON) or reads(name, f"uid|{PERSON}")]
    yield from (name for name in same if not reads(name, "id|uuid"))
    yield from is_personal
    yield from same


def _event_names(profile: Profile) -> Iterator[str]:
    words = [name for name in profile.best() if profile.is_text(name)]
    yield from filter(names_events, words)
    for name in (name for name in words if reads(name, VAGUE_NAME)):
        if any(sense(word) in (Sense.ACTION, Sense.MEASURE) for word in words_in(profile.sample[name])[:100]):
            yield name


def _times(profile: Profile, suits: Callable[[str], bool]) -> list[str]:
    """The columns that may say when a row happened: the fullest first, and then those with a time of day."""

    def holds_times(name: str) -> bool:
        return profile.is_date(name) or (says(name, TIME) and profile.share(name, dated) >= 0.9 and _is_epoch(name))

    def _is_epoch(name: str) -> bool:
        return bool(profile.sample[name].matches(rf"{BLANK}|\d{{8,}}(?:\.\d+)?").all())

    def rank(name: str) -> tuple[float, bool, int]:
        cells = profile.sample[name]
        return round(cells.matches(BLANK).mean(), 1), not cells.matches(r".*\d:\d.*|\d{10,}").any(), meaning(name).rank

    names = [name for name in profile.best() if not says(name, f"{OTHER_TIMES}|{BEFORE}") and suits(name)]
    return sorted(filter(holds_times, names), key=rank)


def _amounts(profile: Profile, *, guesses: bool) -> list[str]:
    """Those whose headings say so, and else, if it `guesses`, the first of unknown name."""

    def is_measured(name: str) -> bool:
        if is_duration(name, profile.sample[name]):
            return True
        return (profile.is_number(name) or profile.is_binary(name)) and not profile.is_date(name)

    def is_amount(name: str) -> bool:
        is_counted = sense(name) is Sense.UNKNOWN and kind_of(name) is Kind.TOTAL
        return sense(name) in (Sense.ACTION, Sense.MEASURE) or is_counted or reads(name, PAID)

    free = [name for name in profile.free() if meaning(name).role not in (ColumnRole.VARIANT, ColumnRole.USER)]
    numbers = [name for name in free if not profile.is_empty(name) and is_measured(name)]
    unknown = [name for name in numbers if sense(name) is Sense.UNKNOWN and not profile.is_serial(name)]
    return list(filter(is_amount, numbers)) or unknown[: int(guesses)]
