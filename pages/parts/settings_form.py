"""The one place where settings are changed."""

from typing import Any

import pandas as pd
import streamlit as st

from core.domain.settings import NUMBERS
from pages.parts.state import board, change_settings, deployed, settings
from pages.parts.text import inert

MAIN = ["bar", "min_lift", "min_days", "interval"]


def reset_settings() -> None:
    st.session_state["settings"] = deployed()


@st.dialog("Settings", width="medium")
def settings_form() -> None:
    now = settings()
    metrics = list(
        dict.fromkeys([*board().results.variants["metric"].unique(), *now.priors, *filter(None, [now.primary])])
    )
    with st.form("settings form", border=False):
        st.caption("These apply to every experiment, for you and for anyone who opens a link that you copy.")
        with st.grid(2, min_column_width=220):
            values: dict[str, Any] = {name: _number(name) for name in MAIN}
        values["primary"] = st.selectbox(
            "Metric that decides",
            ["", *metrics],
            ["", *metrics].index(now.primary),
            lambda metric: metric or "Each experiment's own primary metric",
            help="Used in every experiment that has this metric.",
        )
        with st.expander("Priors", expanded=bool(now.priors)):
            st.caption(
                "A prior starts every variant at a metric's typical value (0.05 for 5%). Its strength is how many "
                "visitors that belief is worth, or events for rates and waits. Insights can learn one from your past."
            )
            rows = [(metric, prior.typical, prior.strength) for metric, prior in now.priors.items()]
            priors = st.data_editor(
                pd.DataFrame(rows, columns=["metric", "typical", "strength"]).astype(
                    {"typical": float, "strength": float}
                ),
                num_rows="dynamic",
                hide_index=True,
                column_config={
                    "metric": st.column_config.SelectboxColumn("Metric", options=metrics, required=True),
                    "typical": st.column_config.NumberColumn("Typical value", required=True),
                    "strength": st.column_config.NumberColumn("Strength", required=True, min_value=0.01),
                },
                alt="Priors by metric",
            )
        with st.expander("Other thresholds"), st.grid(2, min_column_width=220):
            values |= {name: _number(name) for name in NUMBERS if name not in MAIN}
        with st.container(horizontal=True):
            apply = st.form_submit_button("Apply", type="primary")
            if st.form_submit_button("Reset to defaults", on_click=reset_settings):
                st.rerun()
    if apply:
        try:
            change_settings(
                **values,
                priors=priors.dropna().drop_duplicates("metric", keep="last").set_index("metric").to_dict("index"),
            )
        except ValueError as error:
            st.error(inert(error))
        else:
            st.rerun()


def _number(name: str) -> float:
    about = NUMBERS[name]
    scale = 100 if about.is_share else 1
    low, high, now = (round(float(value * scale), 9) for value in (about.low, about.high, getattr(settings(), name)))
    label = f"{about.label} (%)" if about.is_share else about.label
    step = 0.001 if high <= 1 else 0.5 if about.is_share else 1.0
    return round(st.number_input(label, low, high, now, step, "%g", help=about.meaning) / scale, 11)
