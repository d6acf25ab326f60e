"""Labelled horizontal bars."""

from collections.abc import Iterable

import altair as alt
import numpy as np
import pandas as pd

from ...wording import clipped
from .figure import BLUE, GREY, Figure, design, row_axis, source


def bars(
    labels: Iterable[str],
    values: Iterable[float],
    texts: Iterable[str],
    about: str,
    *,
    colours: Iterable[str] | None = None,
    ticks: Iterable[float] | None = None,
    full: float = 0,
) -> Figure:
    """Each bar carries its text. A tick marks what was expected, and the axis reaches at least to `full`."""
    rows = pd.DataFrame({"name": [clipped(label, 120) for label in labels], "value": list(values), "text": list(texts)})
    rows = rows.assign(row=rows.index, colour=BLUE if colours is None else list(colours), full=float(full))
    rows["tick"] = np.nan if ticks is None else list(ticks)
    rows["end"] = rows[["value", "tick"]].max(axis=1).clip(lower=0).fillna(0)
    told = "; ".join(f"{row.name} {row.text}" for row in rows.head(8).itertuples())
    room = 12 + 7 * int(rows["text"].str.len().max())
    return Figure(_design(len(rows), room), {"rows": rows}, f"{about}: {told}.", {"rows": list(rows["name"])})


@design
def _design(count: int, room: int) -> alt.TopLevelMixin:
    tips = [alt.Tooltip("name:N", title="Name"), alt.Tooltip("text:N", title="Value")]
    rows = source("rows").encode(alt.Y("row:O", axis=row_axis(), scale=alt.Scale(paddingInner=0.3)), tooltip=tips)
    scale = alt.Scale(nice=False, range=[0, alt.ExprRef(f"max(width - {room}, 30)")])
    return alt.layer(
        rows.mark_bar(color=GREY, opacity=0.12, cornerRadius=3).encode(alt.X("full:Q", axis=None, scale=scale)),
        rows.mark_bar(cornerRadius=3).encode(alt.X("value:Q"), alt.Color("colour:N", scale=None)),
        rows.mark_tick(color="#d5433a", thickness=3, opacity=1).encode(x="tick:Q"),
        rows.transform_calculate(at="max(datum.end, datum.full)")
        .mark_text(align="left", dx=7, fontSize=13, fontWeight=600, color=alt.ExprRef("ink"))
        .encode(x="at:Q", text="text:N"),
        height=count * (32 if count <= 6 else 21) + 12,
    )
