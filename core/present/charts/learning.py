"""Charts of priors: a fit over past results, what it does to them, and the shapes that a Beta can take."""

from itertools import product

import altair as alt
import numpy as np
import pandas as pd

from ... import wording
from ...analysis.portfolio.learned_prior import LearnedPrior
from ...inference.families import Beta
from .densities import curve
from .figure import BLUE, GREY, Figure, design, row_axis, source, ticks_every

SHAPES = [0.5, 1, 2, 8]
MOST_POINTS = 1500


def prior_fit(learned: LearnedPrior) -> Figure:
    raw = learned.past["raw"]
    heights, edges = np.histogram(
        raw, int(np.clip(np.sqrt(len(raw)), 6, 40)), (raw.quantile(0.002), raw.quantile(0.998)), density=True
    )
    x, y = curve(learned.posterior)
    bins = pd.DataFrame({"x": edges[:-1], "end": edges[1:], "y": heights})
    fit = pd.DataFrame({"x": x, "y": np.minimum(y, 3 * heights.max())})
    told = f"The fitted prior, drawn over a histogram of {len(raw):,} past rates."
    return Figure(_fit_design(learned.model.axis_format), {"bins": bins, "fit": fit}, told)


@design
def _fit_design(axis_format: str) -> alt.TopLevelMixin:
    x = alt.X("x:Q", title="Past rate", scale=alt.Scale(zero=False), axis=_rate_axis(axis_format))
    y = alt.Y("y:Q", axis=None)
    return alt.layer(
        source("bins").mark_rect(color=GREY, opacity=0.4, xOffset=1).encode(x, y, x2="end:Q", y2=alt.datum(0)),
        source("fit").mark_line(color=BLUE, strokeWidth=2.5).encode(x, y),
        height=290,
    )


def shrinkage(learned: LearnedPrior, past: pd.DataFrame) -> Figure:
    """Each past result's raw rate against its estimate under the prior."""
    points = past.iloc[:: -(-len(past) // MOST_POINTS)].reset_index(drop=True)
    points = points.assign(
        name=points["name"].map(wording.clipped),
        size=points["trials"].map(wording.count),
        **{f"{name}_text": points[name].map(learned.model.format) for name in ("raw", "shrunken")},
    )
    ends = points["raw"].agg(["min", "max"]).to_numpy()
    guides = pd.DataFrame({"raw": ends, "shrunken": ends, "typical": float(learned.posterior.mean)})
    told = "Raw rates against their estimates under the prior. Small samples are pulled towards the typical rate."
    return Figure(_shrinkage_design(learned.model.axis_format), {"points": points, "guides": guides}, told)


@design
def _shrinkage_design(axis_format: str) -> alt.TopLevelMixin:
    free = alt.Scale(zero=False)
    x = alt.X("raw:Q", title="Raw rate", scale=free, axis=_rate_axis(axis_format))
    y = alt.Y("shrunken:Q", title="With the prior", scale=free, axis=alt.Axis(format=axis_format, tickCount=5))
    tips = {"name": "Name", "size": "Trials", "raw_text": "Raw", "shrunken_text": "With the prior"}
    guides = source("guides").mark_line(color=GREY, strokeDash=[3, 3], strokeWidth=1.5)
    return alt.layer(
        guides.encode(x, y),
        guides.encode(x, y="typical:Q"),
        source("points")
        .mark_circle(color=BLUE, opacity=0.5, size=40)
        .encode(x, y, tooltip=[alt.Tooltip(f"{name}:N", title=title) for name, title in tips.items()]),
        height=290,
    )


def _rate_axis(axis_format: str) -> alt.Axis:
    return alt.Axis(format=axis_format, tickCount=ticks_every(90), grid=False)


def beta_shapes() -> Figure:
    """Sixteen small curves on one pair of axes: a across, b down."""
    rate = np.linspace(0.01, 0.99, 60)
    cells = [
        pd.DataFrame(
            {
                "x": column + 0.85 * (rate - 0.5),
                "y": 0.8 * density / max(density.max(), 2) - row - 0.4,
                "floor": -row - 0.4,
            }
            | {"cell": f"Beta({a:g}, {b:g})"}
        )
        for (column, a), (row, b) in product(enumerate(SHAPES), repeat=2)
        for density in [Beta(a, b).density(rate)]
    ]
    told = "Beta curves for a and b of 0.5, 1, 2 and 8. Raising a moves the weight right, and raising b moves it left."
    return Figure(_shapes_design(), {"cells": pd.concat(cells, ignore_index=True)}, told)


@design
def _shapes_design() -> alt.TopLevelMixin:
    places = list(range(len(SHAPES)))
    across = row_axis(f"'a = ' + {SHAPES}[datum.value]", values=places, grid=False, orient="top")
    down = row_axis(f"'b = ' + {SHAPES}[-datum.value]", values=[-place for place in places], grid=False)
    cells = source("cells").encode(
        alt.X("x:Q", axis=across, scale=alt.Scale(nice=False)),
        alt.Y("y:Q", axis=down, stack=None, scale=alt.Scale(nice=False)),
        detail="cell:N",
        tooltip=alt.Tooltip("cell:N", title="Shape"),
    )
    return alt.layer(
        cells.mark_area(color=BLUE, opacity=0.2).encode(y2="floor:Q"), cells.mark_line(color=BLUE), height=440
    )
