"""Outcomes that are not numbers: a time or an x where something happened, or a word for what did."""

from ...cells import Column
from ...values.dates import WEEKDAYS, dated
from ...values.numbers import BLANK, numeric, truth
from ...vocabulary import reads
from .headings import ORDER, Sense, is_id_of, says, sense, timed_action

MOST_WORDS = 30
NOTHING = r"(?:no|not|non|never|did ?n[o']?t)\b.*|(?:no|not|non)_.*|nothing|lost|lose|fail(?:ed|ure)?|ignored?|pending"
DURATION = r"\d+:\d\d:\d\d(?:\.\d+)?"


def is_marker(name: str, sample: Column) -> bool:
    """Whether an outcome's cells only mark that it happened, with a time, an x or an order's id."""
    filled = sample[~sample.matches(BLANK)]
    if is_id_of(name, ORDER) or not len(filled):
        return is_id_of(name, ORDER)
    if numeric(filled).mean() > 0.5:
        return reads(name, ".* (?:at|date|timestamp|ts)") and dated(filled).mean() > 0.5
    clock = filled.matches(rf"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?|(?:{'|'.join(WEEKDAYS)})[a-z]*")
    return bool(filled.matches("x").all() or (dated(filled) | (clock & bool(timed_action(name)))).mean() > 0.5)


def is_duration(name: str, sample: Column) -> bool:
    """Whether a column holds lengths of time such as 0:03:20."""
    is_headed = says(name, r"duration|length|time (?:on|in|spent|to)|(?:watch|dwell|session) time")
    return is_headed and bool(sample.matches(DURATION).any() and sample.matches(f"{DURATION}|{BLANK}").all())


def is_worded(name: str, sample: Column) -> bool:
    """Whether a column says in words what happened, such as "view" or "click"."""
    is_few = sample[~sample.matches(BLANK)].distinct <= MOST_WORDS
    return is_words(sample) and is_few and not is_marker(name, sample) and not is_duration(name, sample)


def is_words(sample: Column) -> bool:
    """And not numbers, nor yes and no."""
    filled = sample[~sample.matches(BLANK)]
    return len(filled) > 0 and bool((numeric(filled) | (truth(filled) >= 0)).mean() < 0.5)


def words_in(column: Column) -> list[str]:
    """The words that say that something happened, each in its first spelling."""
    kept = column.compact()
    each = Column.of(kept.values.to_series())
    each = each[~each.matches(f"{BLANK}|{NOTHING}")]
    first = dict(zip(reversed(each.folded.text), reversed(each.text), strict=True))
    return [word for word in dict.fromkeys(each.text) if word in first.values()]


def names_actions(name: str, sample: Column) -> bool:
    """Whether a column of words is an outcome, and not a trait such as the channel."""
    is_headed = reads(name, r"(?:user |event )?(?:action|event|outcome|result|status|response)(?: name| type)?")
    if not (is_headed or sense(name) is Sense.ACTION) or not is_worded(name, sample):
        return False
    is_channel = not is_headed and not sample.matches(NOTHING).any()  # "signup_source" holds "paid" and "organic"
    return sample.distinct > 1 and not is_channel and any(sense(word) is Sense.ACTION for word in words_in(sample))
