"""Meta Ads Manager."""

from ...roles import ColumnRole
from .layout import Layout

LEVELS = ("ad name", "ad set name", "campaign name")
KIND_OF_RESULT = "result (?:indicator|type)"
TELLTALE = "amount spent.*|reporting starts"

WITH_RESULTS = Layout(
    "Meta Ads export",
    signature=("|".join(LEVELS), f"{KIND_OF_RESULT}|{TELLTALE}", "results"),
    roles={
        ColumnRole.VISITORS: ("reach", "impressions"),
        ColumnRole.CONVERSIONS: ("results",),
        ColumnRole.METRIC: (KIND_OF_RESULT,),
    },
    levels=LEVELS,
    any_split=True,
)
WITHOUT_RESULTS = Layout(
    "Meta Ads export",
    signature=("|".join(LEVELS), TELLTALE, "reach|impressions"),
    roles={ColumnRole.VISITORS: ("impressions", "reach")},
    levels=LEVELS,
    any_split=True,
)
