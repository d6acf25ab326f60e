"""Lifts with their intervals, one a row: of experiments, of variants or of segments."""

import altair as alt
import numpy as np
import pandas as pd

from ... import wording
from .figure import GREY, Figure, Key, design, row_axis, source, ticks_every

SHAPES = ["circle", "triangle-up", "square", "triangle-down", "cross", "triangle-right", "triangle-left"]


def intervals(table: pd.DataFrame, labels: pd.Series, kinds: pd.Series, colours: dict[str, str], about: str) -> Figure:
    """`table` has the three lift columns and perhaps `realistic_lift`. Each row's kind sets its colour and shape."""
    present = [kind for kind in colours if kind in set(kinds)]
    low, high = table["lift_lower"], table["lift_upper"]
    usual = np.nanmedian(np.maximum(low.abs(), high.abs()))
    reach = np.clip(1.3 * table["lift"].abs().max(), 3 * usual, 15 * usual)  # one wild row must not flatten the rest
    realistic = table.get("realistic_lift", pd.Series(np.nan, table.index))
    rows = pd.DataFrame(
        {
            "row": range(len(table)),
            "name": labels.map(lambda label: wording.clipped(label, 120)),
            "series": kinds.map(present.index),
            "lift": table["lift"].where(table["lift"].abs() <= reach),
            "lower": low.clip(-reach, reach),
            "upper": high.clip(-reach, reach),
            "realistic": realistic.where(realistic.abs() <= reach),
            "cut": np.select([high > reach, low < -reach], [reach, -reach], np.nan),
            "measured": table["lift"].map(wording.lift),
            "range": list(map(wording.span, low, high)),
            "expect": realistic.map(wording.lift),
        }
    ).reset_index(drop=True)
    told = "; ".join(f"{row.name} {row.measured}" for row in rows.head(8).itertuples())
    return Figure(
        _design(len(rows), bool(realistic.notna().any()), Key.of(present, colours)),
        {"rows": rows},
        f"Lift and its likely range for each {about}: {told}.",
        {"series": present, "rows": list(labels)},
    )


@design
def _design(count: int, realistic: bool, key: Key) -> alt.TopLevelMixin:
    axis = alt.Axis(format="+%", tickCount=ticks_every(90), grid=True, labelExpr="datum.value ? datum.label : '0'")
    tips = [
        alt.Tooltip("name:N", title="Name"),
        alt.Tooltip("measured:N", title="Lift"),
        alt.Tooltip("range:N", title="Likely range"),
    ]
    tips += [alt.Tooltip("expect:N", title="Expect about")] * realistic
    rows = source("rows").encode(alt.Y("row:O", axis=row_axis()), tooltip=tips)
    coloured = rows.encode(key.colour())
    shape = alt.Shape("series:N", scale=key.scale(SHAPES), legend=alt.Legend(title=None) if key.entry else None)
    picked = alt.selection_point(name="picked", fields=["row"])
    layers = [
        source("rows").transform_filter("!datum.row").mark_rule(color=GREY, strokeWidth=1.5).encode(x=alt.datum(0)),
        coloured.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.6).encode(
            alt.X("lower:Q", axis=axis, title="Lift over control"), x2="upper:Q"
        ),
        coloured.mark_text(fontSize=20, text=alt.ExprRef("datum.cut > 0 ? '›' : '‹'"), dy=-1).encode(x="cut:Q"),
        rows.mark_point(shape="diamond", size=60, color=GREY, strokeWidth=1.5, opacity=1).encode(x="realistic:Q"),
        coloured.mark_point(filled=True, size=110, opacity=1).encode(shape, x="lift:Q").add_params(picked),
    ]
    return alt.layer(*layers, height=count * (23 if count > 8 else 32) + 70 + key.height)
