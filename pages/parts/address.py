"""The view, kept in the address so that a copied link opens the same thing.

Streamlit's own binding would write a widget's label, counts and all, and would silently drop a name it cannot find.
"""

import json
from collections.abc import Collection

import streamlit as st


def arrive(screen: str) -> None:
    """A change of screen empties the address, so everything is due to be written again."""
    if st.session_state.get("screen") != screen:
        st.session_state.update(screen=screen, published={})


def newly_asked(name: str) -> str | None:
    """What the address says, if that is not what was last written there."""
    asked = st.query_params.get(name)
    return None if asked == st.session_state["published"].get(name) else asked


def recall_list(name: str) -> list | None:
    """The same for a list. One that cannot be read is empty."""
    try:
        asked = json.loads(newly_asked(name) or "null")
    except (ValueError, RecursionError):
        return []
    return asked if isinstance(asked, list | None) else []


def recall(name: str, options: Collection[str] | None = None) -> str | None:
    """Before a widget keyed `name`: let a new address set it. Returns what was asked for but is not an option."""
    if (asked := newly_asked(name)) is not None:
        st.session_state[name] = asked
    if options is not None and st.session_state.get(name) not in (*options, None):
        return st.session_state.pop(name)
    return None


def went_back_from(name: str) -> bool:
    """Whether the browser's Back button has just taken this out of the address."""
    return bool(st.session_state["published"].get(name)) and name not in st.query_params


def publish(**view: str | list | None) -> None:
    """After the widgets: write what has changed into the address. Writing more would undo the Back button."""
    values = {
        name: json.dumps(value, separators=(",", ":")) if isinstance(value, list) else value
        for name, value in view.items()
    }
    published = st.session_state["published"]
    changed = {name: value for name, value in values.items() if name not in published or published[name] != value}
    published.update(changed)
    wanted = {name: value for name, value in (st.query_params.to_dict() | changed).items() if value}
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)
