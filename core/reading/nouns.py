"""What kind of thing a heading counts: people or sessions, money or orders, once a person or many times."""

from ..domain.metric import SizeUnit
from .vocabulary import has, normal, reads

PEOPLE = (
    "users?|visitors?|people|persons?|uniques|unique (?:impressions|views)|customers?|players|recipients|participants"
    "|subjects|accounts|members|reach|reichweite|alcance|nutzer|besucher|utilisateurs|visiteurs|usuarios|visitantes|visitatori|bezoekers"
)
SESSIONS = (
    "sessions?|visits?|sitzungen|sesiones|sessoes|visitas|visites|impressions?|impr|imps|impressionen|impresiones"
    "|(?:page ?)?views?|shown|clicks?|klicks|attempts|requests|searches|plays|loads|entrances"
)
ACTIVITY = (
    "clicks?|clickthroughs|klicks|clics|taps|interactions|engagements?|events?|opens|(?:page ?)?views?|searches|plays"
    "|thruplays?|sessions|visits|impressions|hits|shares|likes|comments|messages|downloads|errors|crashes"
)
ORDERS = (
    "orders?|transactions?|purchases?|bookings?|payments|donations|sales|bestellungen|kaufe|achats|commandes|compras"
)
REPEATING = f"{ACTIVITY}|{ORDERS}|carts?|checkouts|refunds|returns|tickets|complaints|replies|items|rides|trips"
ONCE = f"{PEOPLE}|unique|buyers|purchasers|payers|first|is|has|any|who|with|that|rate|ctr|pct|clicked|opened|viewed"
MONEY = (
    "revenues?|rev|sales|gmv|profit|income|earnings?|turnover|umsatz|ingresos|receita|spen[dt]|amount|arpu|rpv"
    r"|(?:conv\w*|orders?|purchases?|bookings?|results?) value"
)
# The counts that may stand behind a total of money, the likeliest first.
BEHIND_MONEY = (
    ORDERS,
    "buyers|purchasers|payers|paying|purchased|bought|paid|booked|ordered",
    r"conver\w+|convs?|cv?r",
)
NOT_SALES = has(
    r"refund\w*|cancel\w*|return\w*|fail\w*|abandon\w*|start\w*|begin|click\w*|views?|page|repeat|first|time|leads|calls"
)
ORDER = "order|purchase|transaction|booking|basket|cart|donation|sale|ticket"
PER_ORDER = has(
    f"aov|arppu|per (?:{ORDER}|conversion|buyer|payer|paying user)|(?:avg|average|mean)(?: of)? (?:{ORDER}) "
    f"(?:value|amount|size|total|revenue)|(?:{ORDER}) (?:value|amount|size|total) (?:avg|average|mean)"
    "|(?:avg|average|mean) (?:order|basket|ticket)"
)
NEGATIONS = ("no", "not", "non", "did not", "didn t", "didnt", "never", "without")
OPPOSITES = (
    {"yes", "no"},
    {"true", "false"},
    {"1", "0"},
    {"success", "failure"},
    {"successes", "failures"},
    {"converted", "unconverted"},
)


def size_unit(heading: str) -> str:
    """What a size counts, or "" if its heading does not say."""
    if reads(heading, has(PEOPLE)):
        return SizeUnit.PEOPLE
    return SizeUnit.SESSIONS if reads(heading, has(SESSIONS)) else ""


def may_repeat(heading: str) -> bool:
    """Whether one person can add more than one to an outcome: "clicks", but not "unique clicks" or "clicked"."""
    return reads(heading, has(REPEATING)) and not reads(heading, has(ONCE))


def is_money(name: str) -> bool:
    """Whether it is what customers paid, in all or for each visitor."""
    return reads(name, has(MONEY)) and not reads(name, NOT_SALES) and not is_per_order(name)


def is_per_order(name: str) -> bool:
    """Whether it is an average over orders or buyers, and not over all visitors."""
    return reads(name, PER_ORDER) and not reads(name, has("cost|per (?:user|visitor|session)"))


def rank_as_orders(name: str) -> int | None:
    """How well a count stands for the orders behind some money, 0 being best. None if it cannot."""
    fitting = (rank for rank, words in enumerate(BEHIND_MONEY) if reads(name, has(words)))
    return None if reads(name, NOT_SALES) else next(fitting, None)


def orders_among(names: list[str]) -> str | None:
    """The count that best stands for orders."""
    ranks = {name: rank for name in names if (rank := rank_as_orders(name)) is not None}
    return min(ranks, key=ranks.__getitem__, default=None)


def negates(name: str, other: str) -> bool:
    """As "No-click" does "Click", "Did not convert" does "Converted", and "no" does "yes"."""
    words, others = normal(name), normal(other)
    if {words, others} in OPPOSITES:
        return words.startswith(("no", "fa", "un", "0"))
    rests = (words.removeprefix(prefix).strip() for prefix in NEGATIONS if words.startswith(prefix))
    return any(_stem(rest) == _stem(others) for rest in rests if rest)


def _stem(words: str) -> list[str]:
    return [word.removesuffix("ed").removesuffix("s").removesuffix("e")[:6] for word in words.split()]
