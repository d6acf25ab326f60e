"""A few experiments side by side."""

import streamlit as st

from core import Results, wording
from core.present import tables
from core.present.charts.experiment import posterior_curves
from core.workspace.board import Board
from pages.shell import address
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.charts import show_chart
from pages.widgets.verdicts import LOOKS

MOST_COMPARED = 9


def comparison(board: Board) -> None:
    names = _chosen(board)
    st.multiselect(
        "Experiments to compare",
        board.names,
        max_selections=MOST_COMPARED,
        filter_mode="contains",
        **controls.controlled(
            "compare", names, lambda chosen: address.change(compare=chosen), keyword="default", choices=board.names
        ),
    )
    with st.grid(3, min_column_width=330):
        for name in names:
            with st.card(escape_markdown(wording.clipped(name)), height="stretch"):
                _summary(board.results.only(name))


def _chosen(board: Board) -> list[str]:
    """Those that the address names and that are here, or else the first three."""
    try:
        asked = address.items("compare")
    except ValueError:
        asked = None
    if asked is None:
        return board.names[:3]
    return list(dict.fromkeys(name for name in asked if name in board.names))[:MOST_COMPARED]


def _summary(one: Results) -> None:
    experiment, texts = one.experiments.iloc[0], tables.portfolio(one.experiments).iloc[0]
    lift = texts["Lift"]
    if texts["Likely range"] != wording.EMPTY:
        lift += f" ({texts['Likely range']})"
    st.markdown(f"{LOOKS[experiment['verdict']].badge(texts['Verdict'])} {escape_markdown(lift)}")
    show_chart(posterior_curves(one, experiment["metric"], height=130, strips=False))
