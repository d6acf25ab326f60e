"""Which columns of a table of people are outcomes, and how each is counted."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ....people.kinds import Kind
from ...cells import Column, Roles
from ...roles import OUTCOME_ROLES, ColumnRole, models_of
from ...values.dates import dated
from ...values.numbers import BLANK, numeric
from ...vocabulary import Hint, meaning, reads
from ..profiles import Profile
from .headings import (
    MONEY,
    ORDER,
    Sense,
    is_assignment_time,
    is_id_of,
    kind_of,
    same_action,
    says,
    sense,
    timed_action,
)
from .rows import counts_people

RATE_SIZES = tuple(model.size_column for model in models_of(ColumnRole.EVENTS))  # what events can be counted over
EXPOSURE = r"(?:hours|days|weeks|months|years|time) (?:observed|exposed|at risk)|policy years|follow ?up(?: \w+)?"
WAIT = r"(?:total )?wait(?:ing|ed)?(?: \w+)?|total time"
FINISHED = "events?|(?:event )?observed|finished|resolved|answered|served"


class Measure(NamedTuple):
    """The columns that make one metric."""

    column: str
    kind: Kind
    size_role: str | None  # for a rate, the role of the column that it is counted over
    time: str | None  # the column that says when it happened, if the time of assignment is known too


def measures(roles: Roles, times: Collection[str]) -> list[Measure]:
    """How each outcome is counted, from the headings alone, so that files and warehouses agree.

    Args:
        roles: The table's roles.
        times: Its columns that hold dates.
    """
    size_role = next((role for role in RATE_SIZES if role in roles), None)
    assigned = any(map(is_assignment_time, roles.get(ColumnRole.DATE, [])))
    usable = [name for name in times if assigned and name not in roles.get(ColumnRole.IGNORE, [])]
    rates = [Measure(name, Kind.TOTAL, size_role, None) for name in roles.get(ColumnRole.EVENTS, [])]
    return rates + [
        Measure(name, kind_of(name), None, _time_of(name, usable)) for name in roles.get(ColumnRole.OUTCOME, [])
    ]


def _time_of(outcome: str, times: list[str]) -> str | None:
    """`converted_at` dates `converted`, and also the money that came with it."""
    if outcome in times:
        return outcome
    actions = {name: action for name in times if (action := timed_action(name)) and not says(action, "first")}
    own = [name for name, action in actions.items() if same_action(action, outcome)]
    buying = [
        name for name, action in actions.items() if says(action, r"(?:conver|purchas|order|transact)\w*|bought|paid")
    ]
    return next(iter(own or (buying if says(outcome, MONEY) and len(buying) == 1 else [])), None)


def is_marker(name: str, sample: Column) -> bool:
    """Whether an outcome's cells only mark that it happened, with a time or an order's id."""
    filled = sample[~sample.matches(BLANK)]
    if is_id_of(name, ORDER) or not len(filled):
        return is_id_of(name, ORDER)
    if numeric(filled).mean() > 0.5:
        return reads(name, ".* (?:at|date|timestamp|ts)") and dated(filled).mean() > 0.5
    clock = filled.matches(r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?") & bool(timed_action(name))
    return (dated(filled) | clock).mean() > 0.5


def find_outcomes(profile: Profile) -> None:
    """Give the roles `outcome`, which may stay empty, and `events`. Outcomes that the user names are the only ones."""
    if outcomes := profile.given(*OUTCOME_ROLES):
        _find_size(profile, profile.given(ColumnRole.EVENTS))
        events = (profile.given(ColumnRole.EVENTS) or outcomes) if profile.has(*RATE_SIZES) else []
        for role in OUTCOME_ROLES:
            profile.roles.pop(role, None)
    else:
        outcomes = _likely_outcomes(profile)
        _find_size(profile, outcomes)
        outcomes = [name for name in outcomes if name in profile.free()]
        events = _likely_events(profile, outcomes)
    profile.give(ColumnRole.EVENTS, events)
    if outcomes:
        profile.roles[ColumnRole.OUTCOME] = [name for name in outcomes if name not in events]


def _likely_outcomes(profile: Profile) -> list[str]:
    """Columns of unknown name are outcomes beside one that surely is, or where there is nothing else."""
    free = [name for name in profile.free() if _may_be_outcome(name)]
    numbers = [name for name in free if _is_measured(profile, name) and not _is_the_treatment(profile, name)]
    known = [name for name in numbers if sense(name) in (Sense.ACTION, Sense.MEASURE)]
    known += _markers(profile, known)
    unknown = [name for name in numbers if sense(name) is Sense.UNKNOWN]
    if not known and (len(unknown) > 1 or any(sense(name) is Sense.TRAIT for name in numbers)):
        return []
    found = [name for name in profile.free() if name in known or name in unknown]
    return sorted(found, key=lambda name: (name in unknown, sense(name) is not Sense.ACTION))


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
    measured = profile.is_binary(name) or profile.is_number(name)
    if not measured or profile.is_date(name) or is_marker(name, profile.sample[name]):
        return False
    return sense(name) in (Sense.ACTION, Sense.MEASURE) or not profile.is_serial(name)


def _is_the_treatment(profile: Profile, name: str) -> bool:
    """A column that never varies within a variant, such as the price shown, measures nothing."""
    if sense(name) is Sense.ACTION or says(name, MONEY) or len(profile.sample) < 20:
        return False
    arms = profile.given(ColumnRole.EXPERIMENT, ColumnRole.VARIANT)
    sample = profile.sample[name]
    if sample.blank.any() or profile.groups([*arms, name], profile.sample) > profile.groups(arms, profile.sample):
        return False
    return sample.distinct > 1 or profile.table[name].distinct == 1  # a sample may miss a rare outcome


def _markers(profile: Profile, known: list[str]) -> list[str]:
    """Columns such as `clicked_at`, filled only for those who did it, where no other column says the same."""

    def is_outcome(name: str) -> bool:
        if action := timed_action(name):
            wanted = not any(same_action(action, other) for other in known)
        else:
            wanted = is_id_of(name, ORDER) and not known
        blank = profile.sample[name].matches(BLANK)
        return wanted and bool(np.mean(blank) >= 0.02) and is_marker(name, profile.sample[name])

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
