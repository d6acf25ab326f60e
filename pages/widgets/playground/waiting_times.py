"""The wait for a number of events, as a sum of exponential gaps."""

import streamlit as st

from core import Gamma, wording
from core.models import MODELS
from core.present.charts.densities import densities
from core.present.charts.figure import BLUE
from pages.widgets import controls
from pages.widgets.charts import show_chart

UNITS = controls.as_labels(["seconds", "minutes", "hours", "days"])


def waiting_times() -> None:
    inputs, picture = st.columns([1, 3], gap="medium")
    with inputs, st.container(border=True):
        k = controls.number("More orders to wait for (k)", "k", 100, 1, 10**6)
        gap = controls.number("Mean gap between orders", "gap", 6.0, 0.001, 1e6, step=1.0, format="%g")
        unit = controls.select("Unit", "unit", UNITS, "minutes")
    wait = Gamma(k, 1 / gap)
    low, high = map(wording.number, wait.interval())
    if k == 1:
        shape = "The wait for one order is exponential: short gaps are the commonest, but long ones are not rare."
    else:
        shape = f"It is the sum of {k:,} exponential gaps, a Gamma with shape {k:,}. Set k to 1 to see a single gap."
    with picture:
        orders = wording.plural(k, "more order")
        st.subheader(f"How long until {orders}? About {wording.number(wait.mean)} {unit}.", anchor=False)
        st.markdown(f"It is 95% likely to take between **{low}** and **{high} {unit}**. {shape}")
        show_chart(densities({"Wait": wait}, {"Wait": BLUE}, MODELS["wait"], f"Wait in {unit}"))
