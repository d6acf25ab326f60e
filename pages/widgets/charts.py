"""The way a chart is shown."""

from typing import Any

import streamlit as st

from core.present.charts.figure import Figure


def show_chart(figure: Figure | None, **options: Any) -> Any:
    """Draw a `figure`, if there is one, in the visitor's theme. `options` go to Streamlit."""
    if figure is None:
        return None
    spec = figure.spec(dark=st.context.theme.type == "dark")
    return st.vega_lite_chart(spec=spec, width="stretch", alt=figure.alt, **options)
