"""The form in which thresholds, priors and the deciding metric are changed."""

from typing import Any

import pandas as pd
import streamlit as st

from core import Settings
from core.domain.settings import NUMBERS
from pages.shell import session
from pages.shell.markdown import escape_markdown

MAIN = ["bar", "min_lift", "min_days", "interval"]


def settings_button() -> None:
    if st.button("Settings", icon=":material/tune:"):
        _settings_form()


@st.dialog("Settings", width="medium")
def _settings_form() -> None:
    now = session.settings()
    in_data = session.board().results.variants["metric"].unique()
    metrics = [name for name in dict.fromkeys([*in_data, *now.priors, now.primary]) if name]
    with st.form("settings form", border=False):
        st.caption("These apply to every experiment, for you and for anyone who opens a link that you copy.")
        with st.grid(2, min_column_width=220):
            values: dict[str, Any] = {name: _number(name, now) for name in MAIN}
        values["primary"] = _primary(metrics, now)
        with st.expander("Priors", expanded=bool(now.priors)):
            values["priors"] = _priors(metrics, now)
        with st.expander("Other thresholds"), st.grid(2, min_column_width=220):
            values |= {name: _number(name, now) for name in NUMBERS if name not in MAIN}
        with st.container(horizontal=True):
            apply = st.form_submit_button("Apply", type="primary")
            reset = st.form_submit_button("Reset to defaults")
    if reset:
        session.reset_settings(session.THRESHOLDS)
        st.rerun()
    if apply:
        try:
            session.change_settings(**values)
        except ValueError as error:
            st.error(escape_markdown(error))
        else:
            st.rerun()


def _number(name: str, now: Settings) -> float:
    about = NUMBERS[name]
    if about.is_share:
        label, scale, step = f"{about.label} (%)", 100, 0.5
    else:
        label, scale, step = about.label, 1, 0.001 if about.high <= 1 else 1.0
    # Rounding keeps a trip through percentages from turning an untouched value into a changed one.
    low, high, value = (round(float(each * scale), 9) for each in (about.low, about.high, getattr(now, name)))
    return round(st.number_input(label, low, high, value, step, "%g", help=about.meaning) / scale, 11)


def _primary(metrics: list[str], now: Settings) -> str:
    options = ["", *metrics]
    return st.selectbox(
        "Metric that decides",
        options,
        options.index(now.primary),
        lambda metric: metric or "Each experiment's own primary metric",
        help="Used in every experiment that has this metric.",
    )


def _priors(metrics: list[str], now: Settings) -> dict[str, dict[str, float]]:
    st.caption(
        "A prior starts every variant at a metric's typical value (0.05 for 5%). Its strength is how many "
        "visitors that belief is worth, or events for rates and waits. Insights can learn one from your past."
    )
    rows = [(metric, prior.typical, prior.strength) for metric, prior in now.priors.items()]
    table = pd.DataFrame(rows, columns=["metric", "typical", "strength"])
    edited = st.data_editor(
        table.astype({"typical": float, "strength": float}),
        num_rows="dynamic",
        hide_index=True,
        column_config={
            "metric": st.column_config.SelectboxColumn("Metric", options=metrics, required=True),
            "typical": st.column_config.NumberColumn("Typical value", required=True),
            "strength": st.column_config.NumberColumn("Strength", required=True, min_value=0.01),
        },
        alt="Priors by metric",
    )
    return edited.dropna().drop_duplicates("metric", keep="last").set_index("metric").to_dict("index")
