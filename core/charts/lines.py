"""Lines over time or any other axis, each perhaps with a band."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from ..wording import clipped
from .figure import GREY, Figure, design, series_colour, series_lists, source, with_legend_width


def lines(
    points: pd.DataFrame,
    colours: Mapping[str, str],
    x_title: str,
    y_title: str,
    *,
    y_format: str = ",",
    rule: float | None = None,
    limits: tuple[float, float] | None = None,
    height: int = 260,
) -> Figure:
    """`points` has name, x, y and text, and perhaps lower and upper. `rule` draws a level; `limits` crop the axis."""
    names = [name for name in colours if name in set(points["name"])]
    points = points.reindex(columns=["name", "x", "y", "text", "lower", "upper"]).reset_index(drop=True)
    points = points.assign(series=points["name"].map(names.index), colour=points["name"].map(colours))
    points["name"] = points["name"].map(lambda name: clipped(name, 120))
    latest = points.dropna(subset="y").groupby("series").tail(1).head(6)
    frame = pd.DataFrame({"rule": [rule]}, dtype=float)
    spec = _design(
        points["x"].dtype.kind == "M", x_title, y_format, height, len(names) > 1, len(points) < 8 * len(names)
    )
    if limits:
        spec = spec | {"encoding": {"y": {"type": "quantitative", "scale": {"domain": [float(end) for end in limits]}}}}
    return Figure(
        spec,
        {"points": points, "level": frame},
        f"{y_title} by {x_title.lower() or 'day'}. At the end: {'; '.join(latest['name'] + ' ' + latest['text'])}.",
        series_lists(names),
    )


@design
def _design(dated: bool, x_title: str, y_format: str, height: int, legend: bool, dots: bool) -> alt.LayerChart:
    ticks = alt.ExprRef("max(3, width / 110)")
    if dated:
        axis = alt.Axis(format="%-d %b", tickCount=ticks, labelExpr="utchours(datum.value) ? '' : datum.label")
        x = alt.X("x:T", scale=alt.Scale(type="utc"), axis=axis, title=None)
        when = alt.Tooltip("x:T", timeUnit="utcyearmonthdate", format="%-d %b %Y", title="Date")
    else:
        x = alt.X("x:Q", scale=alt.Scale(zero=False, nice=False), axis=alt.Axis(tickCount=ticks), title=x_title)
        when = alt.Tooltip("x:Q", format=",.4~r", title=x_title)
    y = alt.Y("y:Q", scale=alt.Scale(zero=False), axis=alt.Axis(format=y_format, tickCount=5), title=None)
    chosen = alt.selection_point(name="chosen", fields=["series"], bind="legend")
    points = source("points").encode(x, series_colour(legend))

    def faded(usual: float, passed_over: float) -> alt.OpacityValue:
        return alt.OpacityValue(passed_over, condition={"param": "chosen", "value": usual})

    dashes = alt.when(f"datum.colour == '{GREY}'").then(alt.value([6, 3])).otherwise(alt.value([1, 0]))
    tips = [alt.Tooltip("name:N", title="Name"), when, alt.Tooltip("text:N", title="Value")]
    layers = [
        points.mark_line(clip=True, strokeWidth=2.2)
        .encode(y, opacity=faded(1, 0.15), strokeDash=dashes)
        .add_params(chosen),
        points.mark_area(clip=True).encode(y="lower:Q", y2="upper:Q", opacity=faded(0.14, 0.02)),
        source("level").mark_rule(color=GREY, strokeDash=[2, 3], strokeWidth=1.5).encode(y="rule:Q"),
        points.mark_circle(clip=True, size=50 if dots else 160, opacity=int(dots)).encode(y, tooltip=tips),
    ]
    return with_legend_width(alt.layer(*layers, height=height))
