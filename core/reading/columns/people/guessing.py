"""The roles in a table of people."""

from ...problems import Refusal
from ...roles import OUTCOME_ROLES, ColumnRole
from ...values.numbers import BLANK
from ...vocabulary import is_exact
from ..profiles import Profile
from .doubts import doubt_outcomes, doubt_unit
from .headings import is_assignment_time
from .outcomes import find_history, find_outcomes
from .rows import find_person
from .variants import find_variant

MOST_SEGMENTS = 12


def person_columns(profile: Profile) -> Refusal | None:
    """Give the remaining roles, and say what stops the table from being read."""
    guessed = not profile.has(*OUTCOME_ROLES)
    of_variant = find_variant(profile)
    _prefer_assignment_date(profile)
    find_person(profile)
    find_outcomes(profile)
    doubt = of_variant or (doubt_outcomes(profile) if guessed else None) or doubt_unit(profile)
    find_history(profile)
    find_segment(profile)
    return doubt


def find_segment(profile: Profile) -> None:
    segments = (name for name in profile.best(ColumnRole.SEGMENT) if is_exact(name) or profile.is_text(name))
    few = (name for name in segments if 1 < profile.sample[name].distinct <= MOST_SEGMENTS)
    profile.give(ColumnRole.SEGMENT, few, 1)


def _prefer_assignment_date(profile: Profile) -> None:
    """Everyone has one, unlike the `enrolled_at` of a course."""
    dates = profile.given(ColumnRole.DATE, ColumnRole.DAY)
    if not profile.stated.isdisjoint(dates) or any(map(is_assignment_time, dates)):
        return
    for name in filter(is_assignment_time, profile.best()):
        if profile.is_date(name) and profile.sample[name].matches(BLANK).mean() < 0.02:
            profile.roles.pop(ColumnRole.DAY, None)
            profile.roles[ColumnRole.DATE] = [name]
            return
