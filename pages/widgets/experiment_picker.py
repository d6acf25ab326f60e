"""The choice of the experiment to show."""

import streamlit as st

from core.wording import quoted
from core.workspace.board import Board
from pages.shell import address
from pages.shell.markdown import escape_markdown
from pages.widgets import controls

MOST_LISTED = 100  # a list of thousands would slow the browser on every click


def experiment_picker(board: Board) -> str | None:
    """The experiment that the address names. None if a link names one that is not here."""
    name = _named_or_first(board)
    with st.container(horizontal=True):
        place, names = st.container(), board.names
        if len(names) > MOST_LISTED:
            names = _around(name, board.search(_find(board))["experiment"].tolist())
        with place:
            controls.picker(
                "Experiment",
                "experiment",
                controls.as_labels(names),
                name,
                _choose,
                label_visibility="collapsed",
                placeholder="Choose an experiment",
                filter_mode="contains",
            )
    return name


def _named_or_first(board: Board) -> str | None:
    asked = address.text("experiment")
    with st.container():
        if asked in board.names:
            return asked
        if asked and address.is_linked():
            name = escape_markdown(quoted(asked))
            st.warning(f"There is no experiment called {name} here. It may be in a file that was never saved.")
            return None
    # Which one comes first changes with the data and the what-ifs, so the address must name it.
    address.change(experiment=board.names[0])
    return board.names[0]


def _choose(name: str | None) -> None:
    address.change(experiment=name, metric=None)


def _find(board: Board) -> str:
    def jump(words: str) -> None:
        found = board.search(words)["experiment"]
        if words and len(found):
            address.change(find=words, experiment=found.iloc[0], metric=None)
        else:
            address.change(find=words or None)

    st.text_input(
        "Find",
        type="search",
        live=True,
        placeholder=f"Find among all {len(board.names):,}",
        label_visibility="collapsed",
        width=260,
        **controls.controlled("find", address.text("find"), jump),
    )
    return address.text("find")


def _around(name: str | None, names: list[str]) -> list[str]:
    """The names near this one, which is always among them."""
    if name is None:
        return names[:MOST_LISTED]
    if name not in names:
        names = [name, *names]
    start = max(names.index(name) - MOST_LISTED // 2, 0)
    return names[start : start + MOST_LISTED]
