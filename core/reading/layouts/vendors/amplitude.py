"""An Amplitude funnel."""

from ...roles import ColumnRole
from .layout import Layout

LAYOUT = Layout(
    "Amplitude export",
    signature=("count", "converted", "pct conversion"),
    roles={
        ColumnRole.VARIANT: ("variants?", "segments?", "group(?: by)?"),
        ColumnRole.VISITORS: ("count",),
        ColumnRole.CONVERSIONS: ("converted",),
    },
)
