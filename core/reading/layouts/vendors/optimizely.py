"""Optimizely's results, in which one numerator and one denominator serve every kind of metric."""

from ...cells import Column, Table
from ...roles import ColumnRole, model_with
from .layout import Adjusted, Layout, find

NUMERATOR, DENOMINATOR, KIND = "numerator value", "denominator value", "metric numerator type"


def _state_models(table: Table) -> Adjusted:
    """Unique conversions are people, total conversions are events, and anything else is an amount."""

    def model(size: str, value: str) -> Column:
        return Column.repeat(model_with(size, value).name, len(table))

    models = model(ColumnRole.VISITORS, ColumnRole.CONVERSIONS)
    if kind := find(table, KIND):
        events, amount = model(ColumnRole.EXPOSURE, ColumnRole.EVENTS), model(ColumnRole.VISITORS, ColumnRole.MEAN)
        others = events.where(table[kind].matches("total.conversions?"), amount)
        models = models.where(table[kind].matches("unique.*|.*(?:bounce|exit).*"), others)
    return table.having({"Model": models}), []


LAYOUT = Layout(
    "Optimizely export",
    signature=("variation name", NUMERATOR, DENOMINATOR),
    roles={
        ColumnRole.VARIANT: ("variation name",),
        ColumnRole.METRIC: ("metric (?:event )?name", KIND),
        ColumnRole.GOAL: ("metric winning direction",),
        ColumnRole.VISITORS: (DENOMINATOR,),
        ColumnRole.EXPOSURE: (DENOMINATOR,),
        ColumnRole.CONVERSIONS: (NUMERATOR,),
        ColumnRole.EVENTS: (NUMERATOR,),
        ColumnRole.TOTAL: (NUMERATOR,),
    },
    adjust=_state_models,
)
