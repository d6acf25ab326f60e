"""In a table of counts, the columns that hold the outcomes."""

import re

import numpy as np

from ...wording import quoted
from ..nouns import ACTIVITY, is_money, is_per_order, may_repeat, negates, orders_among, size_unit
from ..problems import Ambiguity, Choice
from ..roles import OUTCOME_ROLES, SPREADS, VALUE_ROLES, ColumnRole
from ..values.numbers import BLANK, digits, percent
from ..vocabulary import OUTCOMES, Hint, has, is_exact, meaning, normal, reads, subject, suggesting
from .profiles import Profile

# The values of models that have no other name than their column's.
PLAIN_VALUES = [role for role in VALUE_ROLES if role not in list(ColumnRole)]
WHOLE = r"\d+(?:[.,]0{1,2})?|[1-9]\d{0,2}(?:[., '’]\d{3})+"
FRACTION = r"0?[.,]\d*[1-9]\d*|0(?:[.,]0+)?|\d(?:[.,]\d+)?e-\d+"
BARE_PERCENTAGE = r"\d*[.,](?:\d\d?|\d{4,})|0[.,]\d+"

# "Share clicks" and "clicks on share" are outcomes, but "share of clicks" and "expected clicks" are about one.
NAMES_AN_OUTCOME = rf".* (?:{OUTCOMES})|(?:{OUTCOMES}) (?:on|at|to|in) .*|(?=\w+ed )(?:{OUTCOMES}) .*"
ABOUT_AN_OUTCOME = (
    has("of|per|from|by|view through|all conv|prior|previous|pre(?! orders?)|pct|avg|average|mean|median|expected")
    + rf"|(?:target|required|needed|min|max|lower|upper|diff|difference|delta|lift|uplift|cost|value) (?:{OUTCOMES})"
)
# Things that were done, by their grammar: "demos", "quotes requested". But these describe a test or a variant.
DONE = has(r"\w{2,}[a-rtv-z]s|\w{3,}ed")
DESCRIPTIVE = has(
    "(?:sec|second|min|minute|hour|day|week|month|year|word|char|character|letter|pixel|image|field|step|slot|page|option"
    "|variant|arm|test|point|star|column|row|item|product|price|store|note|odd|analysi|seed)s?|planned|started|ended"
    "|estimated|predicted|projected|adjusted|incremental|extra|excluded|speed"
)
NEVER_COUNTS = (
    *SPREADS,
    ColumnRole.VARIANT,
    ColumnRole.EXPERIMENT,
    ColumnRole.FAILURES,
    ColumnRole.USER,
    Hint.LABEL,
    Hint.PERIOD,
)
STDERR = "stderr|se|sem|err|error"
CUSTOMERS = r"(?:new |free )?(?:trials|customers|subscribers|members|accounts)|trials? \w+|\w+ (?:created|acquired)"


def find_outcomes(profile: Profile) -> Ambiguity | None:
    """Counts come first. A rate, a bare mean or a column of unknown name is used only for want of them."""
    for name in profile.roles.pop(ColumnRole.OUTCOME, []):
        profile.roles.setdefault(_role_by_cells(profile, name), []).append(name)
    for role in SPREADS:
        profile.give(role, profile.amounts(role))
    if not profile.outcomes_are_mapped and profile.has(ColumnRole.COST):
        profile.give(ColumnRole.CONVERSION_VALUE, filter(is_money, profile.amounts(ColumnRole.TOTAL)), 1)
    if profile.has(*OUTCOME_ROLES):
        _as_events_over_exposure(profile)
        return None

    for value in PLAIN_VALUES:
        profile.give(value, profile.amounts(value))
    rates = _find_counts(profile)
    if not profile.has(ColumnRole.VISITORS):
        return None
    _find_sums(profile)
    _find_means(profile)
    if all(map(profile.is_empty, profile.given(ColumnRole.CONVERSIONS, ColumnRole.EVENTS))):
        rates += profile.amounts(ColumnRole.RATE)
        profile.give(ColumnRole.RATE, (name for name in profile.free() if name in rates))
    _find_any_outcome(profile)
    return _count_or_money(profile)


def _role_by_cells(profile: Profile, name: str) -> ColumnRole:
    """For a column that the user calls an outcome, and no more."""
    role = meaning(name).role
    if role in (ColumnRole.MEAN, ColumnRole.RATE, ColumnRole.TOTAL, ColumnRole.EVENTS):
        return ColumnRole(role)
    if is_per_order(name):
        return ColumnRole.MEAN
    return ColumnRole.RATE if _is_rate(profile, name) else ColumnRole.CONVERSIONS


def _as_events_over_exposure(profile: Profile) -> None:
    """Where the only size is an exposure or a time, what the user calls conversions are events."""
    has_share = profile.has(ColumnRole.VISITORS, ColumnRole.FAILURES, ColumnRole.COST)
    if not has_share and profile.has(ColumnRole.EXPOSURE, ColumnRole.TOTAL_TIME):
        profile.give(ColumnRole.EVENTS, profile.roles.pop(ColumnRole.CONVERSIONS, []))


def _find_counts(profile: Profile) -> list[str]:
    """Give conversions and events their roles, and return the columns that are named like them but hold rates."""
    steps = [name for name in profile.free() if name in profile.table.funnel]
    headed = profile.amounts(ColumnRole.CONVERSIONS, ColumnRole.EVENTS)
    named = steps or [name for name in profile.free() if name in headed or _is_outcome_after_all(profile, name)]
    named = [name for name in named if not any(negates(name, other) for other in named)]
    rates = [name for name in named if _is_rate(profile, name)]
    counts = [name for name in named if name not in rates]
    if profile.has(ColumnRole.VISITORS, ColumnRole.FAILURES, ColumnRole.COST):
        events = suggesting(counts, ColumnRole.EVENTS)
        profile.give(ColumnRole.CONVERSIONS, (name for name in counts if name not in events))
    profile.give(ColumnRole.EVENTS, (name for name in counts if name in profile.free()))
    return rates


def _is_outcome_after_all(profile: Profile, name: str) -> bool:
    """A count under a heading in which some word suggests another role, or none does."""
    if is_exact(name) or meaning(name).role in NEVER_COUNTS:
        return False
    if meaning(name).role in (Hint.UNKNOWN, ColumnRole.SEGMENT):
        fits = reads(name, DONE) and not reads(name, DESCRIPTIVE)
    else:
        fits = reads(name, CUSTOMERS) or (reads(name, NAMES_AN_OUTCOME) and not reads(name, ABOUT_AN_OUTCOME))
    return fits and _is_count(profile, name)


def _find_sums(profile: Profile) -> None:
    """A count that comes with its own spread is a sum over people, and so is a bare "sum" that is no count."""
    # A bare standard error beside a count is usually that of its rate, which the count gives anyway.
    spreads = {subject(name) for name in profile.given(*SPREADS) if subject(name) or not reads(name, has(STDERR))}
    squares = {subject(name) for name in profile.given(ColumnRole.SUM_SQUARES)}
    counts = profile.roles.pop(ColumnRole.CONVERSIONS, [])
    is_lone = len(counts) == 1 and not profile.amounts(ColumnRole.MEAN, ColumnRole.TOTAL, Hint.SPEND)
    if is_lone and "" in spreads and not any(map(is_per_order, profile.free())):
        spreads.add(subject(counts[0]))
    sums = [name for name in counts if subject(name) in squares or (subject(name) in spreads and may_repeat(name))]
    for name in profile.amounts(Hint.UNKNOWN):
        if reads(name, has("sum|total") if profile.has(*SPREADS) else "sum"):
            (sums if profile.has(*SPREADS) or not _is_count(profile, name) else counts).append(name)
    profile.give(ColumnRole.CONVERSIONS, (name for name in counts if name not in sums))
    totals = profile.amounts(ColumnRole.TOTAL, Hint.SPEND)
    if profile.has(ColumnRole.COST):
        totals = [name for name in totals if meaning(name).role != Hint.SPEND]
    profile.give(ColumnRole.TOTAL, (name for name in profile.free() if name in sums or name in totals))


def _find_means(profile: Profile) -> None:
    """Without a spread a mean is of little use, unless it is the only word on money and the orders are known."""
    per_order = list(filter(profile.is_number, filter(is_per_order, profile.free())))
    per_order = [name for name in per_order if meaning(name).role not in (*SPREADS, ColumnRole.RATE)]
    means = [name for name in profile.free() if name in per_order or name in profile.amounts(ColumnRole.MEAN)]
    if profile.has(*SPREADS):
        profile.give(ColumnRole.MEAN, means)
    elif orders_among(profile.given(ColumnRole.CONVERSIONS)) and not profile.has(ColumnRole.TOTAL, ColumnRole.COST):
        profile.give(ColumnRole.MEAN, filter(is_money, means), 1)
        profile.give(ColumnRole.MEAN, per_order, 1)
    if not any(reads(name, "sum") for name in profile.given(ColumnRole.CONVERSIONS)):
        profile.give(ColumnRole.MEAN, filter(is_exact, means))
    if not profile.has(*OUTCOME_ROLES):
        profile.give(ColumnRole.RATE, (name for name in means if _is_share(profile, name)))


def _find_any_outcome(profile: Profile) -> None:
    if not profile.has(*OUTCOME_ROLES):
        profile.give(ColumnRole.MEAN, profile.amounts(ColumnRole.MEAN))
    if profile.has(*OUTCOME_ROLES):
        return
    unknown = [name for name in profile.amounts(Hint.UNKNOWN) if not reads(name, r"column \d+")]
    if profile.has(*SPREADS):
        profile.give(ColumnRole.MEAN, unknown)
        return
    worded = [name for name in profile.amounts(Hint.UNUSED) if _names_an_action(name)]
    profile.give(ColumnRole.CONVERSIONS, (name for name in (*unknown, *worded) if _is_count(profile, name)))
    if not profile.has(*OUTCOME_ROLES) and size_unit(profile.roles[ColumnRole.VISITORS][0]) == size_unit("people"):
        activity = (name for name in profile.amounts(ColumnRole.VISITORS) if reads(name, has(ACTIVITY)))
        profile.give(ColumnRole.CONVERSIONS, filter(may_repeat, activity))


def _names_an_action(name: str) -> bool:
    is_action = reads(name, has(OUTCOMES)) or reads(name, r"share|bid|\w+ change")
    return is_action and not reads(name, ABOUT_AN_OUTCOME)


def _count_or_money(profile: Profile) -> Ambiguity | None:
    """Whole "sales" are a count beside revenue or a rate, and money beside a count of orders or a spread."""
    totals = profile.given(ColumnRole.TOTAL)
    name = next((name for name in totals if reads(name, "(?:total |sum of )?sales") and _is_count(profile, name)), None)
    if not name or profile.has(*SPREADS) or orders_among(profile.given(ColumnRole.CONVERSIONS)):
        return None
    counts = profile.given(ColumnRole.CONVERSIONS)
    others = [other for other in totals if other != name]
    if not any(map(is_money, others)) and not any(_is_its_rate(profile, name, rate) for rate in profile.table.columns):
        answers: dict[str, dict[str, list[str]]] = {
            "How many sales there were": {ColumnRole.CONVERSIONS: [*counts, name], ColumnRole.TOTAL: others},
            "An amount of money": {ColumnRole.CONVERSIONS: counts, ColumnRole.TOTAL: totals},
        }
        problem = f"{quoted(name)} holds whole numbers, which could be a count or an amount of money."
        return Choice(f"What does {quoted(name)} hold?", problem, name, answers)
    for role in (ColumnRole.TOTAL, ColumnRole.CONVERSIONS):
        profile.roles.pop(role, None)
    rates = profile.roles.pop(ColumnRole.RATE, [])
    profile.give(ColumnRole.RATE, (rate for rate in rates if not _is_its_rate(profile, name, rate)))
    profile.give(ColumnRole.CONVERSIONS, [*counts, name])
    profile.give(ColumnRole.TOTAL, others)
    return None


def _is_its_rate(profile: Profile, count: str, rate: str) -> bool:
    """Whether a column shows this count as a percentage of the visitors."""
    if profile.share(rate, percent) <= 0.5:
        return False
    written = (re.sub(r"[^\d.]", "", cell.replace(",", ".")) for cell in profile.sample[rate].text)
    shown = np.array([float(cell) if re.fullmatch(r"\d+\.?\d*", cell) else np.nan for cell in written])
    with np.errstate(all="ignore"):
        exact = 100 * digits(profile.sample[count]) / digits(profile.sample[profile.roles[ColumnRole.VISITORS][0]])
        return bool(np.mean(np.abs(shown - exact) <= 0.5) > 0.5)


def _is_rate(profile: Profile, name: str) -> bool:
    """An outcome's name over cells such as 4.9% or 0.049, or "Conversion" over 4.9."""
    if profile.share(name, percent) > 0.5:
        return True
    cells = profile.sample[name].folded
    rate = f"{FRACTION}|{BARE_PERCENTAGE}" if normal(name) == "conversion" else FRACTION
    return bool(cells.matches(f"|{rate}").all() and cells.matches(r".*(?:[.,]0*[1-9]|e-).*").any())


def _is_share(profile: Profile, name: str) -> bool:
    """The average of a yes or a no, such as "Average of converted"."""
    about = subject(name)
    return meaning(about).role == ColumnRole.CONVERSIONS and not may_repeat(about) and _is_rate(profile, name)


def _is_count(profile: Profile, name: str) -> bool:
    """Whole numbers that are hardly ever above the visitors."""
    cells = profile.sample[name]
    if not profile.has(ColumnRole.VISITORS) or not profile.is_number(name) or profile.is_serial(name):
        return False
    if not cells.matches(f"{WHOLE}|{BLANK}").all():
        return False
    return float((digits(cells) > digits(profile.sample[profile.roles[ColumnRole.VISITORS][0]])).mean()) < 0.1
