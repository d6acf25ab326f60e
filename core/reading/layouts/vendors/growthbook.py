"""GrowthBook's results."""

from ...roles import ColumnRole
from .layout import Layout

LAYOUT = Layout(
    "GrowthBook export",
    signature=("metric", "variation", "users", "total value"),
    roles={
        ColumnRole.VISITORS: ("users",),
        ColumnRole.TOTAL: ("total value",),
        ColumnRole.MEAN: ("per user value",),
        ColumnRole.SD: ("per user value std dev",),
    },
)
