"""Which columns of a table of people are outcomes."""

import re

import numpy as np

from ....people.kinds import Kind
from ...roles import OUTCOME_ROLES, ColumnRole
from ...values.numbers import BLANK, digits, numeric, truth
from ...vocabulary import Hint, meaning, normal, reads
from ..profiles import Profile
from .balance import follows_the_variant, is_unbalanced
from .headings import (
    BEFORE,
    DEED,
    DOSE,
    MONEY,
    ORDER,
    Sense,
    is_id_of,
    is_place,
    kind_of,
    same_action,
    says,
    sense,
    timed_action,
)
from .marks import is_duration, is_marker, names_actions
from .measures import BOUGHT, RATE_SIZES
from .rows import counts_people, lists_orders, lists_units

MOST_UNKNOWN = 5  # more columns of unknown name than this are a model's features
EXPOSURE = r"(?:hours|days|weeks|months|years|time) (?:observed|exposed|at risk)|policy years|follow ?up(?: \w+)?"
WAIT = r"(?:total )?wait(?:ing|ed)?(?: \w+)?|total time"
FINISHED = "events?|(?:event )?observed|finished|resolved|answered|served"


def find_outcomes(profile: Profile) -> None:
    """Give the roles `outcome`, which may stay empty, and `events`. Outcomes that the user names are the only ones."""
    _count_over_visitors(profile)
    if outcomes := profile.given(*OUTCOME_ROLES):
        _find_size(profile, profile.given(ColumnRole.EVENTS))
        events = (profile.given(ColumnRole.EVENTS) or outcomes) if profile.has(*RATE_SIZES) else []
        others = profile.roles.pop(ColumnRole.OUTCOME, [])
        for role in OUTCOME_ROLES if events == outcomes else ():
            profile.roles.pop(role, None)
        if not events and profile.has(ColumnRole.EVENTS):  # with no exposure, they are counted per person
            profile.roles[ColumnRole.TOTAL] = profile.given(ColumnRole.EVENTS, ColumnRole.TOTAL)
            del profile.roles[ColumnRole.EVENTS]
    else:
        outcomes = _likely_outcomes(profile)
        _find_size(profile, outcomes)
        outcomes = others = [name for name in outcomes if name in profile.free()]
        events = _likely_events(profile, outcomes)
    profile.give(ColumnRole.EVENTS, events)
    if outcomes:
        profile.roles[ColumnRole.OUTCOME] = [name for name in others if name not in events]


def find_history(profile: Profile) -> None:
    """Numbers that are named for the time before the test."""
    header = list(profile.table.columns)
    named = [name for name in profile.free() if says(name, BEFORE) or _is_the_earlier(name, header)]
    numbers = [name for name in named if profile.is_number(name) or profile.is_binary(name)]
    labels = [name for name in numbers if sense(name) is Sense.BOOKKEEPING or meaning(name).role == ColumnRole.CONTROL]
    profile.give(ColumnRole.HISTORY, (name for name in numbers if name not in labels and not profile.is_date(name)))


def _count_over_visitors(profile: Profile) -> None:
    """A person's sessions, or a shop's visitors, are an exposure: the unit that was assigned stays the evidence."""
    is_unit = any(map(is_place, profile.given(ColumnRole.USER))) or lists_units(profile)
    if is_unit and not profile.has(*RATE_SIZES):
        counts = [*profile.given(ColumnRole.CONVERSIONS), *profile.best(ColumnRole.CONVERSIONS)]
        has_count = any(map(profile.is_number, counts))
        sizes = (name for name in profile.best(ColumnRole.VISITORS) if profile.is_number(name))
        profile.give(ColumnRole.VISITORS, (name for name in sizes if has_count and not profile.is_binary(name)), 1)
    visitors = profile.roles.pop(ColumnRole.VISITORS, [])
    if visitors and not profile.has(*RATE_SIZES) and not (truth(profile.sample[visitors[0]]) == 1).all():
        profile.roles[ColumnRole.EXPOSURE] = visitors


def _likely_outcomes(profile: Profile) -> list[str]:
    """Those whose headings say so, and then those of unknown name that are not likelier to be traits."""
    free = [name for name in profile.free() if _may_be_outcome(name) and not _is_the_earlier(name, profile.free())]
    numbers = [name for name in free if _is_measured(profile, name) and not follows_the_variant(profile, name)]
    known = [name for name in numbers if sense(name) in (Sense.ACTION, Sense.MEASURE)]
    known = [name for name in known if not _is_standing_money(profile, name, known)]
    known += _markers(profile, known)
    if not any(sense(name) is Sense.ACTION for name in known):
        known += _worded(profile, known)
    unknown = _unknown_outcomes(profile, numbers, alone=not known)
    found = [name for name in profile.free() if name in known or name in unknown]
    return sorted(found, key=lambda name: (name in unknown, sense(name) is not Sense.ACTION))


def _unknown_outcomes(profile: Profile, numbers: list[str], *, alone: bool) -> list[str]:
    """Among traits, a column of unknown name is one more, unless it is a deed or the variants differ in it."""
    # An id has more than two values, so "entered code" is then a deed.
    flags = [name for name in numbers if sense(name) is Sense.BOOKKEEPING and profile.is_binary(name)]
    unknown = [name for name in numbers if sense(name) is Sense.UNKNOWN or (name in flags and says(name, DEED))]
    standings = [name for name in numbers if sense(name) is Sense.STANDING]
    has_traits = bool(standings) or any(sense(name) is Sense.TRAIT and not says(name, DOSE) for name in numbers)
    has_traits |= any(says(name, "age|sex|gender") for name in profile.table.columns)
    deeds = [name for name in unknown if says(name, f"{DEED}|^no$") and profile.is_binary(name)]
    if not has_traits and len(unknown) <= (1 if alone else MOST_UNKNOWN):
        return unknown
    if alone:
        return deeds if len(deeds) == 1 else []
    return [name for name in (*unknown, *standings) if name in deeds or is_unbalanced(profile, name)]


def _is_standing_money(profile: Profile, name: str, known: list[str]) -> bool:
    """A lifetime value or a monthly spend that even those who did not buy have is older than the test."""
    bought = [other for other in known if reads(other, BOUGHT) and profile.is_binary(other)]
    if not bought or not says(name, MONEY) or not says(name, "ltv|lifetime|monthly|annual|yearly|loan"):
        return False
    others = np.nan_to_num(digits(profile.sample[name]))[truth(profile.sample[bought[0]]) == 0]
    return bool(np.count_nonzero(others) > len(others) / 2) and not is_unbalanced(profile, name)


def _is_the_earlier(name: str, header: list[str]) -> bool:
    """`revenue0` beside `revenue1` is from before the test. `retention_0` and `revenue_d0` are not."""
    found = re.fullmatch(r"(.+?)(?: t ?| )0", normal(name))
    later = {normal(other) for other in header if not normal(other).startswith("retention")}
    return bool(found) and normal(name)[:-1] + "1" in later and not says(name, "day|week|month")


def _worded(profile: Profile, known: list[str]) -> list[str]:
    """A column of words for what happened. In a log it may have been taken for the metric's name."""
    logged = [name for name in profile.given(ColumnRole.METRIC) if name not in profile.stated]
    if any(reads(name, "(?:event |metric )?value") for name in known):
        logged = []
    worded = [name for name in (*logged, *profile.best()) if names_actions(name, profile.sample[name])][:1]
    if worded and worded == logged:
        del profile.roles[ColumnRole.METRIC]
    return worded


def _may_be_outcome(name: str) -> bool:
    """Not a column that is named for another role, such as `control` or `allocation`."""
    others = (
        ColumnRole.USER,
        ColumnRole.VARIANT,
        ColumnRole.EXPERIMENT,
        ColumnRole.CONTROL,
        ColumnRole.ALLOCATION,
        ColumnRole.DAY,
        Hint.PERIOD,
        ColumnRole.CUMULATIVE,
        "any_split",
    )
    is_headcount = counts_people(name) and sense(name) is not Sense.MEASURE
    return meaning(name).role not in others and not is_headcount


def _is_measured(profile: Profile, name: str) -> bool:
    if is_duration(name, profile.sample[name]):
        return True
    # A slip under a telling name is reported later. Under any other, words make the column a label.
    is_telling = sense(name) is Sense.ACTION or says(name, MONEY)
    measured = profile.is_binary(name) or profile.share(name, numeric) >= (0.5 if is_telling else 0.9)
    if not measured or profile.is_date(name) or is_marker(name, profile.sample[name]):
        return False
    if lists_orders(profile, name):
        return False
    return sense(name) in (Sense.ACTION, Sense.MEASURE) or not profile.is_serial(name)


def _markers(profile: Profile, known: list[str]) -> list[str]:
    """Columns such as `clicked_at`, filled only for those who did it, where no other column says the same."""

    def is_outcome(name: str) -> bool:
        if action := timed_action(name):
            wanted = not any(same_action(action, other) for other in known)
        else:
            is_ticked = sense(name) is Sense.ACTION and profile.sample[name].matches(f"x|{BLANK}").all()
            wanted = bool(is_ticked) or (is_id_of(name, ORDER) and not known)
        blank = profile.sample[name].matches(BLANK)
        repeats_a_flag = any(((truth(profile.sample[other]) == 1) != blank).all() for other in known)
        return wanted and not repeats_a_flag and blank.mean() >= 0.02 and is_marker(name, profile.sample[name])

    return list(filter(is_outcome, profile.best()))


def _find_size(profile: Profile, outcomes: list[str]) -> None:
    """A column that is named as an exposure or a wait is one only beside something to count over it."""
    sizes = [name for name in profile.best() if profile.is_number(name) and not profile.is_binary(name)]
    exposures = [name for name in sizes if meaning(name).role == ColumnRole.EXPOSURE or reads(name, EXPOSURE)]
    if not profile.has(*RATE_SIZES) and any(_is_count(profile, name) for name in outcomes if name not in exposures):
        profile.give(ColumnRole.EXPOSURE, exposures, 1)
    if not profile.has(*RATE_SIZES) and any(reads(name, FINISHED) for name in outcomes):
        profile.give(ColumnRole.TOTAL_TIME, (name for name in sizes if reads(name, WAIT)), 1)


def _likely_events(profile: Profile, outcomes: list[str]) -> list[str]:
    if not profile.has(*RATE_SIZES):
        return []
    if profile.has(ColumnRole.TOTAL_TIME):
        fitting = [name for name in outcomes if reads(name, FINISHED)]
    else:
        fitting = [name for name in outcomes if _is_count(profile, name)]
    return fitting or outcomes[:1]


def _is_count(profile: Profile, name: str) -> bool:
    if kind_of(name) is Kind.READING or says(name, f"{MONEY}|minutes|seconds|hours|time"):
        return False
    return kind_of(name) is Kind.TOTAL or not profile.is_binary(name)
