"""The same odds, day by day and segment by segment. Both are computed only when asked for."""

import numpy as np
import pandas as pd
from scipy import special

from ..domain.settings import Settings
from ..inference.groups import Groups
from .models import observed
from .odds import ESTIMATES, LIFTS, ODDS, with_odds
from .sums import SUMS, extended, spread_over

NAMES = ["experiment", "metric", "variant", "is_control", "model"]
FIGURES = ["sample_size", "observed", *ESTIMATES, "p_best", "p_beat_control", *LIFTS, "few_in_control"]


def history(arms: pd.DataFrame, rows: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """What each arm's figures were at the end of each day."""
    rows = rows[rows["overall"] & rows["time"].notna()]
    if rows.empty:
        return pd.DataFrame(columns=[*NAMES, "date", "day", "added", "observed_that_day", *FIGURES])
    grid = spread_over(arms, rows, rows["time"].to_numpy())
    series = Groups(grid["arm"].to_numpy())
    that_day = observed(grid.assign(kind=arms.loc[grid["arm"], "kind"].to_numpy()))
    running = {name: series.cumsum(grid[name].to_numpy()) for name in SUMS}
    days = _compared(arms, grid.assign(added=grid["size"], observed_that_day=that_day, **running), settings)
    days["date"] = pd.to_datetime(days["key"].where(days["dated"]), unit="D")
    days["day"] = days["key"].where(~days["dated"], days["key"] - days.groupby("m")["key"].transform("min") + 1)
    return days[[*NAMES, "date", "day", "added", "observed_that_day", *FIGURES]]


def segments(arms: pd.DataFrame, rows: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Each arm's figures in each segment, and whether its lift there really differs from its lift elsewhere.

    Among many segments one always looks special. So one `stands_out` only if the variant's lifts differ across
    segments (Cochran's Q), and this one differs from the rest, both after allowing for how many were tried.
    """
    rows = rows[rows["segment"].notna()]
    if rows.empty:
        return pd.DataFrame(columns=[*NAMES, "segment", *FIGURES, "stands_out"])
    code, names = pd.factorize(rows["segment"])
    parts = _compared(arms, spread_over(arms, rows, code), settings)
    logs = np.log1p(parts[LIFTS].where((parts["lift_lower"] > -1) & ~parts["few_in_control"]))
    weight = ((2 * special.ndtri((1 + settings.interval) / 2) / (logs["lift_upper"] - logs["lift_lower"])) ** 2).fillna(
        0
    )

    def across(values: pd.Series) -> pd.Series:
        return values.groupby(parts["arm"]).transform("sum")

    gap = logs["lift"] - across(weight * logs["lift"]) / across(weight)
    tried, variants = across(weight > 0), parts.groupby("cell")["arm"].transform("size") - 1
    differ = special.chdtrc(tried - 1, across(weight * gap**2)) * variants < settings.segment_p
    apart = special.chdtrc(1, gap**2 / (1 / weight - 1 / across(weight))) * tried < 5 * settings.segment_p
    parts = parts.assign(segment=names[parts["key"]], stands_out=(tried > 1) & differ & apart)
    return parts[[*NAMES, "segment", *FIGURES, "stands_out"]]


def _compared(arms: pd.DataFrame, grid: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    grid = grid.sort_values("cell", kind="stable", ignore_index=True)
    parts = extended(arms.loc[grid["arm"], arms.columns.difference([*SUMS, *ODDS])].reset_index(drop=True), **grid)
    conversion = parts["model"] == "conversion"
    parts["total"] = parts["total"].mask(
        conversion, parts["total"].clip(0, parts["size"])
    )  # undoing running totals can round
    return with_odds(parts, settings, by="cell").rename(columns={"size": "sample_size"})
