"""Overlaid posterior densities, with each interval marked beneath."""

from collections.abc import Collection, Mapping

import altair as alt
import numpy as np
import pandas as pd

from ... import wording
from ...inference.groups import Array
from ...inference.posterior import Posterior
from ...models import Model
from .figure import Figure, Key, dashed_if_grey, design, row_axis, source, ticks_every

POINTS = 90
LOWEST_PEAK = 0.2  # of the highest; a wider curve is drawn taller than it is, or it would lie flat


def curve(posterior: Posterior, points: int = POINTS) -> tuple[Array, Array]:
    """Values across this one posterior, however narrow or wide, and its density at each."""
    lower, upper = posterior.interval(0.95)
    start, end = posterior.interval(0.9995)
    edges = np.linspace(max(start, 2 * lower - upper), min(end, 2 * upper - lower), points + 1)
    x = (edges[1:] + edges[:-1]) / 2
    with np.errstate(all="ignore"):
        return x, np.nan_to_num(posterior.density(x), posinf=0)


def densities(
    posteriors: Mapping[str, Posterior],
    colours: Mapping[str, str],
    model: Model,
    title: str,
    *,
    interval: float = 0.95,
    filled: Collection[str] | None = None,
    height: int = 250,
    strips: bool = True,
) -> Figure:
    """Only the `filled` curves are shaded, all by default, so that many variants stay readable."""
    names = list(posteriors)
    x, y = np.array([curve(posterior) for posterior in posteriors.values()]).transpose(1, 0, 2)
    peaks = np.maximum(y.max(axis=1, keepdims=True), 1e-300)
    y = y / peaks * np.maximum(peaks / peaks.max(), LOWEST_PEAK)
    ends = np.array([posterior.interval(interval) for posterior in posteriors.values()])
    step = np.ptp(ends, axis=1).min() / 2
    marks = pd.DataFrame(
        {
            "series": range(len(names)),
            "colour": [colours[name] for name in names],
            "name": [wording.clipped(name, 120) for name in names],
            "mean": [float(posterior.mean) for posterior in posteriors.values()],
            "lower": ends[:, 0],
            "upper": ends[:, 1],
            "filled": [filled is None or name in filled for name in names],
        }
    )
    marks["estimate"] = [model.format(mean, step) for mean in marks["mean"]]
    marks["range"] = [" to ".join(model.format(end, step) for end in pair) for pair in ends]
    curves = marks.loc[marks.index.repeat(x.shape[1]), ["series", "colour", "name", "estimate", "range", "filled"]]
    curves = curves.assign(x=x.ravel(), y=y.ravel(), inside=((x >= ends[:, :1]) & (x <= ends[:, 1:])).ravel())
    rows = len(names) * strips
    told = "; ".join(f"{mark.name} {mark.estimate}, likely {mark.range}" for mark in marks.head(6).itertuples())
    return Figure(
        _design(Key.of(names, colours), rows, height, model.axis_format, f"{wording.percent(interval)} range"),
        {"curves": curves.reset_index(drop=True), "marks": marks},
        f"Curves of how plausible each value of {title} is: {told}.",
        {"series": names, "caption": [title]},
    )


@design
def _design(key: Key, rows: int, height: int, axis_format: str, range_title: str) -> alt.TopLevelMixin:
    pitch = 21 if rows <= 6 else 16  # pixels from one interval to the next
    unit = pitch / height
    chosen = alt.selection_point(name="chosen", fields=["series"], bind="legend")
    x = alt.X(
        "x:Q",
        scale=alt.Scale(zero=False, nice=False),
        axis=alt.Axis(format=axis_format, tickCount=ticks_every(90), labelFlush=False),
        title=None,
    )
    axis = row_axis(
        f"series[round(-datum.value / {unit}) - 1]", values=[-unit * (i + 1) for i in range(rows)], grid=False
    )
    y = alt.Y(
        "y:Q", stack=None, scale=alt.Scale(domain=[-unit * (rows + 0.7) if rows else 0, 1.03], nice=False), axis=axis
    )
    tips = [
        alt.Tooltip("name:N", title="Name"),
        alt.Tooltip("estimate:N", title="Estimate"),
        alt.Tooltip("range:N", title=range_title),
    ]

    def opacity(usual: float, unfilled: float, picked: float, passed_over: float) -> alt.OpacityValue:
        when = [
            {"param": "chosen", "empty": False, "value": picked},
            {"test": "length(data('chosen_store'))", "value": passed_over},
            {"test": "datum.filled", "value": usual},
        ]
        return alt.OpacityValue(unfilled, condition=when)

    curves = source("curves").encode(x, y, key.colour(symbolType="circle"), tooltip=tips)
    layers = [
        curves.mark_area(interpolate="monotone").encode(opacity=opacity(0.08, 0, 0.15, 0)),
        curves.transform_filter("datum.inside")
        .mark_area(interpolate="monotone")
        .encode(opacity=opacity(0.2, 0, 0.35, 0)),
        curves.mark_line(interpolate="monotone")
        .encode(
            opacity=opacity(1, 0.65, 1, 0.15),
            strokeWidth=alt.when("datum.filled").then(alt.value(2.5)).otherwise(alt.value(1.3)),
            strokeDash=dashed_if_grey(),
        )
        .add_params(chosen),
    ]
    if rows:
        marks = source("marks").transform_calculate(y=f"-{unit} * (datum.series + 1)")
        marks = marks.encode(y, key.colour(symbolType="circle"), opacity=opacity(1, 1, 1, 0.2), tooltip=tips)
        layers += [
            marks.mark_rule(strokeWidth=3, strokeCap="round").encode(alt.X("lower:Q"), x2="upper:Q"),
            marks.mark_circle(size=85).encode(alt.X("mean:Q")),
        ]
    caption = alt.TitleParams(
        alt.ExprRef("caption[0]"),
        orient="bottom",
        anchor="middle",
        fontSize=12,
        fontWeight="normal",
        color=alt.ExprRef("ink"),
        offset=8,
    )
    return alt.layer(*layers, height=height + rows * pitch + 60 + key.height, title=caption)
