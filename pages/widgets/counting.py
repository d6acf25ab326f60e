"""For metrics that come from people's own rows: new ratios, and each one's cap, window and use of history."""

from typing import Any

import streamlit as st

from core.models import MODELS
from core.present.counting import Countings
from core.present.definitions import FIELDS
from core.workspace.board import Board
from core.workspace.ratios import named_ratio, removal
from core.workspace.typed import days_from
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets.definitions import Inputs

ADD = ":material/add:"


def new_ratios(board: Board) -> None:
    if not board.sums.names:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Add a ratio:", width="content")
        for ratio in board.sums.usual_ratios(session.settings(), board.metrics.index):
            tip = escape_markdown(f"{ratio.of} per {ratio.per}")
            st.button(ratio.name, icon=ADD, help=tip, on_click=session.define, args=[ratio.patch])
        with st.popover("Your own", icon=ADD, key=f"new ratio {len(board.metrics)}"):  # a new key closes it
            _own_ratio(board)


def counting_button(inputs: Inputs, metric: Any) -> None:
    """For a row of the catalogue. Nothing is drawn where none of it could apply."""
    applies = {
        "cap": metric.of_people and not MODELS[metric.model].is_proportion,
        "window_days": metric.of_people and metric.dated,
        "adjust": metric.has_history,
    }
    fields = [field for field, holds in applies.items() if holds or inputs.value(field) is not None]
    recipe = Countings(inputs.layers.current).recipe(metric.metric)
    is_removable = recipe and recipe.base and not inputs.layers.is_in_file(*inputs.path, "per")
    with st.container(horizontal=True):
        if fields:
            with st.popover("How it is counted", type="tertiary", key=f"counting {metric.Index}"):
                _fields(inputs, fields)
        if is_removable:
            patch = removal(metric.metric, inputs.layers.current)
            st.button("Remove", f"remove {metric.Index}", type="tertiary", on_click=session.define, args=[patch])


def _fields(inputs: Inputs, fields: list[str]) -> None:
    if "cap" in fields:
        inputs.choice("cap", "None")
    if "window_days" in fields:
        days = inputs.value("window_days")
        text = "" if days is None else f"{days:g}"
        inputs.text("window_days", text, days_from, placeholder="All days", help=FIELDS["window_days"].meaning)
    if "adjust" in fields:
        inputs.choice("adjust", "Used (default)")
    if fields != ["adjust"]:
        st.caption("Only sums are saved, so a new cap or window may need the files once more.")


def _own_ratio(board: Board) -> None:
    of = st.selectbox(FIELDS["of"].label, board.sums.names, help=FIELDS["of"].meaning)
    per = st.selectbox(FIELDS["per"].label, board.sums.beside(of))
    name = st.text_input("Name", max_chars=80, placeholder=f"{of} per {per}")
    if st.button("Add the ratio", type="primary", disabled=per is None):
        with session.checking():
            session.define(named_ratio(name, of, per or "", board.metrics.index).patch)
            st.rerun()
