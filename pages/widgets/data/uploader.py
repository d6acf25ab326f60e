"""The ways in for a visitor's own data: files, and pasted cells."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.reading.formats.clutter import is_clutter
from core.workspace.uploads import File
from pages.shell import address, session
from pages.shell.progress import progress_bar
from pages.shell.state import state
from pages.widgets.example import example_offer, leaving

UNNAMED = "Pasted cells"
# These were chosen for the data that was there before, and could hide what has just come.
OUTDATED = dict.fromkeys(
    ["verdict", "search", "owner", "page", "experiment", "find", "metric", "find_metric", "compare", "imports"]
)


def uploader() -> None:
    """Takes files, and stays on this screen."""
    if files := _drop_zone():
        _take(files)
        address.change(**OUTDATED)
        st.rerun()
    if not session.visit().uploads:
        example_offer(OUTDATED)


def upload_button(*, primary: bool) -> None:
    """Takes files, and goes on to whichever screen has most to say about them."""
    key = f"upload {state().batches_uploaded} {address.flag(session.EXAMPLE)}"  # a new key closes it
    with st.popover("Upload", icon=":material/upload:", type="primary" if primary else "secondary", key=key):
        files = _drop_zone()
        if not files:
            example_offer(OUTDATED)
            return
        if not _take(files):
            address.open_screen("data", **OUTDATED)
        names = session.visit().intake.latest_experiments()
        if len(names) == 1:
            address.open_screen("experiment", **OUTDATED | {"experiment": names[0]})
        address.change(**OUTDATED)
        st.rerun()


@st.dialog("Paste cells", width="medium")
def paste_cells() -> None:
    with st.form("paste", border=False):
        cells = st.text_area("Copy the cells from a spreadsheet, with their headings, and paste them here", height=220)
        name = st.text_input("Name", UNNAMED, max_chars=80).strip() or UNNAMED
        if st.form_submit_button("Read the cells", type="primary"):
            _upload([(name, cells.encode())], pasted=name == UNNAMED)
            address.change(**OUTDATED)
            st.rerun()


def _drop_zone() -> list[UploadedFile]:
    label = "Drop your exports here: CSV, Excel, Parquet or a zip of them"
    return st.file_uploader(label, accept_multiple_files=True, key=f"files {state().batches_uploaded}")


def _take(files: Sequence[UploadedFile]) -> bool:
    """Upload what is in the drop zone, and only then empty it, since a click may cut the reading short."""
    wanted = [file for file in files if not is_clutter(file.name)] or files  # a dropped folder brings all it holds
    all_fine = _upload([(file.name, file.getvalue()) for file in wanted])
    state().batches_uploaded += 1
    # A new key empties the widget, but Streamlit would hold on to the bytes until the visitor leaves.
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return all_fine


def _upload(files: Sequence[File], *, pasted: bool = False) -> bool:
    """True if nothing about these files needs the visitor's attention."""
    address.change(**leaving())
    with session.saving(), progress_bar():
        return session.visit().intake.upload(files, pasted=pasted)
    return False
