"""The view, kept in the address so that a copied link opens the same thing.

Streamlit's own binding would write a widget's label, counts and all, and would silently drop a name it cannot find.
"""

from collections.abc import Collection

import streamlit as st


def recall(name: str, options: Collection[str] | None = None) -> str | None:
    """Before a widget keyed `name`: let a new address set it. Returns what was asked for but is not an option."""
    asked = st.query_params.get(name)
    if asked is not None and asked != st.session_state.get(f"published {name}"):
        st.session_state[name] = asked
    if options is not None and st.session_state.get(name) not in (*options, None):
        return st.session_state.pop(name)
    return None


def publish(**values: str | None) -> None:
    """After the widgets: write their values into the address, leaving out the empty ones."""
    st.session_state.update({f"published {name}": value for name, value in values.items()})
    wanted = {name: value for name, value in (st.query_params.to_dict() | values).items() if value}
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)
