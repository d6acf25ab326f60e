"""What headings say about whether one person can count more than once, which the totals themselves cannot show."""

import numpy as np

from ...domain.metric import SizeUnit
from ..cells import Column, Table, firsts, total_in
from ..nouns import ACTIVITY, PEOPLE, SESSIONS, is_money, may_repeat, rank_as_orders, size_unit
from ..roles import ColumnRole, model_with
from ..vocabulary import has, reads
from .draft import METRIC, Draft
from .outcomes import Outcome

# Under these, the row's metric says what is counted.
GENERIC = "results|numerator|(?:total )?count|value|total"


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
    per_session = draft["metric"].holds(lambda name: reads(name.replace("/", " per "), f".* per (?:{SESSIONS})"))
    units = Column.repeat(SizeUnit.SESSIONS, len(units)).where(per_session & ~units.blank, units)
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
    if outcome.is_tally and not in_funnel:
        return SizeUnit.PEOPLE
    return size_unit(table.origins[heading].at(0) if in_funnel else heading) or SizeUnit.PEOPLE


def _counted_under(outcome: Outcome, table: Table) -> str:
    """The heading of an outcome's counts. A step of a funnel or a tally, or a list of users, has each person once."""
    heading = outcome.columns.get(outcome.model.value_column, "")
    of_people = heading in table.origins and reads(table.origins[heading].at(0), has(PEOPLE))
    return "" if of_people or outcome.is_tally or heading in table.funnel else heading


def count_as_events(draft: Draft, outcomes: list[Outcome]) -> None:
    """Where a metric is more than one a visitor, and is the kind of thing that can be, it is a rate of events.

    Every variant must be near that level, since a single high figure is more likely a slip.
    """
    visitors, conversions = draft.number(ColumnRole.VISITORS), draft.number(ColumnRole.CONVERSIONS)
    shares = draft.has_model(lambda model: model.is_proportion)
    if (
        "stated" in draft
        or not (above := shares & (conversions > visitors) & (visitors > 0) & np.isfinite(conversions)).any()
    ):
        return
    one_of_several = sum(outcome.model.is_proportion for outcome in outcomes) > 1
    can_be = draft["metric"].holds(
        lambda name: reads(name, has(ACTIVITY)) or (one_of_several and not reads(name, ColumnRole.CONVERSIONS))
    )
    arm = draft.key(*METRIC, "variant")
    low = total_in(arm, np.nan_to_num(conversions, posinf=0)) < total_in(arm, np.nan_to_num(visitors, posinf=0)) / 2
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
    of_ads = draft.has_model(lambda model: model.value_column == ColumnRole.CONVERSION_VALUE)
    money = ~counted & np.isnan(draft.number(ColumnRole.SD)) & (of_ads | draft["metric"].holds(is_money))
    orders = np.where(counted, np.nan, draft.number(ColumnRole.ORDER_COUNT))
    if money.any():
        ranks = np.array([rank_as_orders(name) for name in draft["metric"].values.tolist()], float)
        rank = np.where(counted, ranks[draft["metric"].codes], np.nan)
        likeliest_first = np.argsort(rank, kind="stable")
        best = likeliest_first[firsts(occasion[likeliest_first])[occasion]]
        orders = np.where(np.isnan(orders) & money & ~np.isnan(rank[best]), draft.amounts()[best], orders)
    draft.pop(ColumnRole.ORDER_COUNT, None)
    if not np.isnan(orders).all():
        draft[ColumnRole.ORDER_COUNT] = orders
