"""What a column's name says about what it holds."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..counts import COLUMNS

# Cells that stand for all segments, for a sum of rows, and for no name at all.
OVERALL = r"(?i:\(?(?:all(?: (?:users|visitors|segments|devices|countries|traffic|platforms))?|(?:grand )?totals?|overall|everyone|!?statsig_topline|topline|gesamt|alle)\)?)"
TOTAL_WORDS = r"(?:(?:grand |sub-? ?)?totals?|totale|totaal|gesamt(?:ergebnis|summe)?|summe|sum|итого|合計|总计)"
TOTAL = rf"{TOTAL_WORDS}(?: general| général)?(?:\s*:.*)?"
NAMELESS = r"|[-–—]+"

NAME = r"(?: (?:name|title|label|key|slug))?"
SEGMENTS = "segment|device|country|platform|browser|channel|region|os|audience|market|language|locale|source|medium|gender|age|placement|network|dimension|plan|tier|city|gerat|land|pays|user type|customer type"
PEOPLE = "user|visitor|customer|client|person|member|account|participant|subject|respondent|player|subscriber|unit"
SIZES = (
    "visitors|besucher|visiteurs|visitantes|visitatori|bezoekers",
    "total users|sample size|participants",
    "users|nutzer|utilisateurs|usuarios|uniques|people|subjects|units|trials|samples?|exposures|exposed|assigned|n|nobs",
    "delivered|deliveries",
    "recipients|sent|sends",
    "sessions|visits|sitzungen",
    "impressions|impr|imps|impressionen|impresiones",
    "page ?views|views|reach|traffic|shown|attempts|observations|entrants|entered|visitor|customers|players|size",
)
OUTCOMES = (
    r"conver(?:sions?|ted|ts?|ters|siones|soes|sies|sioni)|conv|convs|konversionen|success(?:es)?|goals|key events|results"
    r"|click(?:s|ed|ers|throughs)?|klicks|clics|interactions|open(?:s|ed)|repl(?:y|ies|ied)|respon(?:ses?|ded)|yes"
    r"|purchas(?:es?|ed|ers)|order(?:s|ed)?|transactions|buyers|bought|pa(?:id|yments?|yers)|book(?:ings?|ed)|kaufe"
    r"|sign(?:ed)? ?ups?|regist(?:rations?|ered)|enroll?(?:ments?|ed)|(?:un)?subscri(?:bes?|bed|ptions?)|leads?|opt ?ins?"
    r"|install(?:s|ed)?|download(?:s|ed)?|activat(?:ions?|ed)|upgrade[sd]?|renew(?:als?|ed)|complet(?:ions?|ed|es)"
    r"|(?:add(?:s|ed)? to )?carts?|checkouts?|searches|view content|submi(?:ts|ssions|tted)|donations?|shares|likes"
    r"|retention|retained|churn(?:s|ed)?|cancel(?:s|l?ed|l?ations?)|refund(?:s|ed)?|returns|bounce[sd]|errors|crashes"
    r"|complaints|tickets|bestellungen|achats|commandes|compras|wins|hits|outcome"
)


def has(words: str) -> str:
    return rf"(?:.* )?(?:{words})(?: .*)?"


# The first pattern that fits decides, and among columns of one role the earlier pattern wins.
VOCABULARY = (
    ("sum_squares", has(r"sum (?:of )?(?:\w+ )?(?:squares?|squared|sq)|sumsq|ss")),
    ("stderr", has(r"stderr|std err(?:or)?|standard error|sem?")),
    ("sd", has(r"sd|std|stdev|stddev|std dev|st dev|standard deviation")),
    ("variance", has(r"variance")),
    ("day", r"days?(?: (?:number|no|index))?|(?:time|days?) since (?:start|launch)|(?:test|experiment) day"),
    (
        "unused",
        has(
            r"p ?value|p val|lift|uplift|improvement|change|diff(?:erence)?|delta|confidence|significan\w+|ci|lower|upper|probability|chance|risk|z|median|min|max|expected|target|required|needed|mde|power|rank|share|position|frequency"
        ),
    ),
    (
        "unused",
        has(
            r"costs?|spen[dt]|budget|bid|cp[acml]|roas|roi|aov|order value|per (?:order|purchase|conversion|click)|view through|all conv|days running|row|index|unnamed|year"
        ),
    ),
    ("allocation", r"(?:planned |traffic |variant )?(?:allocation|weight|split)(?: pct)?|planned(?: pct)?"),
    ("control", r"is (?:control|baseline)(?: \w+)?|baseline|control (?:flag|variant)"),
    ("goal", r"(?:winning |goal |metric |desired )?direction|better"),
    ("role", r"metric role"),
    ("status", r"(?:experiment|test) (?:status|state)"),
    ("owner", r"(?:experiment |test )?owner(?: name)?|author|created by|team"),
    ("description", r"(?:experiment |test )?(?:description|hypothesis)"),
    ("total_time", r"(?:total|sum) (?:wait(?:ing)? )?(?:time|wait|duration)(?: \w+)?"),
    ("exposure", r"(?:total )?exposure(?: (?:time|hours|days|units))?|(?:person|user|device) (?:hours|days|years)"),
    (
        "user",
        rf"(?:{PEOPLE})(?: pseudo)?(?: ?(?:id|uuid|key|hash|number|no))?|uid|(?:distinct|anonymous|cookie|device) id",
    ),
    ("user", r"id|uuid|email|(?:session|auction|visit) id"),
    (
        "variant",
        rf"(?:(?:test|ab|a b|exp|experiment|assigned) )?(?:variant|variation|variante|arm|variacion|variacao|вариант)s?{NAME}",
    ),
    ("variant", r"(?:(?:test|ab|a b|exp|experiment) )?(?:variant|variation|arm) (?:id|number|no|index|code)"),
    (
        "variant",
        rf"(?:test|ab|a b|ab test|exp|experiment(?:al)?|treatment|variant) (?:group|bucket|cell|version|condition){NAME}",
    ),
    (
        "variant",
        rf"(?:group|gruppe|groupe|grupo|treatment|bucket|cell|condition|version|experience|branch|recipe|alternative|assignment)(?:{NAME}| id)",
    ),
    ("experiment", rf"(?:(?:ab|a b|split) ?)?(?:experiment|experimento|test|exp|study|эксперимент) ?(?:name)?{NAME}"),
    ("experiment", r"(?:\w+ ){0,2}(?:experiment|test|exp) (?:id|name|key|number|no)|(?:feature )?flag(?: key| name)?"),
    ("either", rf"(?:campaign|kampagne|campagne|feature|project|block){NAME}"),
    (
        "label",
        rf"(?:headline|subject line|creative|ad|option|design|combination|cohort|(?:landing )?page|offer){NAME}|name|label|row labels",
    ),
    ("metric", rf"(?:metric|kpi|measure|metrik)(?:{NAME}| id)|(?:goal|event) name"),
    (
        "date",
        r"(?:(?:event|report|exposure|assignment|visit|session|entry|snapshot|as of) )?(?:date|day|time ?stamp|date ?time)(?: utc)?|datum|fecha|data|tag|jour|d[st]|ts|time|(?:assigned|exposed|created) at|first seen",
    ),
    ("period", r"(?:\w+ )?(?:week|month|hour|period|weekday)(?: \w+)?"),
    ("rate", has(r"rate|ctr|cvr|cr|pct|percent|percentage|taux|tasa|\w+rate")),
    ("mean", has(r"mean|avg|average|arpu|rpv|per (?:user|visitor|person|session)")),
    ("unused", has(r"id|per|date|at|pre|prior|previous")),
    ("failures", has(r"failures|(?:non|not|did not) conver\w+")),
    ("total", has(r"revenue|sales|gmv|profit|income|value|amount|umsatz")),
    ("events", r"(?:(?:total|n|num|number of) )?events|events? count"),
    ("conversions", has(OUTCOMES)),
    *(("visitors", has(words)) for words in SIZES),
    ("visitors", r"(?:total )?count|denominator"),
    ("segment", has(SEGMENTS)),
)
PATTERNS = [(role, re.compile(pattern)) for role, pattern in VOCABULARY]
AMOUNTS = (
    "visitors",
    "conversions",
    "failures",
    "rate",
    "events",
    "exposure",
    "total_time",
    "mean",
    "total",
    "sd",
    "variance",
    "stderr",
    "sum_squares",
)


SIZE_ROLES = ("visitors", "exposure", "total_time")
# Facts about a person that were true before the experiment.
TRAITS = has(r"age|sex|male|female|mobile|desktop|new|returning|zip|postcode|tenure|version|exposed|treated")


class Meaning(NamedTuple):
    role: str
    rank: int  # 0 for the contract's own name; the higher, the weaker the hint


@lru_cache(4096)
def normal(name: str) -> str:
    """Lower-case words without accents: "# of WebsiteClicks" gives "of website clicks"."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name[:120]))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z](?:[a-z]|D|$))", " ", text).replace("%", " pct ")
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


@lru_cache(4096)
def meaning(name: str) -> Meaning:
    words = normal(name)
    if (own := words.replace(" ", "_")) in (*COLUMNS, "total", "rate"):
        return Meaning(own, 0)
    found = (Meaning(role, rank) for rank, (role, pattern) in enumerate(PATTERNS, 1) if pattern.fullmatch(words))
    return next(found, Meaning("", len(PATTERNS) + 1))


def known(cells: Iterable[str]) -> int:
    """How many different roles a row's cells name: a measure of how much it looks like a header."""
    return len({meaning(cell).role for cell in cells if 0 < len(cell) < 60} - {"", "unused"})
