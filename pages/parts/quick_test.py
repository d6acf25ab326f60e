"""Type counts, and get the full Experiment view. The address carries the counts."""

import json
from typing import Any

import pandas as pd
import streamlit as st

from core import Results, analyze
from pages.parts.address import publish, recall_list
from pages.parts.experiment_view import experiment_view
from pages.parts.state import settings
from pages.parts.text import inert

COLUMNS = {"variant": "str", "visitors": float, "conversions": float}
EXAMPLE = [["Control", 5000, 250], ["B", 5000, 296]]
MOST = 100


def _table(rows: list) -> pd.DataFrame:
    return pd.DataFrame(rows[:MOST], columns=list(COLUMNS)).astype(COLUMNS)


def quick_test() -> None:
    state = st.session_state
    if (linked := recall_list("counts")) is not None:
        try:
            state["typed"] = state["typing from"] = _table(linked)
            state["links followed"] = state.get("links followed", 0) + 1
        except (ValueError, TypeError, OverflowError):
            st.warning("The counts in this link cannot be read, so an example is shown.")
    key = f"counts {state.get('links followed', 0)}"
    if key not in state:  # the editor holds only its edits, and forgets them when it is off the screen
        state["typing from"] = state.get("typed", _table(EXAMPLE))

    editor, options = st.columns([3, 2], gap="medium")
    count: dict[str, Any] = {"min_value": 0, "step": 1, "format": "localized"}
    typed = state["typed"] = editor.data_editor(
        state["typing from"],
        key=key,
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_config={
            "variant": st.column_config.TextColumn("Variant", max_chars=200),
            "visitors": st.column_config.NumberColumn("Visitors", **count),
            "conversions": st.column_config.NumberColumn("Conversions", **count),
        },
        alt="Each variant's visitors and conversions",
    ).reset_index(drop=True)
    with options:
        st.markdown("Type or paste your counts, and add a row for each variant. This page's address carries them.")
        lower = st.toggle("Lower is better", key="lower", bind="query-params")
        any_split = st.toggle("The split was not meant to be even", key="uneven", bind="query-params")
    typed = typed.dropna(how="all")
    publish(counts=json.loads(typed.convert_dtypes().to_json(orient="values")))

    whole = typed.dropna()
    if len(whole) < len(typed):
        st.caption("A row counts once all three of its cells are filled.")
    if len(whole) < 2:
        st.info("Fill in at least two variants.", icon=":material/info:")
        return
    results = analyze(
        whole.assign(experiment="Quick test", goal="lower" if lower else "higher", any_split=any_split), settings()
    )
    if results.experiments.empty:
        for problem in results.problems["problem"]:
            st.error(inert(problem), icon=":material/error:")
    else:
        experiment_view(results, _allow_any_split, with_choices=False)


def _allow_any_split(_: Results) -> None:
    st.session_state["uneven"] = True
