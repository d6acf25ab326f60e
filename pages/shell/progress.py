"""A bar for whatever is read meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.progress import watched
from pages.shell.markdown import escape_markdown


@contextmanager
def progress_bar() -> Iterator[None]:
    place = st.empty()
    with watched(lambda work, share: place.progress(share, f"{escape_markdown(work)}…")):
        yield
    place.empty()
