"""The visitor's own uploads, held in their session only."""

from dataclasses import dataclass

import streamlit as st

from core.counts import Counts
from core.reading import Corrections, combine, read


@dataclass(frozen=True)
class Upload:
    name: str
    counts: Counts
    corrections: Corrections
    header: tuple[str, ...]


def uploads() -> list[Upload]:
    return st.session_state.setdefault("uploads", [])


def uploaded() -> Counts:
    if "uploaded" not in st.session_state:
        st.session_state["uploaded"] = combine([upload.counts for upload in uploads()])
    return st.session_state["uploaded"]


def remove(name: str) -> None:
    st.session_state["uploads"] = [upload for upload in uploads() if upload.name != name]
    st.session_state.pop("uploaded", None)


def uploader() -> None:
    for file in st.file_uploader("Upload results", accept_multiple_files=True):
        if file.name not in [upload.name for upload in uploads()]:
            uploads().append(Upload(file.name, read((file.name, file.getvalue())), Corrections(), ()))
            st.session_state.pop("uploaded", None)
