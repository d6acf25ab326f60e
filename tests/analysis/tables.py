"""Small counts tables, written briefly."""

import numpy as np
import pandas as pd

from core import Settings, analyze

WIN = (20000, 1000), (20000, 1200)
LOSS, FLAT = WIN[::-1], (WIN[0], WIN[0])


def counts(*arms, **columns):
    """Variants A, B, C… from (visitors, conversions)."""
    table = pd.DataFrame(arms, columns=["visitors", "conversions"])
    return table.assign(experiment="t", variant=list("ABCDEF")[: len(arms)]).assign(**columns)


def metrics(**arms_of):
    """One experiment with several conversion metrics."""
    return pd.concat([counts(*arms, metric=name) for name, arms in arms_of.items()], ignore_index=True)


def means(*values, **columns):
    table = pd.DataFrame({"experiment": "t", "variant": list("ABCDEF")[: len(values)], "mean": values})
    return table.assign(visitors=20000, sd=20).assign(**columns)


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
