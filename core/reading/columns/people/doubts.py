"""The questions that only a table of people raises. Each answer is a mapping."""

import numpy as np

from ....people.kinds import Kind
from ....wording import listed, quoted
from ...problems import Choice
from ...roles import ColumnRole
from ...values.numbers import BLANK, digits, truth
from ...vocabulary import meaning, reads
from ..profiles import Profile
from .balance import MOST_COMPARED
from .headings import MONEY, ORDER, Sense, is_id_of, is_place, kind_of, says, sense
from .measures import BOUGHT
from .rows import lists_orders, nested_places
from .variants import MOST_ANSWERS

FEWEST_TO_TELL = 20  # rows, for "everyone bought" not to be chance
OF_ONE_ORDER = rf"(?:{ORDER}|basket|cart) (?:value|amount|total)"
WAIT_ENDED = r"(?:is )?cens(?:or\w*)?|event|(?:event )?observed"


def doubt_outcomes(profile: Profile) -> Choice | None:
    """The first doubt about the outcomes that were guessed."""
    if not profile.has(ColumnRole.OUTCOME):
        return _unfinished_waits(profile) or _no_outcome(profile)
    return _only_buyers(profile) or _unfinished_waits(profile) or _unexplained_blanks(profile)


def doubt_unit(profile: Profile) -> Choice | None:
    """If shops were assigned, their customers are not independent, and counting them would overstate the evidence."""
    people = [name for name in profile.given(ColumnRole.USER) if name not in profile.stated and not is_place(name)]
    if not people or not (places := nested_places(profile)):
        return None
    person, place = quoted(people[0]), quoted(places[0])
    problem = f"Everyone with the same {place} is in the same variant, as if whole groups had been assigned."
    answers = {f"Each {place} as a whole": {"user": places[:1]}, f"Each {person} separately": {"user": people}}
    return Choice("What was put in a variant?", problem, places[0], answers)


def _no_outcome(profile: Profile) -> Choice | None:
    """Outcomes tend to be the last columns."""
    numbers = [name for name in reversed(profile.free()) if profile.is_number(name) or profile.is_binary(name)]
    numbers = [name for name in numbers if sense(name) is not Sense.BOOKKEEPING and not profile.is_serial(name)]
    numbers.sort(key=lambda name: sense(name) is not Sense.UNKNOWN)
    if not numbers or not profile.has(ColumnRole.VARIANT):
        return None
    problem = f"No column was recognised for the outcome. The columns are {listed(profile.table.columns, 12)}."
    answers = {quoted(name): {"outcome": [name]} for name in numbers[:MOST_ANSWERS]}
    return Choice("Which column holds what people did during the test?", problem, numbers[0], answers)


def _only_buyers(profile: Profile) -> Choice | None:
    """A list of orders lacks those who did not buy, and a variant may win precisely by having more buyers."""
    sample, outcomes = profile.sample, profile.given(ColumnRole.OUTCOME)
    money = next((name for name in outcomes if says(name, MONEY)), None)
    spent = money or next((name for name in outcomes if says(name, "total|value|quantity|qty|items")), None)
    if not spent:
        return None
    paying = (np.nan_to_num(digits(sample[spent])) > 0).mean()
    has_orders = paying >= 0.9 and any(lists_orders(profile, name) for name in sample.columns)  # some are free
    if not has_orders and not (money and paying == 1 and _all_bought(profile, money)):
        return None
    problem = (
        "Every row is a purchase, so the file does not say how many visitors bought nothing. A variant with more "
        "buyers could look worse. For a verdict on revenue, export one row for every visitor."
    )
    answers = {"Yes, compare what buyers spent": {"outcome": [spent]}}
    return Choice("Is this a test among buyers only?", problem, spent, answers)


def _all_bought(profile: Profile, money: str) -> bool:
    """Amounts above zero may be anyone's. A flag, a heading, or people who have one row or several shows purchases."""
    sample, outcomes = profile.sample, profile.given(ColumnRole.OUTCOME)
    if len(sample) < FEWEST_TO_TELL:
        return False
    if actions := [name for name in outcomes if sense(name) is Sense.ACTION]:
        return any(reads(name, BOUGHT) and (truth(sample[name]) == 1).all() for name in actions)
    if reads(money, OF_ONE_ORDER):
        return True
    buyers = [name for name in profile.given(ColumnRole.USER) if not is_place(name)]
    if not buyers or not profile.has(ColumnRole.DATE) or not says(money, "revenue|amount|spen[dt]"):
        return False
    rows = profile.table[buyers[0]][:MOST_COMPARED].text.value_counts()
    return 0.1 < (rows == 1).mean() < 0.95


def _unfinished_waits(profile: Profile) -> Choice | None:
    """Tools disagree on whether 1 marks the finished waits or the others, so only the user can say."""
    if profile.has(ColumnRole.EVENTS):
        return None
    columns = profile.table.columns
    times = [name for name in columns if says(name, "(?:fu|surv)?time|duration|days|wait") and profile.is_number(name)]
    if not times:
        return None
    ended = f"{WAIT_ENDED}|status" if reads(times[0], "(?:fu|surv ?)?time") else WAIT_ENDED
    mark = next((name for name in columns if reads(name, ended) and profile.is_binary(name)), None)
    if not mark:
        return None
    problem = f"{quoted(times[0])} looks like a wait, and {quoted(mark)} like a mark of whether it ended."
    answers: dict[str, dict[str, list[str]]] = {
        "The wait ended: compare mean waits": {"events": [mark], "total_time": times[:1]},
        "Something else: compare how often it is 1": {"outcome": [mark]},
    }
    return Choice(f"What does a 1 in {quoted(mark)} mean?", problem, mark, answers)


def _unexplained_blanks(profile: Profile) -> Choice | None:
    """An amount with blanks and no zeros, under a name that does not say what it is, and nothing else to go by."""
    name, *others = profile.given(ColumnRole.OUTCOME) or [""]
    if not name or any(sense(other) is not Sense.UNKNOWN for other in others) or kind_of(name) is not Kind.UNKNOWN:
        return None
    cells = profile.sample[name]
    is_amount = profile.is_number(name) and not profile.is_binary(name) and not profile.is_date(name)
    if not is_amount or meaning(name).role == ColumnRole.USER or is_id_of(name, ORDER):
        return None
    if cells.matches(BLANK).mean() < 0.1 or (digits(cells) == 0).any():
        return None
    rest = {"outcome": others} if others else {}
    answers = {
        "None: count it as zero": {"total": [name], **rest},
        "Not known: leave those people out": {"mean": [name], **rest},
    }
    problem = f"{quoted(name)} is blank for many people, and zero for none."
    return Choice(f"What does a blank in {quoted(name)} mean?", problem, name, answers)
