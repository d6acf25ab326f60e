"""Type counts, and get the full Experiment view."""

import json
from typing import Any

import pandas as pd
import streamlit as st

from core import analyze
from core.domain.metric import Goal
from pages.shell import address, session
from pages.shell.markdown import escape_markdown
from pages.shell.state import TypedCounts, state
from pages.widgets import controls
from pages.widgets.experiment_view import experiment_view

COLUMNS = {"variant": "str", "visitors": float, "conversions": float}
EXAMPLE = [["Control", 5000, 250], ["B", 5000, 296]]
MOST_VARIANTS = 100


def quick_test() -> None:
    with st.container():
        rows = _rows_in_address()
    left, right = st.columns([3, 2], gap="medium")
    with left:
        typed = _editor(rows)
    with right:
        st.markdown("Type or paste your counts, and add a row for each variant. This page's address carries them.")
        goal = Goal.LOWER if controls.toggle("Lower is better", "lower") else Goal.HIGHER
        any_split = controls.toggle("The split was not meant to be even", "uneven")

    complete = typed.dropna()
    if len(complete) < len(typed):
        st.caption("A row counts once all three of its cells are filled.")
    if len(complete) < 2:
        st.info("Fill in at least two variants.", icon=":material/info:")
        return
    counts = complete.assign(experiment="Quick test", goal=goal.value, any_split=any_split)
    with session.analysing():
        results = analyze(counts, session.settings())
    if results.experiments.empty:
        for problem in results.problems["problem"]:
            st.error(escape_markdown(problem), icon=":material/error:")
    else:
        experiment_view(results, confirm_split=lambda _: address.change(uneven=True))


def _rows_in_address() -> list:
    try:
        rows = address.items("counts")
        return EXAMPLE if rows is None else _as_rows(_as_table(rows))
    except (ValueError, TypeError, OverflowError):
        st.warning("The counts in this link cannot be read, so an example is shown.")
        return EXAMPLE


def _editor(rows: list) -> pd.DataFrame:
    """Starting the editor afresh loses the cursor, so that is done only when it does not show these `rows`."""
    typed = state().typed_counts
    if typed is None or typed.rows != rows or typed.key not in st.session_state:
        typed = state().typed_counts = TypedCounts(start=rows, rows=rows)
    count: dict[str, Any] = {"min_value": 0, "step": 1, "format": "localized"}
    edited = st.data_editor(
        _as_table(typed.start),
        key=typed.key,
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_config={
            "variant": st.column_config.TextColumn("Variant", max_chars=200),
            "visitors": st.column_config.NumberColumn("Visitors", **count),
            "conversions": st.column_config.NumberColumn("Conversions", **count),
        },
        alt="Each variant's visitors and conversions",
    )
    typed.rows = _as_rows(edited)
    if typed.rows != rows:
        address.change(counts=typed.rows)
    return _as_table(typed.rows)


def _as_table(rows: list) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _as_rows(table: pd.DataFrame) -> list:
    """As the address holds them: with no blank row, and whole numbers written as such."""
    filled = table.dropna(how="all").head(MOST_VARIANTS)
    return json.loads(filled.convert_dtypes().to_json(orient="values"))
