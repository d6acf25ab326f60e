"""The roles in a table of people, and the doubts that only such a table raises."""

import string

import numpy as np

from ....wording import listed, quoted
from ...problems import Ambiguity
from ...questions import Unclear
from ...roles import OUTCOME_ROLES, ColumnRole
from ...values.numbers import BLANK, digits, truth
from ...vocabulary import Hint, is_exact, meaning, normal, reads
from ..profiles import Profile
from .headings import MONEY, ORDER, Sense, is_assignment_time, is_id_of, says, sense
from .outcomes import find_outcomes
from .rows import find_person

MOST_SEGMENTS = 12
ARM_WORDS = "control|ctrl|baseline|holdout|original|placebo|treatment|treated|variant|variation|test|exposed"
ARM = rf"(?:.*[ _-])?(?:{ARM_WORDS})(?:[ _\d-].*)?"
DESIGN = (
    "page|layout|design|theme|colou?r|button|cta|banner|headline|copy|message|subject|email|template|creative|ad|offer"
    "|promo|promotion|price|pricing|flow|checkout|ui|algorithm|algo|model|ranker|strategy|policy|style|ab|split|grp"
    "|variant|variation|arm|treatment|treat|test|experiment|bucket"
)


def person_columns(profile: Profile) -> Ambiguity | None:
    """Give the remaining roles, and say what stops the table from being read."""
    guessed = not profile.has(*OUTCOME_ROLES)
    _check_variant(profile)
    _prefer_assignment_date(profile)
    find_person(profile)
    find_outcomes(profile)
    segments = (name for name in profile.best(ColumnRole.SEGMENT) if is_exact(name) or profile.is_text(name))
    profile.give(
        ColumnRole.SEGMENT, (name for name in segments if 1 < profile.sample[name].distinct <= MOST_SEGMENTS), 1
    )
    return (_only_buyers(profile) or _unfinished_waits(profile)) if guessed else None


def _check_variant(profile: Profile) -> None:
    """Many things about a person have two values, so a column needs a better claim than that."""
    for name in profile.given(ColumnRole.VARIANT):
        if name not in profile.stated and not _looks_like_variant(profile, name):
            del profile.roles[ColumnRole.VARIANT]
    flags = (name for name in profile.best() if reads(name, "(?:is |in )?treat(?:ed|ment)?(?: flag| group)?|is test"))
    profile.give(ColumnRole.VARIANT, filter(profile.is_binary, flags), 1)
    numbered = (name for name in profile.best() if normal(name) == "promotion" and not profile.is_binary(name))
    profile.give(ColumnRole.VARIANT, (name for name in numbered if 1 < profile.sample[name].distinct <= 10), 1)


def _looks_like_variant(profile: Profile, name: str) -> bool:
    cells = profile.sample[name]
    if (
        meaning(name).role in (ColumnRole.VARIANT, Hint.LABEL, Hint.PROJECT, ColumnRole.EXPERIMENT, ColumnRole.CONTROL)
        or cells.matches(ARM).any()
    ):
        return True
    if sense(name) is Sense.TRAIT and normal(name) != ColumnRole.SEGMENT and not says(name, DESIGN):
        return False
    values = sorted(set(cells[~cells.blank].folded.text))
    lettered = [value.split()[-1] for value in values] == list(string.ascii_lowercase[: len(values)])
    return lettered or says(name, DESIGN) or values in (["new", "old"], ["off", "on"])


def _prefer_assignment_date(profile: Profile) -> None:
    if profile.stated.isdisjoint(profile.given(ColumnRole.DATE, ColumnRole.DAY)) and not any(
        map(is_assignment_time, profile.given(ColumnRole.DATE))
    ):
        for name in [name for name in profile.best() if is_assignment_time(name) and profile.is_date(name)][:1]:
            profile.roles.pop(ColumnRole.DAY, None)
            profile.roles[ColumnRole.DATE] = [name]


def _only_buyers(profile: Profile) -> Ambiguity | None:
    """A list of orders lacks those who did not buy, and a variant may win precisely by having more buyers."""
    sample, outcomes = profile.sample, profile.given(ColumnRole.OUTCOME)
    money = [name for name in outcomes if says(name, MONEY)]
    if not money or not all((np.nan_to_num(digits(sample[name])) > 0).all() for name in money[:1]):
        return None
    orders = [
        name
        for name in sample.columns
        if (is_id_of(name, ORDER) or reads(name, f"(?:{ORDER}) (?:date|time|timestamp)"))
        and not sample[name].matches(BLANK).any()
    ]
    bought = [
        name for name in outcomes if says(name, r"conver\w+|purchased?|bought") and (truth(sample[name]) == 1).all()
    ]
    if not orders and not (bought and len(sample) >= 20):
        return None
    problem = (
        "Every row is a purchase, so the file does not say how many visitors bought nothing. Export one row for "
        f"every visitor. To compare what buyers spent, and nothing else, name {quoted(money[0])} as the outcome."
    )
    return Ambiguity(problem, Unclear.MAPPING, column=money[0])


def _unfinished_waits(profile: Profile) -> Ambiguity | None:
    """Tools disagree on whether 1 marks the finished waits or the others, so only the user can say."""
    if profile.has(ColumnRole.EVENTS):
        return None
    columns = profile.table.columns
    marks = [name for name in columns if reads(name, r"(?:is )?cens(?:or\w*)?|event|(?:event )?observed")]
    times = [name for name in columns if says(name, "time|duration|days|wait") and profile.is_number(name)]
    if not (marks := list(filter(profile.is_binary, marks))) or not times:
        return None
    problem = (
        f"{listed(times[:1])} looks like a wait, and {listed(marks[:1])} like a mark of whether it ended. If 1 means "
        "that it ended, name the mark as the events and the wait as the total time. Otherwise name the outcome."
    )
    return Ambiguity(problem, Unclear.MAPPING, column=marks[0])
