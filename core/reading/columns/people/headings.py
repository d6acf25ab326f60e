"""What a heading says in a table of people, where `revenue` is one person's and `age` is no outcome."""

import re
from enum import Enum, auto
from itertools import pairwise

from ....people.kinds import Kind
from ...roles import ColumnRole
from ...vocabulary import has, meaning, normal, reads

ID = "id|uuid|guid|key|hash|no|number|code"
PERSON = (
    "user|usr|visitor|customer|cust|client|clnt|person|member|account|participant|subject|respondent|player"
    "|subscriber|patient|student|shopper|buyer|recipient|household|cookie|anonymous|distinct|driver|rider"
    "|employee|learner|donor|voter|guest|lead|contact|borrower|policy|reader|viewer|listener|kunden?|usuario|cliente"
)
SESSION = "session|visit|impression|auction|request|page ?view|hit"
ORDER = "order|transaction|txn|invoice|purchase|booking|receipt|payment|sale"
PLACE = (
    "store|shop|location|branch|outlet|restaurant|site|school|classroom|clinic|hospital|village|city|county|region"
    "|market|dma|geo|cluster|company|org|organi[sz]ation|workspace|merchant|seller|hotel|property|gym|warehouse"
)
SPAN = r"(?:\d+ ?)?(?:d|w|m|days?|weeks?|months?|mo|quarter|years?|yr|period)"

MONEY = (
    "revenue|rev|sales|salesin\\w+|gmv|profit|margin|spen[dt]|spending|amount|turnover|umsatz|ltv|arpu|earnings"
    "|donations?|deposits?|fares?|tips?|purch|ingresos|receita|(?:price|amount) paid|payment (?:value|sum)"
    "|(?:order|purchase|basket|cart|transaction|booking|lifetime|conversion) (?:value|total)|total (?:paid|price)"
)
COUNTS = (
    "orders|purchases|transactions|bookings|payments|donations|refunds|returns|items|quantity|qty|units"
    "|clicks|taps|views|page ?views|pages|sessions|visits|impressions|searches|events|plays|shares|likes|messages"
    "|downloads|errors|crashes|incidents|claims|tickets|complaints|rides|trips|minutes|seconds|hours"
)
READINGS = (
    r"rating|stars|\w*score|grade|nps|csat|satisfaction|latency|(?:load|response|wait|waiting|delivery) time|delay"
    r"|(?:time|days|hours|minutes|seconds) (?:to|until) \w+|rate|ctr|ratio|pct|percent|avg|average|mean|median|aov"
    "|max|highest"
)
BEHAVIOUR = (
    r"(?:time|duration|length) (?:on|in|of) \w+|duration|dwell|watch\w*|engag\w+|active|activity|steps?|depth|scroll\w*"
    r"|visit(?:ed)?|viewed|\w*rounds|appl(?:y|ication)|applied(?! \w+)|finished|confirm(?:ed)?|buy|sale|join(?:ed)?"
    r"|metric|kpi|result|target|y|value|weight (?:loss|gain|change)|^time$|^(?:d|day|week) ?\d+$"
)
DEEDS = (
    "enroll?|register|subscribe|install|open|submit|pay|buy|gave|donated?|voted|redeem(?:ed)?|won|preorder(?:s|ed)?"
    "|gekauft|kauf|compra|compro|convertido|achat|converti"
)
BEFORE = (
    r"pre(?! ?order)|pre(?:test|period|exp\w*)|prior|previous(?:ly)?|prev|past|baseline|ago|ltm|l ?\d+ ?d|lag(?:ged)?"
    r"|^before|before$|before (?:the )?(?:test|exp\w*|assignment|launch|start)|covariates?|cuped"
    f"|last {SPAN}|last (?:{ORDER}) (?:amount|value)|at (?:signup|start|assignment|entry)"
)
TRAITS = (
    r"age|alter|edad|idade|\w*birth|sex|gender|gendr|geschlecht|male|female|(?:wo)?mens|race|black|white|asian|hisp\w*"
    "|married|children|dependents|educ|education|senior|smoker|homeowner|urban|rural|weekend|holiday"
    "|mobile|desktop|ios|android|new(?! (?:page|design|layout|flow|checkout|feature))|newbie|returning|tenure|recency"
    "|seniority|zip|postcode|lat|latitude|long?|lng|longitude|area|(?:market|store|household|hh) ?size"
    r"|version|eligible|(?:f|x|v|feature|cov) ?\d+"
)
# A standing, which a test may change but more often finds.
STANDING = (
    r"(?:is|has) (?:an? )?(?:subscriber|referral|registered|verified)"
    r"|.*\b(?:loyalty|logged ?in\w*|accts|accounts|cards)\b.*|used (?:discount|bogo)"
)
BELONGINGS = "phone|handset|car|domain|provider|account"
MONTHS_BACK = r"\d+ ?(?:m|mo|mnth|months?|yr|years?)"
# These stay traits beside a word for money, as in "income amount", but not beside a deed, as in "credit card added".
FIRM_TRAITS = (
    r"income|salary|bal|balance|credit|propensity|probability|weight(?! (?:loss|gain|change))|p ?value|histor\w+"
    "|existing|initial|(?:days|weeks|months|years) since|(?:months|years) from"
)
DEED = r"(?!predicted|estimated|expected|stated|reported)\w{3,}ed"
# What someone was given: the treatment itself, and then words for how much of it they got.
GIVEN = (
    r"(?:discount|voucher|coupon|incentive|bonus) (?:amount|value|size|pct|percent)|predicted \w+.*"
    "|(?:(?:saw|got|has|is|shown|received) )?new (?:page|design|layout|flow|checkout|feature)"
)
DOSE = "exposed|exposure|treated|treat|treatment|assigned|delivered|received|shown|ads|price|discount"
CLOCK = "(?:.* )?(?:hour|day|weekday|dow|week|month|year)(?: of \\w+| no| number)?"
EARLIER_OR_LATER = "(?:is )?(?:post|after)(?: period)?"  # a flag that dates a row
BOOKKEEPING = (
    rf"(?:.* )?(?:id|uuid|guid|index|unnamed(?: \d+)?|row|rank)|.+ (?:{ID})|column \d+|session"
    rf"|.*(?:time ?stamp|\bts)|{EARLIER_OR_LATER}"
)
TIME = "at|on|date|time|timestamp|datetime|ts|dt"
ASSIGNMENT = (
    r"assign\w*|expos\w+|enrol\w*|entered|entry|bucket\w*|randomi[sz]\w+|allocat\w+|first seen"
    r"|(?:test|experiment|exp) (?:start|join)\w*"
)


class Sense(Enum):
    """What a column of numbers is, by its heading. Outcomes are listed in this order."""

    ACTION = auto()  # converted, clicks
    MEASURE = auto()  # revenue, rating, time on page
    UNKNOWN = auto()
    STANDING = auto()  # is_premium, calls_6_months
    TRAIT = auto()  # true before the test, or part of the treatment
    BOOKKEEPING = auto()


def says(name: str, words: str) -> bool:
    """Whether a heading holds one of some words."""
    return reads(name, has(words))


def sense(name: str) -> Sense:
    if reads(name, BOOKKEEPING):
        return Sense.BOOKKEEPING
    if says(name, BEFORE) or reads(name, GIVEN) or (says(name, FIRM_TRAITS) and not says(name, DEED)):
        return Sense.TRAIT
    if says(name, MONEY):
        return Sense.MEASURE
    if reads(name, STANDING):
        return Sense.STANDING
    if _action_in(name) or says(name, DEEDS):
        return Sense.ACTION
    if says(name, r"returning \d+ ?d\w*"):
        return Sense.MEASURE
    if says(name, f"{TRAITS}|{DOSE}") or meaning(name).role == ColumnRole.SEGMENT:
        return Sense.TRAIT
    if says(name, MONTHS_BACK) and not says(name, "after|within|next|first|post"):
        return Sense.STANDING
    if says(name, f"{COUNTS}|{READINGS}|{BEHAVIOUR}") or meaning(name).role == ColumnRole.TOTAL_TIME:
        return Sense.MEASURE
    if reads(name, r"(?:is|has) (?!.*ed\b).+"):  # "is premium", but not "has played"
        return Sense.STANDING
    return Sense.BOOKKEEPING if reads(name, CLOCK) else Sense.UNKNOWN


def _action_in(name: str) -> bool:
    """Word by word, since in a table of people `completed_max` is no summary made by another tool."""
    words = normal(name).split()
    phrases = [*words, *map(" ".join, pairwise(words))]
    return any(meaning(phrase).role == ColumnRole.CONVERSIONS for phrase in phrases)


def kind_of(name: str) -> Kind:
    if reads(name, "(?:is|has|had|did|any) .*|.* flag"):
        return Kind.UNKNOWN
    if says(name, "ltv|lifetime|cumulative|to date|running total"):
        return Kind.HIGHEST
    if says(name, READINGS):
        return Kind.READING
    return Kind.TOTAL if says(name, f"{MONEY}|{COUNTS}|count|num|number of|total|sum") else Kind.UNKNOWN


def is_id_of(name: str, things: str) -> bool:
    return reads(name, rf"(?:.* )?(?:{things})(?: pseudo)? ?(?:{ID})(?: hash)?|id (?:{things})")


def is_place(name: str) -> bool:
    """Whether a heading names something that holds many people, such as a shop."""
    return reads(name, f"(?:{PLACE})(?: ?(?:{ID}|name))?")


def is_about_the_person(name: str) -> bool:
    """Whether a heading names something that no test assigns, such as a device or an age."""
    return meaning(name).role == ColumnRole.SEGMENT or says(name, f"{TRAITS}|{FIRM_TRAITS}|{BEFORE}|{BELONGINGS}")


def is_stamp(name: str) -> bool:
    """Whether a column is likely to differ between any two of a person's real rows."""
    return is_id_of(name, f"{SESSION}|{ORDER}|event|row") or says(name, "time ?stamp|datetime|ts")


def is_assignment_time(name: str) -> bool:
    return says(name, ASSIGNMENT) and says(name, f"{TIME}|day|^first")


def timed_action(name: str) -> str:
    """What a heading such as `purchased_at` gives the time of, or "" if it is no such heading."""
    found = re.fullmatch(rf"(.+?)(?: (?:{TIME}|day))+(?: utc)?|(?:date|time)(?: of)? (.+)", normal(name))
    action = (found[1] or found[2]) if found else ""
    is_action = sense(action) is Sense.ACTION or says(action, "application|applied")
    return action if is_action and not says(action, "last|latest") else ""


def is_event_time(name: str) -> bool:
    """Whether a column says when whatever a row records took place."""
    return reads(name, f"(?:event|action|activity) (?:{TIME})(?: utc)?")


def same_action(first: str, second: str) -> bool:
    """As with "converted" and "conversion", or "signed up" and "signup"."""

    def stems(name: str) -> set[str]:
        return {word[:4] for word in normal(name).split()} - {"is", "has", "did", "flag"}

    return bool(stems(first)) and stems(first) - {"up"} == stems(second) - {"up"}
