"""The visitor's own uploads, held in their session only, and the widget that takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

import pyarrow as pa
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.domain.counts import Counts
from core.reading import Corrections, Reading, combine, examine
from core.reading.cells import unique_names
from pages.parts.shared import saved_uploads
from pages.parts.team import forget, keep, remembered
from pages.parts.text import inert

File = tuple[str, bytes]
# A guess from the data itself beats an answer that was given for another file.
ONLY_IF_ASKED = ("rows", "decimal", "dates")


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    reading: Reading
    corrections: Corrections
    packed: dict[str, tuple[bytes, int]]  # each file compressed, with its size: a correction reads them again
    reused: bool = False  # the corrections were made for an earlier file
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def read(cls, name: str, files: Sequence[File], corrections: Corrections) -> "Upload":
        reading = examine(files, corrections)
        packed = {file: (pa.compress(data, "zstd", asbytes=True), len(data)) for file, data in files if reading.header}
        return cls(name, reading, corrections, packed)

    @property
    def counts(self) -> Counts:
        return self.reading.counts

    @property
    def header(self) -> tuple[str, ...]:
        return self.reading.header

    def files(self) -> list[File]:
        return [(name, pa.decompress(data, size, "zstd", asbytes=True)) for name, (data, size) in self.packed.items()]


def uploads() -> list[Upload]:
    """Oldest first, so that a later one replaces an earlier one's figures."""
    return st.session_state.get("uploads", [])


def uploaded() -> Counts:
    """All of them as one: the same object on every rerun until an upload changes."""
    if "uploaded" not in st.session_state:
        st.session_state["uploaded"] = combine([upload.counts for upload in uploads()])
    return st.session_state["uploaded"]


def refused() -> list[Upload]:
    """The files of the last batch in which there was no table at all."""
    return st.session_state.setdefault("refused", [])


def remove(name: str) -> None:
    _hold([upload for upload in uploads() if upload.name != name])
    forget(name)


def correct(upload: Upload, corrections: Corrections) -> None:
    with st.spinner("Reading it again…"):
        corrected = Upload.read(upload.name, upload.files(), corrections)
    _hold([corrected if each is upload else each for each in uploads()])
    _corrections()[corrected.header] = corrections
    keep(corrected)


def add(files: Sequence[File]) -> bool:
    """Read a batch of files. True if all of them gave counts and nothing needs an answer."""
    refused().clear()
    before, progress = uploads(), st.progress(0.0)
    for done, file in enumerate(files):
        progress.progress(done / len(files), f"Reading {inert(file[0])}…")
        upload = _first_reading(file)
        if upload.header:
            _place(_joined(upload, before))
        else:
            refused().append(upload)
    fresh = [upload for upload in uploads() if upload not in before]
    for upload in fresh:
        keep(upload)
    progress.empty()
    return not refused() and all(len(upload.counts.table) and not upload.reading.questions for upload in fresh)


def uploader(*, stay: bool = False) -> None:
    """Takes files. Unless told to stay, it goes to the Data screen when one of them needs attention."""
    files = st.file_uploader(
        "Drop your exports here: CSV, Excel, Parquet or a zip of them",
        accept_multiple_files=True,
        key=f"files {st.session_state.get('batches', 0)}",
    )
    if not files:
        return
    fine = add([(file.name, file.getvalue()) for file in files])
    # A new key empties the widget, but Streamlit would hold on to the bytes until the visitor leaves.
    st.session_state["batches"] = st.session_state.get("batches", 0) + 1
    if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    if not fine and not stay:
        st.switch_page("pages/data.py")
    if not stay and len(names := uploaded().table["experiment"].unique()) == 1:
        st.switch_page("pages/experiment.py", query_params={"experiment": names[0]})
    st.rerun()


def _hold(held: list[Upload]) -> None:
    st.session_state["uploads"] = held
    st.session_state.pop("uploaded", None)


def _corrections() -> dict[tuple[str, ...], Corrections]:
    return st.session_state.setdefault("corrections", {})


def _first_reading(file: File) -> Upload:
    """With the corrections last made for this header, except that these experiments need not have ended too."""
    upload = Upload.read(file[0], [file], Corrections())
    earlier = _corrections().get(upload.header) or (remembered(upload.header) if upload.header else None)
    if earlier is None:
        return upload
    answers = {name: getattr(earlier, name) for name in ONLY_IF_ASKED}
    wanted = Corrections(mapping=earlier.mapping, control=earlier.control, split=earlier.split, goal=earlier.goal)
    while True:
        wanted = wanted.updated({name: given for name, given in answers.items() if given and upload.reading.asks(name)})
        if wanted == upload.corrections:
            return upload
        upload = replace(Upload.read(file[0], [file], wanted), reused=True)


def _joined(upload: Upload, before: list[Upload]) -> Upload:
    """A file of one variant or one day is read together with the upload that it completes."""
    for other in reversed(uploads()):
        if other.header != upload.header or other.packed.keys() == upload.packed.keys():
            continue
        waiting = other.reading.one_variant and (other.counts.table.empty or other not in before)
        variants = waiting and upload.reading.one_variant and upload.counts.table.empty
        shared = upload.counts.table["experiment"].isin(other.counts.table["experiment"]).any()
        if variants or (upload.reading.one_day and (shared or other.reading.asks("rows"))):
            files = list(dict(other.files() + upload.files()).items())
            name = " + ".join(name for name, _ in files) if variants else other.name
            _hold([each for each in uploads() if each is not other])
            return Upload.read(name, files, other.corrections)
    return upload


def _place(upload: Upload) -> None:
    """A file replaces one of the same name only if no figures are lost by it."""
    others = [each for each in uploads() if each.name != upload.name]
    old = next((each for each in uploads() if each.name == upload.name), None)
    spare = unique_names([*(each.name for each in uploads()), upload.name])[-1]
    if old is None or old.counts.table.empty:
        _hold([*others, upload])
    elif upload.counts.table.empty:
        _hold([*uploads(), replace(upload, name=spare)])
    elif saved_uploads().get(old.name, ("", None))[1] is old or _covers(upload, old):
        _hold([*others, upload])
    else:
        _hold([*(replace(old, name=spare) if each is old else each for each in uploads()), upload])


def _covers(new: Upload, old: Upload) -> bool:
    return len(combine([old.counts, new.counts]).table) == len(new.counts.table)
