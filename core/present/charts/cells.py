"""A small table of figures, each shaded by its size."""

import altair as alt
import numpy as np
import pandas as pd

from .figure import BLUE, Figure, design, row_axis, source


def cells(values: pd.DataFrame, texts: pd.DataFrame, about: str) -> Figure:
    """The two frames have the same rows and columns, whose labels are shown."""
    row, column = np.indices(values.shape).reshape(2, -1)
    value = pd.Series(values.to_numpy(float).ravel())
    shade = ((value - value.min()) / (value.max() - value.min())).fillna(0)
    frame = pd.DataFrame({"row": row, "column": column, "shade": 0.08 + 0.42 * shade, "text": texts.to_numpy().ravel()})
    told = "; ".join(f"{texts.index[r]} with {texts.columns[c]} {text}" for r, c, _, text in frame[:9].to_numpy())
    return Figure(
        _design(*values.shape),
        {"cells": frame},
        f"{about} {told}.",
        {"rows": list(texts.index), "columns": list(texts.columns)},
    )


@design
def _design(rows: int, columns: int) -> alt.TopLevelMixin:
    above = alt.Axis(
        title=None,
        orient="top",
        labelExpr="columns[datum.value]",
        labelAngle=0,
        labelFontSize=12,
        labelLimit=alt.ExprRef(f"room * 0.8 / {columns}"),
        ticks=False,
        domain=False,
    )
    gaps = alt.Scale(paddingInner=0.06)
    grid = source("cells").encode(
        alt.X("column:O", axis=above, scale=gaps), alt.Y("row:O", axis=row_axis(), scale=gaps)
    )
    return alt.layer(
        grid.mark_rect(color=BLUE, cornerRadius=4).encode(alt.Opacity("shade:Q", scale=None)),
        grid.mark_text(fontSize=15, fontWeight=600, color=alt.ExprRef("ink")).encode(text="text:N"),
        height=rows * 46 + 36,
    )
