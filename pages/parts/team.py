"""Widgets that save, and that say what is saved."""

import hashlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from core.reading import Corrections
from core.wording import plural
from pages.parts.shared import (
    can_save,
    config,
    decisions,
    is_local,
    is_saved,
    saved_uploads,
    shared,
    visitor,
    workspace,
    writing,
)
from pages.parts.shared_data import shared_data, when
from pages.parts.text import inert

if TYPE_CHECKING:
    from pages.parts.uploads import Upload

__all__ = ["decision_form", "forget", "keep", "remembered", "save_controls", "shared_data", "stale_notice"]


def keep(upload: "Upload") -> None:
    """Locally, save an upload at once. A hosted app saves only when an editor asks."""
    if is_local() and not upload.counts.table.empty:
        _save(upload)


def forget(name: str) -> None:
    """Locally, take a removed upload off the dashboard. Its versions stay, to be restored or deleted."""
    if saved_uploads().pop(name, None) and is_local():
        with writing() as store:
            store.withdraw(visitor(), name)


def remembered(header: Sequence[str]) -> Corrections | None:
    """The corrections last saved with a file that had this header."""
    text = workspace().saved(visitor()).corrections.get(_fingerprint(header))
    return Corrections.from_json(text) if text else None


def save_controls(upload: "Upload") -> None:
    """Whether an upload is kept, and the way to keep it."""
    if upload.counts.table.empty:
        return
    data_set = workspace().saved(visitor()).data_sets.get(upload.name)
    if data_set and is_saved(upload):
        where = "on this computer" if is_local() else "for the team"
        st.caption(f":material/check_circle: Saved {where} as version {data_set.latest.number}.")
    elif can_save():
        with st.container(horizontal=True, vertical_alignment="center"):
            label = "Save" if is_local() else "Save for the team"
            st.button(
                label, f"save:{upload.name}", type="primary", icon=":material/save:", on_click=_save, args=[upload]
            )
            st.caption(_consequence(upload.name if data_set else ""))
    elif workspace().database:
        way = "Ask an editor to save it for the team." if visitor().email else "Editors can sign in to save files."
        st.caption(f":material/lock: Only you can see this file, and it will not be kept when you leave. {way}")
    else:
        st.caption(
            ":material/lock: Only you can see this file, and it will not be kept when you leave. "
            "To publish it, download the cleaned CSV and add it to the `data/` folder of this app's repository."
        )


def _consequence(existing: str) -> str:
    if is_local():
        return "This file is not saved yet, and will be gone when you leave."
    public = config().access.viewers is None
    audience = "**anyone with this app's address**" if public else "everyone with access"
    update = f", as a new version of {inert(existing)}" if existing else ""
    return f"Only you can see this file. Saving shows its counts to {audience}{update}."


def _save(upload: "Upload") -> None:
    source = _fingerprint([hashlib.sha256(data).hexdigest() for _, data in upload.files()])
    with writing() as store:
        header, corrections = _fingerprint(upload.header), upload.corrections.to_json()
        store.save(visitor(), upload.name, upload.counts, source=source, header=header, corrections=corrections)
        saved_uploads()[upload.name] = (source, upload)


def _fingerprint(texts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()


def decision_form(experiment: str, variants: list[str], suggested: str | None) -> None:
    """Record or undo what was done about an experiment."""
    if not can_save():
        return
    standing = decisions()[lambda table: table["experiment"] == experiment]
    label = "Record a decision" if standing.empty else "Change the decision"
    # A new key after each write closes the popover.
    key = f"decision:{workspace().saved(visitor()).revision}:{experiment}"
    with st.popover(label, icon=":material/gavel:", key=key):
        if not shared().table["experiment"].eq(experiment).any():
            # Its name would reach the team, or pass from the sample to a real experiment.
            own = "Upload your own results" if is_local() else "Save this experiment's file for the team"
            st.write(f"Decisions are kept with saved data. {own} first, on the Data screen.")
            return
        now = standing.iloc[0] if len(standing) else None
        options = [*variants, None]
        chosen = suggested if now is None else now["variant"] if now["decision"] == "shipped" else None
        with st.form(f"decide:{experiment}", border=False, width=320):
            choice = st.selectbox(
                "What did you do?",
                range(len(options)),
                options.index(chosen if chosen in options else None),
                lambda at: "Stopped, and shipped nothing" if options[at] is None else f"Shipped {options[at]}",
            )
            note = st.text_area("Note", "" if now is None else now["note"], max_chars=1000, placeholder="Why, and when")
            with st.container(horizontal=True):
                record = st.form_submit_button("Record", type="primary")
                undo = now is not None and st.form_submit_button("Undo the decision", icon=":material/undo:")
    if record or undo:
        variant = None if undo else options[choice]
        decision = None if undo else "stopped" if variant is None else "shipped"
        before = workspace().saved(visitor())
        with writing() as store:
            store.decide(visitor(), experiment, decision, variant, note.strip())
        if workspace().saved(visitor()) is not before:
            st.rerun()


def stale_notice() -> None:
    """Say so when the figures on the screen may not be the latest."""
    space, who = workspace(), visitor()
    sentences = []
    if (store := space.store_reading(who)).error:
        shown = f"Saved data is shown as it was on {when(store.at)}." if store.at else "Saved data is not shown."
        sentences.append(f"{inert(store.error)} {shown}")
    failed = {name: reading for name, reading in space.live(who).items() if reading.error}
    if len(failed) == 1:
        [(name, reading)] = failed.items()
        shown = f"its figures are from {when(reading.at)}" if reading.at else "its experiments are missing"
        sentences.append(f"**{inert(name)}** cannot be read, so {shown}.")
    elif failed:
        sentences.append(f"{plural(len(failed), 'live source')} cannot be read, so their figures are old or missing.")
    if sentences:
        st.warning(" ".join(sentences), icon=":material/cloud_off:")
    if space.updating(who):
        _updating()


@st.fragment(run_every=2)
def _updating() -> None:
    if not (names := workspace().updating(visitor())):
        st.rerun()
    st.info(f"Reading **{inert(', '.join(names))}** again. Earlier figures show until then.", icon=":material/sync:")
