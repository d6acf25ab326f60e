"""The exports of known tools. A layout gives only what the general rules would miss or get wrong."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...domain.counts import COLUMNS
from ...models import MODELS
from ..cells import Column, Grid, Roles, Table
from ..tables.reshaping import steps_to_columns
from ..vocabulary import normal


@dataclass(frozen=True)
class Layout:
    """Columns are named by patterns over their lower-case words, and the first that a file has is taken."""

    name: str = ""
    signature: tuple[str, ...] = ()
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    levels: tuple[str, ...] = ()  # innermost first: the first present is the variant, the rest are its experiment
    any_split: bool = False
    adjust: Callable[[Table], Table] | None = None

    def assign(self, table: Table) -> Roles:
        roles = {}
        for role, patterns in self.roles.items():
            found = [name for pattern in patterns if (name := find(table, pattern))]
            roles[role] = found if role in ("experiment", "metric", "conversions", "ignore") else found[:1]
        levels = [name for pattern in self.levels if (name := find(table, pattern))]
        if (
            levels
            and (outer := find(table, "experiment(?: name)?"))
            and (arm := find(table, "(?:experiment |trial )?arm"))
        ):
            levels = [arm, outer]
        if levels:
            # A report at the level of ad groups, with one in each campaign, compares the campaigns.
            while (
                len(levels) > 1
                and 1 < table[levels[1]].distinct == Column.join([table[name] for name in levels]).distinct
            ):
                levels.pop(0)
            roles |= {"variant": levels[:1], "experiment": levels[1:]}
        return {role: names for role, names in roles.items() if names}


def find(table: Table, pattern: str) -> str:
    return next((name for name in table.columns if re.fullmatch(pattern, normal(name))), "")


def _ga4(table: Table) -> Table:
    """The variant arrives as TOOL-EXPERIMENT-VARIANT."""
    column = table[find(table, GA4_VARIANT)]
    experiment, variant = (
        column.values.str.replace(r"^[^-]+-(.+)-([^-]+)$", part, regex=True) for part in (r"\1", r"\2")
    )
    experiment = experiment.where(variant != column.values, "")
    return table.having({"Experiment": Column(experiment, column.codes), "Variant": Column(variant, column.codes)})


def _optimizely(table: Table) -> Table:
    """Unique conversions are people, total conversions are events, and anything else is an amount."""
    if not (name := find(table, "metric numerator type")):
        return table.having({"Model": Column.repeat("conversion", len(table))})
    kind = np.select(
        [table[name].matches("unique.*|.*(?:bounce|exit).*"), table[name].matches("total.conversions?")], [0, 1], 2
    )
    return table.having({"Model": Column.of(["conversion", "rate", "mean"])[kind]})


def _posthog(table: Table) -> Table:
    step, count = find(table, "name"), find(table, "count")
    if custom := find(table, "custom name"):
        table = table.having({step: table[step].where(table[custom].blank, table[custom])})
    return steps_to_columns(table, [find(table, "breakdown value")], step, count, first="Visitors")


GA4_VARIANT = "exp variant string|experience variant(?: id)?"
GENERAL = Layout()
CLEANED = Layout(
    "Betaboard counts", ("experiment", "metric", "variant", "model"), {role: (normal(role),) for role in COLUMNS}
)
MAILCHIMP = Layout(
    "Mailchimp report",
    ("combination", "successful deliveries"),
    {"variant": ("combination",), "visitors": ("successful deliveries",), "conversions": ("opened", "clicked")},
)
LAYOUTS = (
    Layout(
        "Meta Ads export",
        ("ad name|ad set name|campaign name", "result (?:indicator|type)|amount spent.*|reporting starts", "results"),
        {"visitors": ("reach", "impressions"), "conversions": ("results",), "metric": ("result (?:indicator|type)",)},
        ("ad name", "ad set name", "campaign name"),
        any_split=True,
    ),
    Layout(
        "Meta Ads export",
        ("ad name|ad set name|campaign name", "amount spent.*|reporting starts", "reach|impressions"),
        {"visitors": ("impressions", "reach")},
        ("ad name", "ad set name", "campaign name"),
        any_split=True,
    ),
    Layout(
        "Google Ads report",
        (
            "campaign|ad group",
            "impr|impressions",
            "clicks|interactions",
            "impr|ad group|avg cpc|ctr|cost|(?:campaign|ad) (?:status|state|type)|currency code|interactions",
        ),
        {
            "visitors": ("impr|impressions",),
            "conversions": ("clicks|interactions", "conversions"),
            "ignore": ("status", "description"),
        },
        ("ad name|ad|headline(?: 1)?|ad id", "ad group", "campaign"),
        any_split=True,
    ),
    Layout("GA4 export", (GA4_VARIANT,), {"experiment": ("experiment",), "variant": ("variant",)}, adjust=_ga4),
    Layout(
        "Optimizely export",
        ("variation name", "numerator value", "denominator value"),
        {
            "variant": ("variation name",),
            "metric": ("metric (?:event )?name", "metric numerator type"),
            "goal": ("metric winning direction",),
            **dict.fromkeys(("visitors", "exposure"), ("denominator value",)),
            **dict.fromkeys(("conversions", "events", "total"), ("numerator value",)),
        },
        adjust=_optimizely,
    ),
    Layout(
        "GrowthBook export",
        ("metric", "variation", "users", "total value"),
        {
            "visitors": ("users",),
            "total": ("total value",),
            "mean": ("per user value",),
            "sd": ("per user value std dev",),
        },
    ),
    Layout(
        "Statsig export",
        ("metric name", "units", "mean", "stderr"),
        {
            "experiment": ("name", "rule"),
            "variant": ("experiment group", "variant"),
            "metric": ("metric name", "metric type"),
            "segment": ("metric dimension",),
            "visitors": ("units",),
            "mean": ("mean",),
            "stderr": ("stderr",),
        },
    ),
    Layout(
        "PostHog funnel",
        ("name", "breakdown value", "count"),
        {"variant": ("breakdown value",), "visitors": ("visitors",), "ignore": ("name",)},
        adjust=_posthog,
    ),
    Layout(
        "Amplitude export",
        ("count", "converted", "pct conversion"),
        {"variant": ("variants?", "segments?", "group(?: by)?"), "visitors": ("count",), "conversions": ("converted",)},
    ),
    MAILCHIMP,
)


def recognise(table: Table) -> Layout:
    """A file that has a column called variant was made by hand, whatever it was made from."""
    if tuple(table.columns)[:4] == CLEANED.signature and table["model"].matches("|".join(MODELS)).all():
        return CLEANED
    fits = (layout for layout in LAYOUTS if all(find(table, pattern) for pattern in layout.signature))
    return next((layout for layout in fits if not (layout.levels and find(table, "variant|variation"))), GENERAL)


def mailchimp(grid: Grid, file: str) -> Table | None:
    """The report is not a table: each combination is a block of keys and values."""
    if len(grid.columns) < 2 or len(grid.lines) > 20_000:
        return None
    keys, values = grid.columns[:2]
    starts = np.flatnonzero(keys.matches(r"combination \w+ stats"))
    if not len(starts) or not keys.matches("successful deliveries:?").any():
        return None
    ends = [*starts[1:], len(keys)]
    columns = {"Combination": Column.of([keys.at(row)[: -len(" stats")] for row in starts])}
    wanted = {
        "Successful deliveries": "successful deliveries:?",
        "Opened": "recipients who opened:?",
        "Clicked": "recipients who clicked:?",
    }
    for name, key in wanted.items():
        rows = np.flatnonzero(keys.matches(key))
        if len(rows):
            blocks = zip(starts, ends, strict=True)
            columns[name] = Column.of(
                [next((values.at(row) for row in rows if start < row < end), "") for start, end in blocks]
            )
    if (titles := np.flatnonzero(keys.matches("title:?"))).size:
        columns["Experiment"] = Column.repeat(values.at(titles[0]), len(starts))
    return Table(
        columns, Column.repeat(file, len(starts)), grid.lines[starts], np.zeros(len(starts), bool), grid.separator
    )
