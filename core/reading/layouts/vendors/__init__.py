"""The exports of known tools, a file a tool. A layout gives only what the general rules would miss or get wrong."""

from ...cells import Table
from . import amplitude, cleaned, ga4, google_ads, growthbook, mailchimp, meta, optimizely, other_ads, posthog, statsig
from .layout import GENERAL, Layout

__all__ = ["GENERAL", "Layout", "recognise"]

# The first that fits is taken.
LAYOUTS = (
    meta.WITH_RESULTS,
    meta.WITHOUT_RESULTS,
    google_ads.LAYOUT,
    ga4.LAYOUT,
    optimizely.LAYOUT,
    growthbook.LAYOUT,
    statsig.LAYOUT,
    posthog.LAYOUT,
    amplitude.LAYOUT,
    mailchimp.LAYOUT,
    other_ads.LAYOUT,
)


def recognise(table: Table) -> Layout:
    if cleaned.is_cleaned(table):
        return cleaned.LAYOUT
    return next((layout for layout in LAYOUTS if layout.fits(table)), GENERAL)
