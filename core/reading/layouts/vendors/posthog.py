"""A PostHog funnel, broken down by a feature flag: one row for each step and variant."""

from ...cells import Table
from ...roles import ColumnRole
from ...tables.steps import steps_to_columns
from .layout import Adjusted, Layout, find

VARIANT = "breakdown value"


def _widen(table: Table) -> Adjusted:
    step = find(table, "name")
    if custom := find(table, "custom name"):
        table = table.having({step: table[step].where(table[custom].blank, table[custom])})
    return steps_to_columns(table, [find(table, VARIANT)], step, find(table, "count"), first="Visitors"), []


LAYOUT = Layout(
    "PostHog funnel",
    signature=("name", VARIANT, "count"),
    roles={ColumnRole.VARIANT: (VARIANT,), ColumnRole.VISITORS: ("visitors",)},
    ignored="name",
    adjust=_widen,
)
