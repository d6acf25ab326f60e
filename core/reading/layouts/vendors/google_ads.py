"""Google Ads reports, of campaigns, ad groups or ads."""

from ...roles import ColumnRole
from .layout import Layout

TELLTALE = "impr|ad group|avg cpc|ctr|cost|(?:campaign|ad) (?:status|state|type)|currency code|interactions"

LAYOUT = Layout(
    "Google Ads report",
    signature=("campaign|ad group", "impr|impressions", "clicks|interactions", TELLTALE),
    roles={
        ColumnRole.VISITORS: ("impr|impressions",),
        ColumnRole.CONVERSIONS: ("clicks|interactions", "conversions"),
        ColumnRole.IGNORE: ("status", "description"),
    },
    levels=("ad name|ad|headline(?: 1)?|ad id", "ad group", "campaign"),
    any_split=True,
)
