"""What a column's name says about what it holds."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..domain.counts import COLUMNS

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
PEOPLE = "user|visitor|customer|client|person|member|account|participant|subject|respondent|player|subscriber|unit"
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
    "sessions|visits|sitzungen",
    "impressions|impr|imps|impressionen|impresiones",
    "page ?views|views|reach|traffic|shown|attempts|observations|entrants|entered|visitor|customers|players|size",
)
OUTCOMES = (
    "conver(?:sions?|ted|ts?|ters|siones|soes|sies|sioni)|convs?|konversionen|success(?:es)?|goals|key events|results"
    "|click(?:s|ed|ers|throughs)?|klicks|clics|interactions|open(?:s|ed)|repl(?:y|ies|ied)|respon(?:ses?|ded)|yes"
    "|purchas(?:es?|ed|ers)|order(?:s|ed)?|transactions|buyers|bought|pa(?:id|yments?|yers)|book(?:ings?|ed)|kaufe"
    "|sign(?:ed)? ?ups?|regist(?:rations?|ered)|enroll?(?:ments?|ed)|(?:un)?subscri(?:bes?|bed|ptions?)|leads?"
    "|opt ?ins?|install(?:s|ed)?|download(?:s|ed)?|activat(?:ions?|ed)|upgrade[sd]?|renew(?:als?|ed)"
    "|complet(?:ions?|ed|es)|carts?|checkouts?|searches|view content|submi(?:ts|ssions|tted)|donations?|shares|likes"
    "|retention|retained|churn(?:s|ed)?|cancel(?:s|l?ed|l?ations?)|refund(?:s|ed)?|returns|bounce[sd]|errors|crashes"
    "|complaints|tickets|bestellungen|achats|commandes|compras|wins|hits|outcome"
)
# What other tools worked out, what it cost, and bookkeeping.
UNUSED = (
    "p ?value|p val|lift|uplift|improvement|change|diff(?:erence)?|delta|confidence|significan(?:t|ce)|ci|lower|upper"
    "|probability|chance|risk|z|median|min|max|expected|target|required|needed|mde|power|rank|share|position|frequency"
    "|costs?|budget|bid|cp[acml]|roas|roi|aov|order value|per (?:order|purchase|conversion|click)|view through"
    "|all conv|days running|row|index|unnamed|year"
)


def has(words: str) -> str:
    return rf"(?:.* )?(?:{words})(?: .*)?"


# The first pattern that fits decides, and among columns of one role the earlier pattern wins. Beside the roles of a
# mapping: a "label" may name variants, "either" variants or experiments, a "period" may split rows, and "spend" is a
# person's outcome but a campaign's cost.
VOCABULARY = (
    ("sum_squares", has(r"sum (?:of )?(?:\w+ )?(?:squares?|squared|sq)|sumsq|ss")),
    ("stderr", has("stderr|std err(?:or)?|standard error|se") + "|sem"),
    ("sd", has("sd|std|stdev|stddev|std dev|st dev|standard deviation")),
    ("variance", has("variance") + r"|\w+ var"),
    ("day", f"days?(?: (?:number|no|index))?|(?:time|days?) since (?:start|launch)|{TEST} day"),
    ("unused", has(UNUSED)),
    ("allocation", "(?:planned |traffic |variant )?(?:allocation|weight|split)(?: pct)?|planned(?: pct)?"),
    ("control", r"is (?:control|baseline)(?: \w+)?|baseline|control (?:flag|variant)"),
    ("goal", "(?:winning |goal |metric |desired )?direction|better"),
    ("role", "metric role"),
    ("status", f"{TEST} (?:status|state)"),
    ("owner", f"(?:{TEST} )?owner(?: name)?|author|created by|team"),
    ("description", f"(?:{TEST} )?(?:description|hypothesis)"),
    ("total_time", r"(?:total|sum) (?:wait(?:ing)? )?(?:time|wait|duration)(?: \w+)?"),
    ("exposure", "(?:total )?exposure(?: (?:time|hours|days|units))?|(?:person|user|device) (?:hours|days|years)"),
    ("user", f"(?:{PEOPLE})(?: pseudo)?(?: ?(?:id|uuid|key|hash|number|no))?|uid|(?:distinct|anonymous|cookie) id"),
    ("user", "id|uuid|email|(?:session|auction|visit|device) id"),
    ("variant", f"(?:{TEST} |assigned )?(?:variant|variation|variante|arm|variacion|variacao|вариант)s?{NAME}"),
    ("variant", f"(?:{TEST} )?(?:variant|variation|arm) (?:id|number|no|index|code)"),
    ("variant", f"(?:{TEST}|treatment|variant) (?:group|bucket|cell|version|condition){NAME}"),
    ("variant", f"(?:group|gruppe|groupe|grupo|treatment|bucket|cell|condition|version|experience)(?:{NAME}| id)"),
    ("variant", f"(?:branch|recipe|alternative|assignment){NAME}"),
    ("experiment", f"(?:(?:ab|a b|split) ?)?(?:experiment|experimento|test|exp|study|эксперимент)(?:name)?{NAME}"),
    ("experiment", rf"(?:\w+ ){{0,2}}{TEST} ?(?:id|name|key|number|no)|(?:feature )?flag(?: key| name)|feature flag"),
    ("either", f"(?:campaign|kampagne|campagne|feature|project|block){NAME}|campaign id"),
    ("label", f"(?:headline|subject line|creative|ad|option|design|combination|cohort|(?:landing )?page|offer){NAME}"),
    ("label", "name|label|row labels|flag"),
    ("metric", f"(?:metric|kpi|measure|metrik)(?:{NAME}| id)|(?:goal|event) name"),
    ("date", "(?:(?:event|report|exposure|assignment|visit|session|entry|as of) )?(?:date|day|time ?stamp)(?: utc)?"),
    ("date", "date ?time|datum|fecha|data|tag|jour|d[st]|ts|time|(?:assigned|exposed|created) at|first seen"),
    ("period", r"(?:\w+ )?(?:week|month|hour|period|weekday)(?: (?:number|no|start|ending|of \w+))?|day of week"),
    ("rate", has(r"rate|ctr|cvr|cr|pct|percent|percentage|taux|tasa|(?:conversions?|konversions|klick)rate")),
    ("mean", has("mean|avg|average|arpu|rpv|per (?:user|visitor|person|session)")),
    ("unused", has("id|per|date|at|pre|prior|previous")),
    ("spend", has("spen[dt]")),
    ("failures", has(r"failures|(?:non|not|did not) conver\w+")),
    ("total", has("revenue|sales|gmv|profit|income|value|amount|umsatz")),
    ("events", f"{ALL}events|events? count"),
    ("conversions", has(OUTCOMES)),
    ("visitors", f"{ALL}(?:{SIZES[0]})"),
    ("visitors", f"{ALL}(?:{SIZES[1]})"),
    *(("visitors", has(words)) for words in SIZES),
    ("visitors", "(?:total )?count|denominator"),
    ("segment", has(SEGMENTS)),
)
PATTERNS = [(role, re.compile(pattern)) for role, pattern in VOCABULARY]
# Facts about a person that were true before the experiment.
TRAITS = has(r"age|sex|male|female|mobile|desktop|new|returning|zip|postcode|tenure|version|exposed|treated")


class Meaning(NamedTuple):
    role: str
    rank: int  # 0 for the contract's own name; the higher, the weaker the hint


@lru_cache(4096)
def normal(name: str) -> str:
    """Lower-case words without accents: "# of WebsiteClicks" gives "of website clicks"."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name[:120]))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z](?:[a-z]|D|$)|[0-9])", " ", text).replace("%", " pct ")
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


@lru_cache(4096)
def meaning(name: str) -> Meaning:
    words = normal(name)
    if (own := words.replace(" ", "_")) in (*COLUMNS, "total", "rate"):
        return Meaning(own, 0)
    found = (Meaning(role, rank) for rank, (role, pattern) in enumerate(PATTERNS, 1) if pattern.fullmatch(words))
    return next(found, Meaning("", len(PATTERNS) + 1))


def is_exact(name: str) -> bool:
    """Whether a column has one of the counts table's own names."""
    return meaning(name).rank == 0


def known(cells: Iterable[str]) -> int:
    """How many different roles a row's cells name: a measure of how much it looks like a header."""
    return len({meaning(cell).role for cell in cells if 0 < len(cell) < 60} - {"", "unused"})
