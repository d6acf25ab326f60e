"""Above the verdicts: how the visitor's latest files were read, and which of them are not saved."""

import streamlit as st

from core.wording import plural
from core.workspace.intake import Pending
from core.workspace.ledger.records import Import
from core.workspace.uploads import Upload
from core.workspace.visit import Visit
from pages.shell import session
from pages.widgets.data import reading, upload_card
from pages.widgets.data.cards import card_heading
from pages.widgets.data.correction_form import correct_button
from pages.widgets.data.imports import import_buttons

MOST_FILES = 3
MOST_NOTES = 8


def uploaded(visit: Visit) -> None:
    if visit.in_example:
        return
    uploads, preview = visit.uploads, visit.intake.preview()
    pending = preview.pending
    saved = [each for each in visit.ledger.in_effect if each.id in uploads.saved and each.name in uploads.unchecked]
    shown = [each for each in pending if each.report]
    with st.container():
        for each in saved[-MOST_FILES:]:
            _saved(visit, each, uploads.saved[each.id])
        for own in shown[-MOST_FILES:]:
            _unsaved(visit, own)
        if waiting := sum(bool(each.question) for each in pending):
            _link(f":violet[:material/help:] **{preview.waiting}**", "Answer")
        if unread := len(pending) - len(shown) - waiting:
            _link(f":orange[:material/warning:] **{plural(unread, 'file')} could not be used.**", "See why")
        if others := len(saved[:-MOST_FILES]) + len(shown[:-MOST_FILES]):
            _link(f"You uploaded {plural(others, 'more file')}.", "See how they were read")


def _saved(visit: Visit, saved: Import, upload: Upload) -> None:
    with st.container(border=True, gap="xsmall"):
        with card_heading(saved.name, f"Saved: {saved.report}"):
            _looks_right(upload)
            import_buttons(visit, saved)
        reading.how(upload.counts, upload, MOST_NOTES)
        reading.remarks(visit, saved.report)


def _unsaved(visit: Visit, pending: Pending) -> None:
    upload = pending.upload
    is_unchecked = upload.name in visit.uploads.unchecked
    with st.container(border=True, gap="xsmall"):
        caption = upload_card.who_sees_it(visit) if visit.can_save else "Only you can see it, until you leave."
        if visit.can_save:
            caption = f"If saved: {pending.report}. {caption}"
        with card_heading(upload.name, caption, upload_card.badge(visit, pending)):
            upload_card.save_button(visit, upload)
            if is_unchecked:
                _looks_right(upload)
            correct_button(lambda: upload, upload.key)
            upload_card.apart_button(pending)
            upload_card.remove_button(upload)
        if is_unchecked and pending.report:
            reading.how(upload.counts, upload, MOST_NOTES)
            reading.remarks(visit, pending.report)


def _looks_right(upload: Upload) -> None:
    def put_away() -> None:
        session.visit().uploads.unchecked.discard(upload.name)

    st.button("Looks right", f"right {upload.key}", icon=":material/check:", on_click=put_away)


def _link(sentence: str, label: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(sentence, width="content")
        st.page_link("pages/data.py", label=label, icon=":material/arrow_forward:", icon_position="right")
