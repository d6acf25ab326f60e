"""Charts of many experiments at once."""

import pandas as pd

from ..labels import LABELS
from .figure import VERDICT_COLOURS, Figure
from .intervals import intervals

MOST = 30


def plotted(experiments: pd.DataFrame) -> pd.DataFrame:
    """The first rows that have a lift to draw."""
    return experiments[
        experiments["lift"].notna()
        & ~experiments["few_in_control"].astype(bool)
        & experiments["verdict"].ne("too_early")
    ].head(MOST)


def lifts(experiments: pd.DataFrame) -> Figure | None:
    rows = plotted(experiments)
    if rows.empty:
        return None
    colours = {LABELS[code]: colour for code, colour in VERDICT_COLOURS.items()}
    names = rows["experiment"].mask(rows["goal"] == "lower", rows["experiment"] + " (↓ good)")
    return intervals(rows, names, rows["verdict"].map(LABELS), colours, "experiment")
