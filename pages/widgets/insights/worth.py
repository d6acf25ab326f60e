"""The currency, and the worth of the metrics that a view is about."""

import pandas as pd
import streamlit as st

from core import wording
from core.workspace.defining import Audience
from core.workspace.visit import Visit
from pages.shell.markdown import escape_markdown
from pages.widgets.definitions import Inputs, reach_note

MOST_OFFERED = 9


def worth_button(visit: Visit, metrics: pd.Series, *, is_needed: bool) -> None:
    """The commonest of the `metrics` are offered. The Metrics screen has all."""
    layers, commonest = visit.layers, metrics.sort_values().value_counts().index[:MOST_OFFERED]
    with st.popover("Worth", icon=":material/payments:", type="primary" if is_needed else "secondary", key="worth"):
        note = reach_note(Audience(visit).at_best, "A change")
        st.caption(f"What one unit is worth, such as 40 for a purchase or 1 for revenue. {note}")
        with st.container(width=480), st.grid(2, min_column_width=130):
            Inputs(layers, ()).currency()
            for metric in sorted(commonest):
                Inputs(layers, ("metrics", metric)).worth(label=escape_markdown(wording.clipped(metric, 30)))
