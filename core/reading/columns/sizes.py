"""In a table of counts, the columns that the outcomes are measured against: visitors, exposure, time and cost."""

from ...wording import listed
from ..nouns import is_per_order, negates, orders_among
from ..problems import Choice
from ..roles import OUTCOME_ROLES, SIZE_ROLES, SPREADS, ColumnRole
from ..vocabulary import SIZES, Hint, has, is_exact, normal, reads
from .profiles import Profile

CURRENCY = "(?: (?:in )?[a-z]{3})?"
AD_SPEND = (
    "(?:(?:total|sum of) )?(?:(?:ads?|media|advertising|marketing|campaign) (?:spend|costs?)"
    f"|amount spent|ausgegebener betrag|importe gastado){CURRENCY}"
)
ANY_COST = f"(?:(?:total|sum of) )?(?:costs?|spen[dt]|kosten|ausgaben|cout|coste|costo|custo|gasto)(?: per)?{CURRENCY}"
ADVERTISING = has("impressions?|impr|impressionen|reach|cp[acm]|roas|ads?|adset|creative|keyword")
CAMPAIGN, MAILING = has("campaign|kampagne|campagne|channel|clicks"), has("sent|sends|delivered|recipients|users")
COUNT_OF = r"count(?:a| distinct)?(?: of)? (.+)|(.+) (?:count|size)"


def find_sizes(profile: Profile) -> None:
    """Beside a size that was stated, only the counts table's own names are taken for others."""
    is_stated = profile.has(*SIZE_ROLES, ColumnRole.FAILURES)
    for role in SIZE_ROLES:
        names = (name for name in profile.best(role) if name in profile.amounts(role))
        profile.give(role, (name for name in names if is_exact(name) or not is_stated), 1)
    _find_cost(profile)
    if not profile.has(*SIZE_ROLES):
        _find_failures(profile)
    if not profile.has(*SIZE_ROLES, ColumnRole.FAILURES):
        profile.give(ColumnRole.VISITORS, _unlikely_visitors(profile), 1)


def doubt_size(profile: Profile) -> Choice | None:
    """A change on the page is judged on all its views, and one behind the click only on those who clicked."""
    views = [name for name in profile.given(ColumnRole.VISITORS) if reads(name, "page ?views")]
    steps = profile.given(ColumnRole.CONVERSIONS)
    clicks = [name for name in steps if reads(name, "clicks")]
    if not views or not clicks or len(steps) < 2 or not profile.stated.isdisjoint([*views, *clicks]):
        return None
    later = listed(name for name in steps if name not in clicks)
    answers: dict[str, dict[str, list[str]]] = {
        "On the page, before the click": {ColumnRole.VISITORS: views},
        "Only after the click": {ColumnRole.VISITORS: clicks},
    }
    problem = f"{later} could be measured against {listed(views)} or against {listed(clicks)}."
    return Choice("Where did the variants begin to differ?", problem, views[0], answers)


def _find_cost(profile: Profile) -> None:
    """Only that of advertising: elsewhere a cost may be a voucher's, and "spend" the customers'."""
    if profile.outcomes_are_mapped:
        return
    numbers = [name for name in profile.free() if reads(name, f"{AD_SPEND}|{ANY_COST}") and profile.is_number(name)]

    def is_named(pattern: str) -> bool:
        return any(reads(name, pattern) for name in profile.table.columns)

    profile.give(ColumnRole.COST, (name for name in numbers if reads(name, AD_SPEND) and not is_named(MAILING)), 1)
    stands_alone = not profile.has(*SIZE_ROLES) and bool(profile.amounts(ColumnRole.CONVERSIONS))
    if is_named(ADVERTISING) or stands_alone or (is_named(CAMPAIGN) and not is_named(MAILING)):
        profile.give(ColumnRole.COST, numbers, 1)


def _find_failures(profile: Profile) -> None:
    """With the outcome that they are the rest of, since another outcome would have other failures."""
    numbers = list(filter(profile.is_number, profile.best()))
    outcomes = profile.given(*OUTCOME_ROLES) or numbers
    for failures, outcome in [(name, other) for name in numbers for other in outcomes if negates(name, other)][:1]:
        profile.give(ColumnRole.FAILURES, [failures])
        if not profile.has(*OUTCOME_ROLES):
            profile.give(ColumnRole.CONVERSIONS, [outcome])
    profile.give(ColumnRole.FAILURES, profile.amounts(ColumnRole.FAILURES), 1)


def _unlikely_visitors(profile: Profile) -> list[str]:
    """Columns whose headings suggest something else first."""
    steps = profile.amounts(ColumnRole.CONVERSIONS)
    mixed = [name for name in steps if reads(name, has("|".join(SIZES))) and len(steps) > 1]
    bare = [name for name in profile.amounts(ColumnRole.TOTAL, ColumnRole.USER) if reads(name, "total|user|visitor")]
    clicks = [name for name in steps if "clicks" in normal(name)]
    later = [name for name in (*steps, *profile.given(*OUTCOME_ROLES)) if name not in clicks]
    lead_to_a_page = len(clicks) == 1 and (any("conver" in normal(name) for name in later) or orders_among(later))
    return [
        *_counts_of_rows(profile),
        *mixed,
        *bare,
        *profile.amounts(ColumnRole.VISITORS),
        *(clicks if lead_to_a_page else []),
        *_orders_averaged_over(profile),
    ]


def _counts_of_rows(profile: Profile) -> list[str]:
    """A pivot table's "Count of converted", beside the sum or the average of the same column, counts everyone."""
    headings = {normal(name) for name in profile.table.columns}

    def is_summarised(name: str) -> bool:
        subject = " ".join(word for word in normal(name).split() if word not in ("count", "counta", "size", "of"))
        forms = (f"{word} of {subject}|{word} {subject}|{subject} {word}" for word in ("sum", "average", "avg", "mean"))
        return any(not headings.isdisjoint(form.split("|")) for form in forms)

    return [name for name in profile.best() if reads(name, COUNT_OF) and is_summarised(name)]


def _orders_averaged_over(profile: Profile) -> list[str]:
    has_average = any(map(is_per_order, profile.free(ColumnRole.MEAN, Hint.UNUSED))) and profile.amounts(*SPREADS)
    orders = orders_among(profile.amounts(ColumnRole.CONVERSIONS))
    return [orders] if has_average and orders else []
