"""Google Ads reports, of campaigns, ad groups or ads. Microsoft Advertising's are alike."""

import numpy as np

from ...cells import Column, Table, any_in, group, repeats
from ...roles import ColumnRole
from ...values.numbers import BLANK, digits
from ...vocabulary import Hint, suggesting
from .layout import Adjusted, Layout, blanks_as_zero, find, find_all, idle_as_zero

TELLTALE = "impr|ad group|avg cpc|ctr|cost|spend|(?:campaign|ad) (?:status|state|type)|currency code|interactions"
SHOWN, CLICKS, CONVERSIONS, COST = "impr|impressions", "clicks|interactions", "conversions|conv", "cost|spend"
VALUE = "(?:total )?conv(?:ersions?)? value|revenue"
AD = "ad name|ad"
TEXTS = r"(?:long |short )?headline(?: \d+)?|description(?: line)?(?: \d+)?"
ACTION = "conversion (?:action|action name|name|category|source)"


def _completed(table: Table) -> Adjusted:
    table = blanks_as_zero(idle_as_zero(table, f"{SHOWN}|{CLICKS}|{COST}"), f"{CONVERSIONS}|{VALUE}")
    return _without_repeated_actions(_with_named_ads(table)), []


def _with_named_ads(table: Table) -> Table:
    """A text ad has no name, and gets as many of its headlines as it takes to tell it from the ads beside it."""
    texts = [_emptied(table[name]) for name in find_all(table, TEXTS)]
    if not find(table, r"(?:long |short )?headline(?: \d+)?"):
        return table
    outer = (table[name].folded.codes for name in find_all(table, "campaign|ad group"))
    place = group(np.zeros(len(table), int), *outer)
    name = texts[0]
    for text in texts[1:]:
        alike = group(place, name.folded.codes)
        differs = any_in(alike, repeats(alike) & ~repeats(group(alike, text.folded.codes)))
        name = Column.join([name, text], " | ").where(differs | name.blank, name)
    heading = find(table, AD)
    return table.having(
        {heading or "Ad": name.where(table[heading].matches(BLANK), table[heading]) if heading else name}
    )


def _emptied(column: Column) -> Column:
    return Column.repeat("", len(column)).where(column.matches(BLANK), column)


def _without_repeated_actions(table: Table) -> Table:
    """Rows for each conversion action have no impressions. They go where the row that has those also has their sum."""
    action, conversions = find(table, ACTION), find(table, CONVERSIONS)
    if not action or not conversions:
        return table
    naming = suggesting(table.columns, ColumnRole.DATE, ColumnRole.DAY, ColumnRole.SEGMENT, Hint.PERIOD)
    names = {*naming, *find_all(table, f"campaign|ad group|ad id|{AD}")} - {action}
    key = group(*(table[name].folded.codes for name in names))
    is_part = digits(table[find(table, SHOWN)]) == 0
    return table.without(is_part & any_in(key, ~is_part & (digits(table[conversions]) > 0)))


LAYOUT = Layout(
    "Google Ads report",
    signature=("campaign|ad group", SHOWN, CLICKS, TELLTALE),
    roles={
        ColumnRole.VISITORS: (SHOWN,),
        ColumnRole.CONVERSIONS: (CLICKS, CONVERSIONS, "purchases|orders", "leads|sign ?ups|installs"),
        ColumnRole.COST: (COST,),
        ColumnRole.CONVERSION_VALUE: (VALUE,),
    },
    ignored=f"(?:.* )?(?:status|state)(?: reasons)?|{TEXTS}|{ACTION}|ad strength|.* url|labels",
    levels=(AD, "ad id", "ad group", "campaign"),
    ids="ad id",
    any_split=True,
    adjust=_completed,
)
