"""What a metric's name says: how near it is to the money, and which way is better."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..domain.metric import Goal, Stage


class NameSays(NamedTuple):
    stage: Stage
    goal: Goal | None  # None where the name does not tell
    is_contested: bool  # some teams want more of it and others less, as of a time or of "returns"
    is_trait: bool  # it was true of people before the test


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


UNWANTED = _words(
    r"churn\w*|bounc(?:e|es|ed)|errors?|crash(?:es|ed)?|fail(?:s|ed|ures?)|latency|wait(?:s|ing)?|refund\w*"
    r"|cancel\w*|unsub\w*|uninstall\w*|complain\w*|abandon\w*|chargebacks?|drop ?(?:offs?|outs?)|opt(?:ed)? ?outs?"
    r"|(?:load|response|render|resolution|handling) times?|page load|time to|lcp|fcp|cls|inp|ttfb|timeouts?|exits?"
    r"|spam|fraud|disputes?|defects?|incidents?|bugs?|support (?:tickets?|calls?|contacts?)|no shows?"
    r"|(?:product|item|order) returns|returned (?:orders?|items?)|declined|rejected|downgrade\w*|attrition"
    r"|costs?|cp[acil]|cac|defaulted|delinquen\w*|deaths?|died|mortality|dislikes?|rage clicks?|late deliver\w*"
    r"|retouren|storn\w*|fehler|kündigung\w*|abmeldung\w*|devoluciones|cancelaciones|erreurs|remboursements"
)
# Words that turn such a name round, or make it something else: "crash free", "waiting list", "days to churn".
TURNED = _words(
    r"no(?! shows?)|non|not|free|without|saved?|recover\w*|prevent\w*|avoid\w*|resolved|list|flow|\w+ page|until|before"
    r"|(?<!time )to|time to (?:churn|cancel\w*|fail\w*)"
)
# The first that fits: "checkout clicks" is a click, and "add to cart revenue" is money.
STAGES = {
    Stage.PER_ORDER: _words(
        r"aov|per (?:order|purchase|buyer|transaction|payer)|arppu|basket size"
        r"|(?:avg|average|mean) (?:order|basket|purchase|transaction)(?: \w+)?"
    ),
    Stage.PROFIT: _words(r"profits?|margin|ltv|clv|lifetime value|gewinn"),
    Stage.REVENUE: _words(
        r"revenues?|rev|sales|gmv|income|turnover|arpu|rpv|mrr|arr|(?<!time )spen[dt]|spending|amount|umsatz|roas"
        r"|dollars?|(?:order|purchase|conv|conversions?|booking|basket) value|ingresos|receita"
    ),
    Stage.CLICK: _words(r"click\w*|ctr|taps?|tapped|klicks|clics|interactions|likes|shares|engage\w*"),
    Stage.VIEW: _words(
        r"open(?:s|ed)?|views?|viewed|page ?views?|visit\w*|sessions?|search\w*|scroll\w*|plays?|impressions|seen"
        r"|time (?:spent|on \w+|in \w+)|(?:watch|play|listening|reading|dwell) time|minutes watched|active|rounds"
        r"|\w+ logs?$"
    ),
    Stage.PURCHASE: _words(
        r"purchas\w*|order(?:s|ed)?|transactions?|buy(?:s|ers?)?|bought|pa(?:id|yments?|yers?|ying)|book(?:ings?|ed)"
        r"|subscri\w*|donat\w*|upgrade[sd]?|renew\w*|deposit\w*|sold|sale|kaufe|käufe|bestellungen|achats|compras"
        r"|checkouts? complet\w*|completed? checkouts?"
    ),
    Stage.CHECKOUT: _words(r"check ?outs?"),
    Stage.BASKET: _words(r"carts?|baskets?|atc|wish ?lists?|warenkorb"),
    Stage.CONVERSION: _words(
        r"conver\w*|convs?|cvr|konversionen|success\w*|complet\w*|goals?|results?|key events|^yes$"
    ),
    Stage.RETENTION: _words(r"retention|retained|returning|repeat"),
    Stage.SIGN_UP: _words(
        r"sign(?:ed)? ?ups?|regist\w*|enrol\w*|leads?|trials?|install\w*|download\w*|activat\w*|appl(?:y|ications?)"
        r"|enquir\w*|inquir\w*|submi\w*|referrals?|repl(?:y|ies|ied)|opt(?:ed)? ?ins?"
    ),
}
TIME = _words(r"times?|duration|delay|ms|milliseconds|secs?|seconds|minutes|hours|speed")
EITHER_WAY = _words(r"returns?(?! on)|returned|defaults?|calls|contacts|tickets|skip(?:s|ped)?|blocked|reported|claims")
TRAIT = _words(
    r"^pre|pre (?:test|period|experiment)|pretest|prior|previous|baseline|histor\w*|last (?:year|month)|before$"
    r"|before (?:the )?(?:test|experiment)|age|tenure|gender|sex|recency|income \w+|(?:annual|household) income"
)
NOT_A_TRAIT = _words(r"pre (?:order|sale|book|regist)\w*")


@lru_cache(4096)
def read_name(name: str) -> NameSays:
    words = re.sub(r"[_\W]+|(?<=[a-z])(?=[A-Z0-9])", " ", name[:200]).lower().strip()
    is_trait = bool(TRAIT.search(words)) and not NOT_A_TRAIT.search(words)
    unwanted = UNWANTED.search(words)
    if unwanted and not TURNED.search(words):
        return NameSays(Stage.UNWANTED, Goal.LOWER, is_contested=False, is_trait=is_trait)
    stage = next((stage for stage, pattern in STAGES.items() if pattern.search(words)), Stage.UNKNOWN)
    is_time = bool(TIME.search(words)) and stage is not Stage.VIEW
    is_contested = (is_time or (stage is Stage.UNKNOWN and bool(EITHER_WAY.search(words)))) and not unwanted
    wanted = (unwanted or stage is not Stage.UNKNOWN) and not is_contested
    return NameSays(stage, Goal.HIGHER if wanted else None, is_contested, is_trait)
