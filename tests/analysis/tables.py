"""Small counts tables, written briefly."""

import numpy as np
import pandas as pd

from core import Settings, analyze


def counts(*arms, **columns):
    """Variants A, B, C… from (visitors, conversions)."""
    table = pd.DataFrame(arms, columns=["visitors", "conversions"])
    return table.assign(experiment="t", variant=list("ABCDEF")[: len(arms)]).assign(**columns)


def days(*arms, names=("visitors", "conversions"), **columns):
    """Variants A, B, C…, each a pair of daily lists."""
    parts = [
        pd.DataFrame(dict(zip(names, np.broadcast_arrays(*arm), strict=True))).assign(variant=name).rename_axis("day")
        for name, arm in zip("ABCDEF", arms, strict=False)
    ]
    table = pd.concat(parts).reset_index()
    dates = pd.Timestamp("2026-03-02") + pd.to_timedelta(table.pop("day"), unit="D")
    return table.assign(experiment="t", date=dates, cumulative=False).assign(**columns)


def outcome(table, **settings):
    """The one experiment's row."""
    return analyze(table, Settings(**settings)).experiments.iloc[0]
