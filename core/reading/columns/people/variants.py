"""Which column of a table of people is the variant. Many things about a person have two values, so that is no claim."""

import math
import string
from enum import IntEnum, auto

import pandas as pd

from ....wording import listed, quoted
from ...cells import Column
from ...problems import MAX_VARIANTS, Choice
from ...roles import ColumnRole
from ...values.numbers import BLANK
from ...vocabulary import Hint, meaning, reads
from ..names import doubt_variant
from ..profiles import Profile
from .headings import Sense, is_about_the_person, says, sense

MOST_UNNAMED = 12  # variants, in a column whose heading does not say that it holds them
MOST_ANSWERS = 4
SAME_SPLIT = 0.75  # the share of rows in which two columns must agree to be one assignment

ARMS = "control|ctrl|holdout|placebo|treatment|treated|variant|variation|exposed"
LOOSE_ARMS = "test|baseline|original"  # an account may be a test, and a plan the baseline
NO_ARMS = r"test|train(?:ing)?|val(?:id(?:ation)?)?|prod(?:uction)?|staging|real"  # a data set's or a server's kind
SPLIT = "variant|variation|arm|treatment|treated|treat|trt|bucket|ab|grp|split"
FILLER = "is|in|was|flag|flg|ind|indicator|dummy|key|id|group|assigned|assignment|first|test"
DESIGN = (
    "page|layout|design|theme|colou?r|button|cta|banner|headline|copy|text|messages?|subject|email|template|creative"
    "|ad|offer|promo|promotion|pricing|flow|checkout|ui|algorithm|algo|model|ranker|strategy|policy|style|test"
    "|experiment|exp|feature|intervention"
)
SWITCH = r"promo(?:tion)?|intervention|is test|(?:ad )?campaign|.*\b(?:feature|flag) (?:enabled|on|flag)|.+ assigned"
AS_SERVED = "shown|served|seen|displayed|received|delivered|actual|rendered|last"
A_GRADE = "type|grade|class|category|tier|size|rating|level|zone|section|block|band"


class Claim(IntEnum):
    """Why a column may be the variant, strongest first."""

    HEADED = auto()  # variant, test_group
    HOLDS_ARMS = auto()  # control and treatment
    LOOSELY_HEADED = auto()  # group, treatment_flag
    MAY_HOLD_ARMS = auto()  # base and test
    SWITCH = auto()  # test, promotion
    DESIGN = auto()  # checkout_page
    LETTERED = auto()  # A, B and C
    PROJECT = auto()  # campaign


def find_variant(profile: Profile) -> Choice | None:
    """Give the role to the column with the best claim, in place of any guess made for a table of counts."""
    if not profile.stated.isdisjoint(profile.given(ColumnRole.VARIANT)):
        return None
    guessed = profile.roles.pop(ColumnRole.VARIANT, [])
    experiments = [name for name in profile.given(ColumnRole.EXPERIMENT) if name not in profile.stated]
    claims = {
        name: (claim, says(name, AS_SERVED), _rank(name))
        for name in dict.fromkeys([*guessed, *profile.best(), *experiments])
        if (claim := _claim(profile, name))
    }
    if not claims:  # in a file for each variant, the column has one value
        profile.give(ColumnRole.VARIANT, (name for name in guessed if meaning(name).role == ColumnRole.VARIANT))
        return None
    first, *rivals = [name for name, claim in claims.items() if claim == min(claims.values())]
    profile.roles[ColumnRole.VARIANT] = [first]
    if first in experiments:
        del profile.roles[ColumnRole.EXPERIMENT]
    rivals = [name for name in rivals if not _is_same_split(profile, first, name)]
    if rivals and claims[first][0] is not Claim.HEADED:
        return _which([first, *rivals], f"{listed([first, *rivals])} could each name the variant.")
    return doubt_variant(profile)


def ask_for_variant(profile: Profile) -> Choice | None:
    """Where no column has a claim, those with a few values are the possible answers."""
    names = [*profile.given(ColumnRole.EXPERIMENT, ColumnRole.SEGMENT, ColumnRole.OUTCOME), *profile.best()]
    few = [name for name in names if 1 < profile.sample[name].distinct <= MOST_UNNAMED]
    few = [name for name in few if sense(name) not in (Sense.ACTION, Sense.MEASURE) or profile.is_text(name)]
    few.sort(key=lambda name: (is_about_the_person(name), profile.sample[name].distinct))
    problem = f"No column was recognised for the variant. The columns are {listed(profile.table.columns, 12)}."
    return _which(few, problem) if few else None


def _which(names: list[str], problem: str) -> Choice:
    answers = {quoted(name): {str(ColumnRole.VARIANT): [name]} for name in names[:MOST_ANSWERS]}
    return Choice("Which column says what each person was shown?", problem, names[0], answers)


def _rank(name: str) -> float:
    """The vocabulary's order of headings for a variant. Other headings are all alike."""
    return meaning(name).rank if meaning(name).role == ColumnRole.VARIANT else math.inf


def _claim(profile: Profile, name: str) -> Claim | None:
    heading, cells = meaning(name), profile.sample[name]
    if heading.role == ColumnRole.VARIANT and not heading.vague:
        return Claim.HEADED
    if not 1 < cells.distinct <= MAX_VARIANTS or profile.is_date(name) or cells.matches(NO_ARMS).all():
        return None
    values = sorted(set(cells[~cells.matches(BLANK)].folded.text))
    is_text, few = profile.is_text(name), len(values) <= MOST_UNNAMED
    is_backed = heading.role == ColumnRole.VARIANT and _holds_word(cells, LOOSE_ARMS)
    if not profile.is_number(name) and few and (is_backed or _holds_arms(profile, name, values)):
        return Claim.HOLDS_ARMS
    if heading.role == ColumnRole.VARIANT or (few and _is_headed_as_a_split(name, is_text=is_text)):
        return Claim.LOOSELY_HEADED
    if heading.role in (ColumnRole.EXPERIMENT, ColumnRole.CONTROL) and profile.has_control(name):
        return Claim.SWITCH
    if not few or (is_about_the_person(name) and not reads(name, ColumnRole.SEGMENT)):
        return None
    if not is_text:
        return Claim.SWITCH if reads(name, SWITCH) else None
    if _holds_word(cells, LOOSE_ARMS):
        return Claim.MAY_HOLD_ARMS
    if heading.role in (Hint.PROJECT, ColumnRole.EXPERIMENT):
        return Claim.PROJECT if heading.role == Hint.PROJECT else None
    if heading.role == Hint.LABEL or says(name, DESIGN) or [value[:3] for value in values] == ["new", "old"]:
        return Claim.DESIGN
    lettered = [value.split()[-1] for value in values] == list(string.ascii_lowercase[: len(values)])
    return Claim.LETTERED if (lettered and not says(name, A_GRADE)) or values == ["off", "on"] else None


def _holds_word(cells: Column, words: str) -> bool:
    return bool(cells.matches(rf"(?:.*[ _-])?(?:{words})(?:[ _\d-].*)?").any())


def _holds_arms(profile: Profile, name: str, values: list[str]) -> bool:
    """A control's name, or "No email" beside the emails that were sent."""
    cells = profile.sample[name]
    withheld = [value.removeprefix("no ") for value in values if value.startswith("no ")]
    given = any(value.endswith(f" {thing}") for thing in withheld for value in values if not value.startswith("no "))
    return _holds_word(cells, ARMS) or values == ["con", "exp"] or (given and reads(name, ColumnRole.SEGMENT))


def _is_headed_as_a_split(name: str, *, is_text: bool) -> bool:
    """Over numbers the heading must say no more than that: `treatment_flag`, but not `treatment_cost`."""
    if name.startswith("$feature/"):
        return True
    if is_text:
        return says(name, SPLIT) or (says(name, "version") and says(name, DESIGN))
    return reads(name, rf"(?:(?:{FILLER}) )*(?:{SPLIT})(?: (?:{FILLER}))*")


def _is_same_split(profile: Profile, first: str, second: str) -> bool:
    """As with a variant's id and its name, or the page that goes with it."""
    pairs = pd.crosstab(profile.sample[first].folded.codes, profile.sample[second].folded.codes).to_numpy()
    rows = pairs.sum()
    beyond_chance = len(set(pairs.argmax(axis=1))) > 1
    return beyond_chance and max(pairs.max(axis=0).sum(), pairs.max(axis=1).sum()) >= SAME_SPLIT * rows
