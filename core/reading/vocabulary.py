"""What a column's name says about what it holds."""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from ..domain.counts import COLUMNS
from .roles import FROM_PEOPLE, SCOPE, SPENDING, ColumnRole

# Cells that stand for all segments, for a sum of rows, and for no name at all.
OVERALL = (
    r"(?i:\(?(?:all(?: (?:users|visitors|segments|devices|countries|traffic|platforms))?"
    r"|(?:grand )?totals?|overall|everyone|!?statsig_topline|topline|gesamt|alle)\)?)"
)
TOTAL_WORDS = r"(?:(?:grand |sub-? ?)?totals?|totale|totaal|gesamt(?:ergebnis|summe)?|summe|sum|итого|合計|总计)"
TOTAL = rf"{TOTAL_WORDS}(?: general| général)?(?:\s*:.*)?"
NAMELESS = r"|[-–—]+"

NAME = r"(?: (?:name|title|label|key|slug))?"
TEST = r"(?:test|ab|a b|ab test|exp|experiment|experimental)"
ALL = r"(?:(?:total|unique|all|number of|sum of|of|num|n) )*"
PEOPLE = (
    "user|visitor|customer|client|person|member|account|participant|subject|respondent|player|subscriber|student|unit"
)
SEGMENTS = (
    "segment|device|country|platform|browser|channel|region|os|audience|market|language|locale|source|medium"
    "|gender|age|placement|network|dimension|plan|tier|city|gerat|land|pays|user type|customer type"
)
# People first, then things that one person may have several of.
SIZES = (
    "visitors|besucher|visiteurs|visitantes|visitatori|bezoekers",
    "users|nutzer|utilisateurs|usuarios|participants",
    "sample size|uniques|people|subjects|units|trials|samples?|exposures|exposed|assigned|n|nobs",
    "delivered|deliveries",
    "recipients|sent|sends",
    "sessions|visits|sitzungen|sesiones|sessoes|visitas|visites",
    "impressions?|impr|imps|impressionen|impresiones",
    "page ?views|views|reach|reichweite|alcance|traffic|shown|attempts|observations"
    "|entrants|entered|visitor|customers|players|size",
)
OUTCOMES = (
    "conver(?:sions?|ted|ts?|ters|siones|soes|sies|sioni)|convs?|konversionen|success(?:es)?|goals|key events|results"
    "|click(?:s|ed|ers|throughs)?|klicks|clics|interactions|open(?:s|ed)|repl(?:y|ies|ied)|respon(?:ses?|ded)|yes"
    "|purchas(?:es?|ed|ers)|order(?:s|ed)?|transactions|buyers|bought|pa(?:id|yments?|yers)|book(?:ings?|ed)|kaufe"
    "|sign(?:ed)? ?ups?|regist(?:rations?|ered)|enroll?(?:ments?|ed)|(?:un)?subscri(?:bes?|bed|ptions?)|leads?"
    "|opt ?ins?|install(?:s|ed)?|download(?:s|ed)?|activat(?:ions?|ed)|upgrade[sd]?|renew(?:als?|ed)"
    "|complet(?:ions?|ed|es)|carts?|checkouts?|searches|view content|submi(?:ts|ssions|tted)|donations?|shares|likes"
    "|retention|retained|churn(?:s|ed)?|cancel(?:s|l?ed|l?ations?)|refund(?:s|ed)?|returns|bounce[sd]|errors|crashes"
    "|complaints|tickets|bestellungen|achats|commandes|compras|wins|won|hits|outcome"
    "|numerator|paying|acquisitions|applications|redeemed|redemptions|responders|taps|ergebnisse|resultados|pedidos"
)
# What other tools worked out, what it cost, and bookkeeping.
UNUSED = (
    "p ?value|p val|lift|uplift|improvement|change|diff(?:erence)?|delta|confidence|significan(?:t|ce)|ci|lower|upper"
    "|probability|chance|risk|z|median|min|max|expected|target|required|needed|mde|power|rank|share|position|frequency"
    "|costs?|budget|bid|cp[acml]|roas|roi|aov|order value|per (?:order|purchase|conversion|click)|view through"
    "|all conv|days running|row(?! labels)|index|unnamed|year|percentile|quartile"
)
STATISTIC = (
    r"\b(?:mean|avg|average|total|sum|of|squares?|squared|sq|sumsq|sd|std|stdev|stddev|dev|standard|deviation|variance"
    r"|var|stderr|se|error|per|user|visitor|value)+\b"
)


def has(words: str) -> str:
    return rf"(?:.* )?(?:{words})(?: .*)?"


def _count_of(things: str) -> str:
    """As pivot tables, SQL and pandas head a count."""
    count = "(?:distinct |unique )?(?:count|counta|countunique|nunique|cnt|number|num|no)(?: distinct| unique)?"
    return f"{count}(?: of)? (?:{things})|of (?:{things})|(?:{things}) (?:count|nunique|cnt)"


class Hint(StrEnum):
    """What a heading can suggest, short of a role."""

    LABEL = auto()  # may name the variants
    PROJECT = auto()  # may name the variants or the experiments
    PERIOD = auto()  # may split a variant's rows
    SPEND = auto()  # a person's outcome, but a campaign's cost
    UNUSED = auto()
    UNKNOWN = ""


class Term(NamedTuple):
    role: str
    pattern: str
    vague: bool = False  # such headings are used for other things too


class Meaning(NamedTuple):
    role: str  # a role or a Hint
    rank: int  # sorts the columns that could play one role, the likeliest first
    vague: bool = False


# The first term that fits decides, and among columns of one role the earlier term wins.
VOCABULARY = (
    Term(ColumnRole.SUM_SQUARES, has(r"sum (?:of )?(?:\w+ )?(?:squares?|squared|sq)|sumsq|ss")),
    Term(ColumnRole.SUM_SQUARES, r"(?!chi |r ).+ (?:squared|squares|sq)|(?:squared|squares of) .+|sum [a-z] ?2"),
    Term(ColumnRole.STDERR, has("stderr|std err(?:or)?|standard error|se") + "|sem"),
    Term(ColumnRole.SD, has("sd|std|stdev|stddev|std dev|st dev|standard deviation")),
    Term(ColumnRole.VARIANCE, has("variance") + r"|\w+ var"),
    Term(ColumnRole.DAY, f"days?(?: (?:number|no|index))?|(?:time|days?) since (?:start|launch)|{TEST} day"),
    Term(ColumnRole.VISITORS, _count_of(f"(?:(?:{PEOPLE}|session|visit|cookie|device)(?: pseudo)? ?)?u?ids?|email")),
    Term(ColumnRole.CONVERSIONS, _count_of("(?:order|transaction|purchase|booking) ?ids?|sales")),
    Term(ColumnRole.TOTAL, "(?:total|sum(?: of)?) order value|order value (?:total|sum)"),
    Term(Hint.UNUSED, has(UNUSED) + r"|\d+ pct"),
    Term(ColumnRole.ALLOCATION, "(?:planned |traffic |variant )?(?:allocation|weight|split)(?: pct)?|planned(?: pct)?"),
    Term(ColumnRole.CONTROL, r"is (?:control|baseline)(?: \w+)?|baseline|control (?:flag|variant)"),
    Term(ColumnRole.GOAL, "(?:winning |goal |metric |desired )?direction|better"),
    Term(ColumnRole.ROLE, "metric role"),
    Term(ColumnRole.STATUS, f"{TEST} (?:status|state)"),
    Term(ColumnRole.OWNER, f"(?:{TEST} )?owner(?: name)?|author|created by|team"),
    Term(ColumnRole.DESCRIPTION, f"(?:{TEST} )?(?:description|hypothesis)"),
    Term(ColumnRole.TOTAL_TIME, r"(?:total|sum) (?:wait(?:ing)? )?(?:time|wait|duration)(?: \w+)?"),
    Term(
        ColumnRole.EXPOSURE,
        "(?:total )?exposure(?: (?:time|hours|days|units))?|(?:person|user|device) (?:hours|days|years)",
    ),
    Term(
        ColumnRole.USER,
        f"(?:{PEOPLE})(?: pseudo)?(?: ?(?:id|uuid|key|hash|number|no))?|uid|(?:distinct|anonymous|cookie) id",
    ),
    Term(ColumnRole.USER, "id|uuid|email|(?:session|auction|visit|device) id"),
    Term(
        ColumnRole.VARIANT,
        f"(?:{TEST} |assigned )?(?:variant|variation|variante|arm|variacion|variacao|вариант)s?{NAME}",
    ),
    Term(ColumnRole.VARIANT, f"(?:{TEST} )?(?:variant|variation|arm) (?:id|number|no|index|code)"),
    Term(ColumnRole.VARIANT, f"(?:{TEST}|treatment|variant) (?:group|bucket|cell|version|condition){NAME}"),
    Term(
        ColumnRole.VARIANT,
        f"(?:group|gruppe|groupe|grupo|treatment|bucket|cell|condition|version|experience)(?:{NAME}| id)",
        vague=True,
    ),
    Term(
        ColumnRole.VARIANT,
        f"(?:branch|recipe|alternative|assignment|(?:user|split) (?:group|bucket)){NAME}",
        vague=True,
    ),
    Term(
        ColumnRole.EXPERIMENT,
        f"(?:(?:ab|a b|split) ?)?(?:experiment|experimento|test|exp|study|эксперимент)(?:name)?{NAME}",
    ),
    Term(
        ColumnRole.EXPERIMENT,
        rf"(?:\w+ ){{0,2}}{TEST} ?(?:id|name|key|number|no)|(?:feature )?flag(?: key| name)|feature flag",
    ),
    Term(Hint.PROJECT, f"(?:campaign|kampagne|campagne|feature|project|block){NAME}|campaign id"),
    Term(
        Hint.LABEL,
        f"(?:headline|subject line|creative|ad(?: ?set| group)?|option|design|combination|cohort"
        f"|(?:landing )?page|offer){NAME}",
    ),
    Term(Hint.LABEL, "name|label|row labels|flag"),
    Term(ColumnRole.METRIC, f"(?:metric|kpi|measure|metrik)(?:{NAME}| id)|(?:goal|event) name"),
    Term(
        ColumnRole.DATE,
        "(?:(?:event|report|exposure|assignment|visit|session|entry|as of) )?(?:date|day|time ?stamp)(?: utc)?|as of",
    ),
    Term(
        ColumnRole.DATE, "date ?time|datum|fecha|data|tag|jour|d[st]|ts|time|(?:assigned|exposed|created) at|first seen"
    ),
    Term(
        Hint.PERIOD, r"(?:\w+ )?(?:week|month|hour|period|weekday)(?: (?:number|no|start|ending|of \w+))?|day of week"
    ),
    Term(
        ColumnRole.RATE, has(r"rate|ctr|cvr|cr|pct|percent|percentage|taux|tasa|(?:conversions?|konversions|klick)rate")
    ),
    Term(ColumnRole.MEAN, has("mean|avg|average|arpu|rpv|per (?:user|visitor|person|session)")),
    Term(Hint.UNUSED, has("id|per|date|at|pre|prior|previous")),
    Term(Hint.SPEND, has("spen[dt]")),
    Term(ColumnRole.FAILURES, has(r"failures|(?:non|not|did not) conver\w+")),
    Term(
        ColumnRole.TOTAL,
        has("revenues?|sales|gmv|profit|income|earnings?|turnover|value|amount|umsatz|ingresos|receita"),
    ),
    Term(ColumnRole.EVENTS, f"{ALL}events|events? count"),
    Term(ColumnRole.CONVERSIONS, has(OUTCOMES)),
    Term(ColumnRole.VISITORS, f"{ALL}(?:{SIZES[0]})"),
    Term(ColumnRole.VISITORS, f"{ALL}(?:{SIZES[1]})"),
    *(Term(ColumnRole.VISITORS, has(words)) for words in SIZES),
    Term(ColumnRole.VISITORS, f"{ALL}(?:count|cnt|cookies|population|emails|mailed|contacted|targeted)|denominator"),
    Term(ColumnRole.SEGMENT, has(SEGMENTS)),
)


@lru_cache(4096)
def normal(name: str) -> str:
    """Lower-case words without accents: "# of WebsiteClicks" gives "of website clicks"."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name[:120]))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z](?:[a-z]|D|$)|[0-9])", " ", text).replace("%", " pct ")
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


# Outside the cleaned CSV, these headings mean what they mean anywhere.
NOT_OWN = (*SPENDING, ColumnRole.ORDER_COUNT, *SCOPE, *FROM_PEOPLE)
OWN_NAMES = {normal(role): role for role in (*COLUMNS, ColumnRole.TOTAL, ColumnRole.RATE) if role not in NOT_OWN}


def reads(name: str, pattern: str) -> bool:
    """Whether a heading's words, as `normal` gives them, match a pattern."""
    return bool(re.fullmatch(pattern, normal(name)))


@lru_cache(4096)
def meaning(name: str) -> Meaning:
    if is_exact(name):
        return Meaning(OWN_NAMES[normal(name)], 0)
    for rank, term in enumerate(VOCABULARY, 1):
        if reads(name, term.pattern):
            return Meaning(term.role, rank, term.vague)
    return Meaning(Hint.UNKNOWN, len(VOCABULARY) + 1)


def suggesting(names: Iterable[str], *roles: str) -> list[str]:
    """The headings that suggest one of these roles or hints."""
    return [name for name in names if meaning(name).role in roles]


def is_exact(name: str) -> bool:
    """Whether a column has one of the counts table's own names."""
    return normal(name) in OWN_NAMES


def known(cells: Iterable[str]) -> int:
    """How many different roles a row's cells name: a measure of how much it looks like a header."""
    roles = {meaning(cell).role for cell in cells if 0 < len(cell) < 60}
    return len(roles - {Hint.UNKNOWN, Hint.UNUSED})


def subject(name: str) -> str:
    """What a statistic is about: "revenue" for both revenue_mean and "SD of revenue"."""
    return " ".join(re.sub(STATISTIC, "", normal(name)).split())
