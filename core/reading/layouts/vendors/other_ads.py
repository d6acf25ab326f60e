"""Any other platform's report of campaigns, ad groups or ads, such as TikTok's or LinkedIn's."""

from .layout import Layout

LEVELS = ("(?:ad|creative)(?: name)?", "ad ?(?:group|set)(?: name)?", "campaign(?: name)?", "campaign group(?: name)?")

LAYOUT = Layout(
    "Report of ads",
    signature=("|".join(LEVELS), "impressions", "(?:total )?(?:cost|spen[dt])(?: [a-z]{3})?"),
    ignored="(?:.* )?(?:status|state)|campaign (?:start|end) date",
    levels=LEVELS,
    ids="(?:ad|creative) id",
    any_split=True,
)
