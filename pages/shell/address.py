"""The view, which the address holds whole: filters, tabs, typed values and what-ifs.

Screens read it here and change it here, and keep no copy. So Back, Forward, a reload and a second visitor all show
the same thing. It is carried from screen to screen, so that each click makes one entry in the browser's history.
"""

import json
from collections.abc import Collection
from typing import NoReturn, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.shell.state import state

Number = TypeVar("Number", int, float)


def synchronise() -> None:
    """At the start of a run, follow the browser if it has gone Back or Forward. Otherwise it follows the view.

    At other times what the browser reports cannot be trusted: the menu empties it, and a quick second click sends it
    before the first click's change has arrived.
    """
    if _is_history_navigation():
        state().view = st.query_params.to_dict()
        state().view_is_linked = True
    st.query_params.from_dict(state().view)


def arrive(screen: str) -> None:
    """Note which `screen` is shown. Unless history led there, a view that was linked for another is not for this."""
    if state().screen not in (None, screen) and not _is_history_navigation():
        state().view_is_linked = False
    state().screen = screen


def change(**values: object) -> None:
    """Set these parameters. None removes one, and anything but text is written as JSON."""
    _update(values)
    st.query_params.from_dict(state().view)


def open_screen(screen: str, **values: object) -> NoReturn:
    """Go to another `screen`, changing these parameters on the way."""
    _update(values)
    st.switch_page(f"pages/{screen}.py", query_params=state().view)


def open_experiment(name: str) -> NoReturn:
    open_screen("experiment", experiment=name, metric=None)


def is_linked() -> bool:
    """Whether the visitor asked for this very view, rather than bringing parts of it along from another screen."""
    return state().view_is_linked


def has_parameters() -> bool:
    return bool(state().view)


def texts(names: Collection[str]) -> dict[str, str]:
    """Those of these parameters that are present."""
    return {name: value for name, value in state().view.items() if name in names}


def text(name: str) -> str:
    return state().view.get(name, "")


def choice(name: str, options: Collection[str]) -> str | None:
    """None if it is absent, or is not among the `options`."""
    value = state().view.get(name)
    return value if value in options else None


def flag(name: str) -> bool:
    return text(name).lower() == "true"


def number(name: str, default: Number, low: Number, high: Number) -> Number:
    """The `default` if it is absent, is another kind of number, or lies outside `low` to `high`."""
    try:
        value = type(default)(text(name))
    except ValueError:
        return default
    return value if low <= value <= high else default


def items(name: str) -> list | None:
    """A list, or None if it is absent.

    Raises:
        ValueError: It is not a list in JSON.
    """
    if not text(name):
        return None
    try:
        value = json.loads(text(name))
    except RecursionError:
        value = None
    if not isinstance(value, list):
        raise ValueError(f"{name} is not a list.")
    return value


def _is_history_navigation() -> bool:
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def _update(values: dict[str, object]) -> None:
    view = state().view
    for name, value in values.items():
        if value is None:
            view.pop(name, None)
        else:
            view[name] = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    state().view_is_linked = False
