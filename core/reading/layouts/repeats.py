"""What headings say about whether one person can count more than once, which the totals themselves cannot show."""

import numpy as np

from ...domain.metric import SizeUnit
from ..cells import Column, Table, firsts
from ..roles import ColumnRole, model_with
from ..vocabulary import has, reads
from .draft import METRIC, Draft
from .outcomes import Outcome

PEOPLE = (
    "users?|visitors?|people|persons?|uniques?|distinct|customers?|players|recipients|participants|subjects|accounts"
    "|members|reach|nutzer|besucher|utilisateurs|visiteurs|usuarios|visitantes|visitatori|bezoekers"
)
SESSIONS = (
    "sessions?|visits?|sitzungen|sesiones|impressions?|impr|imps|impressionen|impresiones|(?:page ?)?views?|shown"
    "|clicks?|klicks|attempts|requests|searches|plays|loads|entrances"
)
ACTIVITY = (
    "clicks?|clickthroughs|klicks|clics|taps|interactions|engagements?|events?|opens|(?:page ?)?views?|searches|plays"
    "|thruplays?|sessions|visits|impressions|hits|shares|likes|comments|messages|downloads|errors|crashes"
)
ORDERS = "orders?|transactions?|purchases?|bookings?|payments|donations|bestellungen|kaufe|achats|commandes|compras"
REPEATING = f"{ACTIVITY}|{ORDERS}|carts?|checkouts|refunds|returns|tickets|complaints|replies|items|rides|trips"
ONCE = rf"{PEOPLE}|buyers|purchasers|payers|first|is|has|any|who|with|that|rate|ctr|pct|clicked|opened|viewed"
# Under these, the row's metric says what is counted.
GENERIC = "results|numerator|(?:total )?count|value|total"
MONEY = (
    "revenues?|rev|sales|gmv|profit|income|earnings?|turnover|umsatz|spen[dt]|amount|arpu|rpv"
    r"|(?:conv\w*|orders?|purchases?|bookings?|results?) value"
)
# The counts that may stand behind a total of money, the likeliest first.
BEHIND_MONEY = (ORDERS, "buyers|purchasers|payers|paying|purchased|bought|paid|booked|ordered", r"conver\w+|convs?")
NOT_SALES = has(r"refund\w*|cancel\w*|return\w*|fail\w*|abandon\w*|start\w*|begin|click\w*|views?|page|repeat|first")


def size_unit(heading: str) -> str:
    """What a size counts, or "" if its heading does not say."""
    if reads(heading, has(PEOPLE)):
        return SizeUnit.PEOPLE
    return SizeUnit.SESSIONS if reads(heading, has(SESSIONS)) else ""


def may_repeat(heading: str) -> bool:
    """Whether one person can add more than one to an outcome: "clicks", but not "unique clicks" or "clicked"."""
    return reads(heading, has(REPEATING)) and not reads(heading, has(ONCE))


def is_money(name: str) -> bool:
    return reads(name, has(MONEY)) and not reads(name, NOT_SALES)


def mark_repeats(draft: Draft, outcomes: list[Outcome], table: Table, repeating: str = "") -> None:
    """Fill in `size_unit` and `may_repeat`, unless the file has such columns.

    Args:
        draft: The rows that `outcomes` gave.
        outcomes: Each with the headings of its columns.
        table: Their source.
        repeating: A pattern for further headings under which this tool counts a person several times.
    """
    units = Column.of([_unit(outcome, table) for outcome in outcomes])[draft["outcome"]]
    headings = Column.of([_counted_under(outcome, table) for outcome in outcomes])[draft["outcome"]]
    names = draft["metric"].where(headings.holds(lambda name: reads(name, GENERIC)), headings)
    repeats = names.holds(lambda name: may_repeat(name) or bool(repeating and reads(name, repeating)))
    repeats &= draft.has_model(lambda model: model.is_proportion)
    draft.setdefault("size_unit", units)
    draft.setdefault("may_repeat", Column.of(["", "true"])[repeats.astype(int)])


def _unit(outcome: Outcome, table: Table) -> str:
    """Exposure, time and cost are neither people nor sessions, unless a count of those stands in for them."""
    size, value = outcome.model.columns
    heading = outcome.columns[size]
    if heading == size and outcome.columns.get(value) == value:
        return ""
    if size != ColumnRole.VISITORS and not outcome.per_visitor:
        return ""
    in_funnel = table.funnel and heading in table.origins
    return size_unit(table.origins[heading].at(0) if in_funnel else heading) or SizeUnit.PEOPLE


def _counted_under(outcome: Outcome, table: Table) -> str:
    """The heading of an outcome's counts. A step of a funnel or a tally, or a list of users, has each person once."""
    heading = outcome.columns.get(outcome.model.value_column, "")
    of_people = heading in table.origins and reads(table.origins[heading].at(0), has(PEOPLE))
    return "" if of_people or heading in table.funnel else heading


def count_as_events(draft: Draft, outcomes: list[Outcome]) -> None:
    """Where a metric is more than one a visitor, and is the kind of thing that can be, it is a rate of events.

    Every variant must be near that level, since a single high figure is more likely a slip.
    """
    visitors, conversions = draft.number(ColumnRole.VISITORS), draft.number(ColumnRole.CONVERSIONS)
    shares = draft.has_model(lambda model: model.is_proportion)
    if "stated" in draft or not (above := shares & (conversions > visitors) & (visitors > 0)).any():
        return
    one_of_several = sum(outcome.model.is_proportion for outcome in outcomes) > 1
    can_be = draft["metric"].holds(
        lambda name: reads(name, has(ACTIVITY)) or (one_of_several and not reads(name, ColumnRole.CONVERSIONS))
    )
    arm = draft.key(*METRIC, "variant")
    low = np.bincount(arm, np.nan_to_num(2 * conversions - visitors))[arm] < 0
    events = can_be & draft.anywhere(above, METRIC) & ~draft.anywhere(low, METRIC)
    if events.any():
        draft.remodel(events, model_with(ColumnRole.EXPOSURE, ColumnRole.EVENTS), visitors, conversions)
        draft.note("{metrics} can be more than one a visitor, and is read as events per visitor.", events)


def count_orders(draft: Draft, occasion: np.ndarray) -> None:
    """Give each total of money that has no sd the number of orders behind it, as `order_count`.

    Args:
        draft: Its rows hold the money and the orders as separate metrics.
        occasion: For each row, a number for its experiment, variant, segment and date.
    """
    counted = draft.has_model(lambda model: model.counts_events)
    money = ~counted & np.isnan(draft.number(ColumnRole.SD)) & draft["metric"].holds(is_money)
    if not money.any():
        return
    ranks = np.array([_rank_as_orders(name) for name in draft["metric"].values.tolist()])
    rank = np.where(counted, ranks[draft["metric"].codes], len(BEHIND_MONEY))
    likeliest_first = np.argsort(rank, kind="stable")
    best = likeliest_first[firsts(occasion[likeliest_first])[occasion]]
    orders = np.where(money & (rank[best] < len(BEHIND_MONEY)), draft.amounts()[best], np.nan)
    stated = draft.number("order_count")
    draft["order_count"] = np.where(np.isnan(stated), orders, stated)


def _rank_as_orders(name: str) -> int:
    fitting = (rank for rank, words in enumerate(BEHIND_MONEY) if reads(name, has(words)))
    return len(BEHIND_MONEY) if reads(name, NOT_SALES) else next(fitting, len(BEHIND_MONEY))
