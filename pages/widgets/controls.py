"""Inputs that hold no value of their own: each shows what it is told to, and reports a change.

Most take the `name` of a parameter of the address, which they leave out while they are at their default. `clears`
names other parameters that a change makes out of date. Other keywords go to Streamlit.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from pages.shell import address
from pages.shell.address import Number
from pages.shell.state import Widget, state


def controlled(
    name: str, value: object, on_change: Callable[[Any], object], *, keyword: str = "value", choices: object = None
) -> dict[str, Any]:
    """The keywords that make a widget show `value`, and pass to `on_change` what the visitor makes of it.

    A widget that shows something else is replaced, never set. A quick second click can lose the message that sets it,
    and the browser then reports the old value as the visitor's change.

    Args:
        name: Tells it from the screen's other widgets.
        value: What it must show.
        on_change: Called with the new value.
        keyword: The one by which this kind of widget takes its first value.
        choices: It is replaced when these change too, or it would keep a label that has gone.
    """
    widget = state().widgets.get(name)
    if not widget or widget.choices != choices or st.session_state.get(widget.key, widget.start) != value:
        widget = state().widgets[name] = Widget(value, choices)
    key = widget.key
    return {"key": key, keyword: widget.start, "on_change": lambda: on_change(st.session_state[key])}


def picker(
    label: str,
    name: str,
    labels: Mapping[Any, str],
    value: object,
    on_change: Callable[[Any], object],
    **options: Any,
) -> Any:
    """A `controlled` drop-down list of `labels`, by their values. A `value` that is not among them shows as empty."""
    values = list(labels)
    bound = controlled(name, value, on_change, keyword="index", choices=list(labels.items()))
    bound["index"] = values.index(bound["index"]) if bound["index"] in labels else None
    return st.selectbox(label, values, format_func=labels.__getitem__, **bound, **options)


def select(
    label: str, name: str, labels: Mapping[str, str], default: str, *, clears: Sequence[str] = (), **options: Any
) -> str:
    value = address.choice(name, labels) or default
    return picker(label, name, labels, value, _writer(name, default, clears), **options)


def pills(
    label: str, name: str, labels: Mapping[str, str], *, clears: Sequence[str] = (), **options: Any
) -> str | None:
    value, write = address.choice(name, labels), _writer(name, None, clears)
    bound = controlled(name, value, write, keyword="default", choices=labels)
    return st.pills(label, list(labels), format_func=labels.__getitem__, **bound, **options)


def switch(label: str, name: str, labels: Mapping[str, str], **options: Any) -> str | None:
    """A row of buttons of which one is always on, at first the first."""
    default = next(iter(labels))
    bound = controlled(
        name, address.choice(name, labels) or default, _writer(name, default), keyword="default", choices=labels
    )
    return st.segmented_control(label, list(labels), format_func=labels.__getitem__, required=True, **bound, **options)


def search(label: str, name: str, *, clears: Sequence[str] = (), **options: Any) -> str:
    bound = controlled(name, address.text(name), _writer(name, "", clears))
    return st.text_input(label, type="search", live=True, label_visibility="collapsed", **bound, **options) or ""


def text(label: str, name: str, **options: Any) -> str:
    return (
        st.text_input(label, max_chars=200, **controlled(name, address.text(name), _writer(name, "")), **options) or ""
    )


def number(
    label: str, name: str, default: Number, low: Number, high: Number, *, clears: Sequence[str] = (), **options: Any
) -> Number:
    bound = controlled(name, address.number(name, default, low, high), _writer(name, default, clears))
    return st.number_input(label, low, high, **bound, **options)


def toggle(label: str, name: str, **options: Any) -> bool:
    return st.toggle(label, **controlled(name, address.flag(name), _writer(name, False)), **options)


def pagination(name: str, pages: int) -> int:
    """The page that is chosen, from 1."""
    page = address.number(name, 1, 1, pages)
    return st.pagination(pages, **controlled(name, page, _writer(name, 1), keyword="default", choices=pages))


def paged(rows: pd.DataFrame, name: str, size: int) -> Iterator[Any]:
    """The rows of the page that is chosen, with the choice of page below whatever is drawn for them."""
    pages = math.ceil(len(rows) / size)
    start = size * (address.number(name, 1, 1, pages) - 1)
    yield from rows.iloc[start : start + size].itertuples()
    if pages > 1:
        pagination(name, pages)


def tabs(name: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Tabs, of which only the open one is worked out."""
    titles = list(views)
    title = address.choice(name, titles) or titles[0]
    bound = controlled(name, title, _writer(name, titles[0]), keyword="default", choices=titles)
    for tab, view in zip(st.tabs(titles, **bound), views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def as_labels(names: Sequence[str]) -> dict[str, str]:
    return {name: name for name in names}


def _writer(name: str, default: object, clears: Sequence[str] = ()) -> Callable[[object], None]:
    return lambda new: address.change(**{name: None if new == default else new}, **dict.fromkeys(clears))
