"""In a table of counts, the columns that hold the sizes and the outcomes."""

from ..roles import OUTCOME_ROLES, SIZE_ROLES, SPREADS, VALUE_ROLES, ColumnRole
from ..values.numbers import digits, percent
from ..vocabulary import SIZES, Hint, has, is_exact, normal, reads, suggesting
from .profiles import Profile

# The values of models that have no other name than their column's.
PLAIN_VALUES = [role for role in VALUE_ROLES if role not in list(ColumnRole)]
NOT_WHOLE = r".*(?:[.,]\d\d?|[.,]\d{4,}|%)|0[.,].*"
FRACTION = r"0?[.,]\d*[1-9]\d*|0"
BARE_PERCENTAGE = r"\d*[.,](?:\d\d?|\d{4,})|0[.,]\d+"


def find_sizes(profile: Profile) -> None:
    for role in SIZE_ROLES:
        profile.give(role, (name for name in profile.best(role) if name in _amounts(profile, role)), 1)
    if not profile.has(*SIZE_ROLES):
        profile.give(ColumnRole.FAILURES, _amounts(profile, ColumnRole.FAILURES), 1)
    if not profile.has(*SIZE_ROLES, ColumnRole.FAILURES):
        profile.give(ColumnRole.VISITORS, _unlikely_visitors(profile), 1)


def find_outcomes(profile: Profile) -> None:
    """Counts come first. A rate, a bare mean or a column of unknown name is used only for want of them."""
    if profile.has(ColumnRole.OUTCOME):
        outcomes = profile.roles.pop(ColumnRole.OUTCOME)
        profile.roles[ColumnRole.CONVERSIONS] = [*profile.given(ColumnRole.CONVERSIONS), *outcomes]
    for role in SPREADS:
        profile.give(role, _amounts(profile, role))
    if profile.has(*OUTCOME_ROLES):
        return

    for value in PLAIN_VALUES:
        profile.give(value, _amounts(profile, value))
    rates = _find_counts(profile)
    if profile.has(ColumnRole.VISITORS):
        _find_means(profile)
        if all(map(profile.is_empty, profile.given(ColumnRole.CONVERSIONS, ColumnRole.EVENTS))):
            rates += _amounts(profile, ColumnRole.RATE)
            profile.give(ColumnRole.RATE, (name for name in profile.free() if name in rates))
        _find_any_outcome(profile)


def _amounts(profile: Profile, *roles: str) -> list[str]:
    """A column under the contract's own name counts even if its cells are wrong, so that they are reported."""
    return [name for name in profile.free(*roles) if is_exact(name) or profile.is_number(name)]


def _unlikely_visitors(profile: Profile) -> list[str]:
    """Columns whose headings suggest something else first."""
    steps = _amounts(profile, ColumnRole.CONVERSIONS)
    mixed = [name for name in steps if reads(name, has("|".join(SIZES)))]
    bare = [name for name in _amounts(profile, ColumnRole.TOTAL, ColumnRole.USER) if reads(name, "total|user|visitor")]
    clicks = [name for name in steps if "clicks" in normal(name)]
    lead_to_a_page = len(clicks) == 1 and any("conver" in normal(name) for name in steps)
    return [*mixed, *bare, *_amounts(profile, ColumnRole.VISITORS), *(clicks if lead_to_a_page else [])]


def _find_counts(profile: Profile) -> list[str]:
    """Give conversions and events their roles, and return the columns that are named like them but hold rates."""
    steps = [name for name in profile.free() if name in profile.table.funnel]
    named = steps or _amounts(profile, ColumnRole.CONVERSIONS, ColumnRole.EVENTS)
    rates = [name for name in named if _is_rate(profile, name)]
    counts = [name for name in named if name not in rates]
    if profile.has(ColumnRole.VISITORS, ColumnRole.FAILURES):
        events = suggesting(counts, ColumnRole.EVENTS)
        profile.give(ColumnRole.CONVERSIONS, (name for name in counts if name not in events))
    profile.give(ColumnRole.EVENTS, (name for name in counts if name in profile.free()))
    return rates


def _find_means(profile: Profile) -> None:
    profile.give(ColumnRole.TOTAL, _amounts(profile, ColumnRole.TOTAL))
    means = _amounts(profile, ColumnRole.MEAN)
    profile.give(ColumnRole.MEAN, means if profile.has(*SPREADS) else filter(is_exact, means))


def _find_any_outcome(profile: Profile) -> None:
    if not profile.has(*OUTCOME_ROLES):
        profile.give(ColumnRole.MEAN, _amounts(profile, ColumnRole.MEAN))
    if profile.has(*OUTCOME_ROLES):
        return
    unknown = [name for name in _amounts(profile, Hint.UNKNOWN) if not reads(name, r"column \d+")]
    if profile.has(*SPREADS):
        profile.give(ColumnRole.MEAN, unknown)
    else:
        profile.give(ColumnRole.CONVERSIONS, (name for name in unknown if _is_count(profile, name)))


def _is_rate(profile: Profile, name: str) -> bool:
    """An outcome's name over cells such as 4.9% or 0.049, or "Conversion" over 4.9."""
    if profile.share(name, percent) > 0.5:
        return True
    cells = profile.sample[name]
    rate = BARE_PERCENTAGE if reads(name, "conversion") else FRACTION
    return bool(cells.matches(f"|{rate}").all() and cells.matches(r".*[.,]0*[1-9].*").any())


def _is_count(profile: Profile, name: str) -> bool:
    """Whole numbers that are hardly ever above the visitors."""
    cells, visitors = profile.sample[name], profile.sample[profile.roles[ColumnRole.VISITORS][0]]
    if cells.matches(NOT_WHOLE).any() or profile.is_serial(name):
        return False
    return float((digits(cells) > digits(visitors)).mean()) < 0.1
