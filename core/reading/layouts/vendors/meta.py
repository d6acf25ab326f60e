"""Meta Ads Manager, which writes no results as a blank, and then leaves out their kind too."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...cells import Column, Table, group
from ...roles import ColumnRole
from .layout import Adjusted, Layout, blanks_as_zero, find, find_each, idle_as_zero

LEVELS = ("ad name", "ad set name", "campaign name")
KIND_OF_RESULT = "result (?:indicator|type)"
SPENT = "amount spent.*"
TELLTALE = f"{SPENT}|reporting starts"
VALUE = ("(?:website )?purchases? conversion value", "results value")
PURCHASES = "(?:website )?purchases"
COUNTED = (
    "results|(?:unique )?(?:link |outbound )?clicks(?: all)?|landing page views"
    "|(?:website )?(?:leads|adds to cart|checkouts initiated|registrations completed|content views)|app installs"
)


def _completed(table: Table) -> Adjusted:
    levels = find_each(table, LEVELS)
    total = np.all([table[name].blank for name in levels], axis=0)
    notes = ["The total row is ignored."] if total.any() and not total.all() else []
    table = blanks_as_zero(table.without(total) if notes else table, "|".join([COUNTED, PURCHASES, *VALUE]))
    table = idle_as_zero(table, f"reach|impressions|{SPENT}")
    if kind := find(table, KIND_OF_RESULT):
        table = table.having({kind: _kinds(table[kind], [table[name].folded.codes for name in levels])})
    starts, ends = find(table, "reporting starts"), find(table, "reporting ends")
    if starts and ends and not find(table, "day|date") and table[starts].text.equals(table[ends].text):
        table = table.having({"Day": table[starts]})
    return table, notes


def _kinds(kind: Column, levels: list[np.ndarray]) -> Column:
    """An ad's own kind of result, or else the one kind that the ads beside it have."""
    known = pd.Series(kind.text.where(~kind.blank))
    for key in (group(*levels), group(np.zeros(len(kind), int), *levels[1:])):
        others = known.groupby(key)
        known = known.fillna(others.transform("first").where(others.transform("nunique") == 1))
    return Column.of(known)


WITH_RESULTS = Layout(
    "Meta Ads export",
    signature=("|".join(LEVELS), f"{KIND_OF_RESULT}|{TELLTALE}", "results"),
    roles={
        ColumnRole.VISITORS: ("reach", "impressions"),
        ColumnRole.CONVERSIONS: ("results",),
        ColumnRole.METRIC: (KIND_OF_RESULT,),
        ColumnRole.COST: (SPENT,),
        ColumnRole.CONVERSION_VALUE: VALUE,
        ColumnRole.ORDER_COUNT: (PURCHASES,),
    },
    ignored="last significant edit|starts|ends|date (?:created|last edited)|.*(?:delivery|ranking|budget).*|bid.*"
    "|attribution setting|preview link",
    levels=LEVELS,
    ids="ad id",
    any_split=True,
    adjust=_completed,
)
WITHOUT_RESULTS = replace(
    WITH_RESULTS,
    signature=("|".join(LEVELS), TELLTALE, "reach|impressions"),
    roles={
        ColumnRole.VISITORS: ("impressions", "reach"),
        ColumnRole.COST: (SPENT,),
        ColumnRole.CONVERSION_VALUE: VALUE,
    },
)
