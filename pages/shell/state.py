"""All that is remembered of a visitor from one click to the next, apart from what widgets hold."""

from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from core.workspace.uploads import Uploads


@dataclass(frozen=True)
class Widget:
    """An input as the browser was first given it."""

    start: object
    choices: object
    key: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class TypedCounts:
    """The Quick test's editor holds only its edits to `start`. `rows` is the table that they have made of it."""

    start: list
    rows: list
    key: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class VisitorState:
    view: dict[str, str]  # the address's parameters, which only `address` touches
    view_is_linked: bool = True  # it came from a link or from history, and has not been changed since
    screen: str | None = None  # empty until the menu has been drawn
    uploads: Uploads = field(default_factory=Uploads)
    widgets: dict[str, Widget] = field(default_factory=dict)
    batches_uploaded: int = 0
    decisions_recorded: int = 0
    notes_added: int = 0
    failure: str = ""  # why the last write was not saved
    typed_counts: TypedCounts | None = None


def state() -> VisitorState:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = VisitorState(view=st.query_params.to_dict())
    return st.session_state["visitor"]
