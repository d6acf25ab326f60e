"""Lines over time or any other axis, each perhaps with a band."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from ...wording import clipped
from .figure import GREY, Figure, Key, dashed_if_grey, design, source, ticks_every


def lines(
    points: pd.DataFrame,
    colours: Mapping[str, str],
    x_title: str,
    y_title: str,
    *,
    y_format: str = ",f",
    rule: float | None = None,
    limits: tuple[float, float] | None = None,
    height: int = 230,
) -> Figure:
    """`points` has name, x, y and text, and perhaps lower and upper. `rule` draws a level; `limits` crop the axis."""
    names = [name for name in colours if name in set(points["name"])]
    points = points.reindex(columns=["name", "x", "y", "text", "lower", "upper"]).reset_index(drop=True)
    points = points.assign(series=points["name"].map(names.index), colour=points["name"].map(colours))
    points["name"] = points["name"].map(lambda name: clipped(name, 120))
    latest = points.dropna(subset="y").groupby("series").tail(1).head(6)
    frame = pd.DataFrame({"rule": [rule]}, dtype=float)
    spec = _design(
        points["x"].dtype.kind == "M", x_title, y_format, height, Key.of(names, colours), len(points) < 8 * len(names)
    )
    if limits:
        spec = spec | {"encoding": {"y": {"type": "quantitative", "scale": {"domain": [float(end) for end in limits]}}}}
    return Figure(
        spec,
        {"points": points, "level": frame},
        f"{y_title} by {x_title.lower() or 'day'}. At the end: {'; '.join(latest['name'] + ' ' + latest['text'])}.",
        {"series": names},
    )


@design
def _design(dated: bool, x_title: str, y_format: str, height: int, key: Key, dots: bool) -> alt.TopLevelMixin:
    ticks = ticks_every(110)
    if dated:
        axis = alt.Axis(format="%-d %b", tickCount=ticks, labelExpr="utchours(datum.value) ? '' : datum.label")
        x = alt.X("x:T", scale=alt.Scale(type="utc", padding=6), axis=axis, title=None)
        when = alt.Tooltip("x:T", timeUnit="utcyearmonthdate", format="%-d %b %Y", title="Date")
    else:
        x = alt.X(
            "x:Q", scale=alt.Scale(zero=False, nice=False, padding=6), axis=alt.Axis(tickCount=ticks), title=x_title
        )
        when = alt.Tooltip("x:Q", format=",.4~r", title=x_title)
    y = alt.Y("y:Q", scale=alt.Scale(zero=False), axis=alt.Axis(format=y_format, tickCount=5), title=None)
    chosen = alt.selection_point(name="chosen", fields=["series"], bind="legend")
    points = source("points").encode(x, key.colour(symbolType="circle"))

    def faded(usual: float, passed_over: float) -> alt.OpacityValue:
        return alt.OpacityValue(passed_over, condition={"param": "chosen", "value": usual})

    tips = [alt.Tooltip("name:N", title="Name"), when, alt.Tooltip("text:N", title="Value")]
    layers = [
        points.mark_line(clip=True, strokeWidth=2.2)
        .encode(y, opacity=faded(1, 0.15), strokeDash=dashed_if_grey())
        .add_params(chosen),
        points.mark_area(clip=True).encode(y="lower:Q", y2="upper:Q", opacity=faded(0.14, 0.02)),
        source("level").mark_rule(color=GREY, strokeDash=[2, 3], strokeWidth=1.5).encode(y="rule:Q"),
        points.mark_circle(clip=True, size=50 if dots else 160, opacity=int(dots)).encode(y, tooltip=tips),
    ]
    return alt.layer(*layers, height=height + key.height)
