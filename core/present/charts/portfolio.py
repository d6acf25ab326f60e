"""Charts of many experiments at once."""

import pandas as pd

from ...domain.metric import Goal
from ..labels import LABELS
from ..shown import shown
from .figure import VERDICT_COLOURS, Figure
from .intervals import intervals

MOST = 30


def plotted(experiments: pd.DataFrame) -> pd.DataFrame:
    """The first rows that have a lift to draw."""
    return shown(experiments).dropna(subset="lift").head(MOST)


def lifts(experiments: pd.DataFrame) -> Figure | None:
    rows = plotted(experiments)
    if rows.empty:
        return None
    colours = {LABELS[code]: colour for code, colour in VERDICT_COLOURS.items()}
    names = rows["experiment"].mask(rows["goal"] == Goal.LOWER, rows["experiment"] + " (↓ good)")
    return intervals(rows, names, rows["verdict"].map(LABELS), colours, "experiment")
