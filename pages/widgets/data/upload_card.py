"""An upload that is not saved: how it was read, any question about it, and the way to keep it."""

import streamlit as st

from core.domain.question import Question
from core.reading.layouts.halves import Half
from core.reading.questions import Unclear
from core.workspace.intake import Pending
from core.workspace.ledger.matching import SAME_TEST
from core.workspace.uploads import Upload
from core.workspace.visit import Visit
from pages.shell import gate, session
from pages.shell.markdown import escape_markdown
from pages.widgets.data import reading
from pages.widgets.data.cards import card_heading
from pages.widgets.data.correction_form import apply_corrections, correct_button, correction_form

FIRST_ROWS = 5


def upload_card(visit: Visit, pending: Pending, *, newest: bool) -> None:
    upload, question, half = pending.upload, pending.question, pending.upload.reading.half
    with st.container(border=True):
        with card_heading(upload.name, _effect(visit, pending), badge(visit, pending)):
            if not question or question.answers:  # otherwise the form is the question
                correct_button(lambda: upload, upload.key)
            apart_button(pending)
            remove_button(upload)
        if half:
            _wait(upload, half, question)
        elif question:
            _ask(upload, question)
        elif not upload.has_counts and upload.reading.one_variant:
            st.markdown("This file holds one variant. Add the other variants' files, and they will be read together.")
        if pending.report:
            reading.remarks(visit, pending.report)
        if upload.has_counts and (not question or question.cause == SAME_TEST):  # or else the reading is in doubt
            reading.how(upload.counts, upload)
        reading.problems(upload.counts)
        if pending.report:
            if upload.has_counts:
                _preview(upload, is_open=newest)
            with st.container(horizontal=True, vertical_alignment="center"):
                save_button(visit, upload)
                st.caption(who_sees_it(visit))


def badge(visit: Visit, pending: Pending) -> str:
    if pending.upload.reading.half:
        return ":blue-badge[:material/hourglass_top: Waiting for its other half]"
    if pending.question:
        return ":violet-badge[:material/help: Needs your answer]"
    if not pending.report:
        return ":red-badge[:material/error: Not read]"
    return ":orange-badge[Not saved]" if visit.workspace.is_local else ":blue-badge[:material/lock: Private]"


def save_button(visit: Visit, upload: Upload) -> None:
    def save() -> None:
        with session.saving():
            session.visit().intake.save(upload)

    if visit.can_save:
        label = "Save" if visit.workspace.is_local else "Save for the team"
        st.button(label, f"save {upload.key}", type="primary", icon=":material/save:", on_click=save)


def apart_button(pending: Pending) -> None:
    is_presumed = pending.report and pending.report.presumed
    if is_presumed and st.button("It's another test", f"apart {pending.upload.key}", icon=":material/call_split:"):
        apply_corrections(pending.upload, {SAME_TEST: False})


def remove_button(upload: Upload) -> None:
    def remove() -> None:
        session.visit().uploads.remove(upload)

    st.button("Remove", f"remove {upload.key}", icon=":material/close:", on_click=remove)


def who_sees_it(visit: Visit) -> str:
    """In Markdown."""
    if visit.workspace.is_local:
        return "This file is not saved yet, and will be gone when you leave."
    if visit.can_save:
        is_public = gate.deployment().config.access.viewers is None
        audience = "**anyone with this app's address**" if is_public else "everyone with access"
        return f"Only you can see this file. Saving shows its counts to {audience}."
    if not visit.workspace.database:
        way = "To publish it, add its cleaned CSV to the `data/` folder of this app's repository."
    else:
        way = "Ask an editor to save it for the team." if visit.who.email else "Editors can sign in to save files."
    return f"Only you can see this file, and it will not be kept when you leave. {way}"


def _effect(visit: Visit, pending: Pending) -> str:
    if pending.report:
        return f"If saved: {pending.report}" if visit.can_save else str(pending.report)
    if pending.upload.reading.half:
        return "Nothing changes until both are here."
    return "Nothing changes until you answer." if pending.question else "No experiment in this file could be used."


def _wait(upload: Upload, half: Half, question: Question | None) -> None:
    st.markdown(f"**{half.value}** Drop that one above.")
    if question:
        with st.expander("There is no other file: read this one alone", type="compact"):
            _ask(upload, question)


def _ask(upload: Upload, question: Question) -> None:
    st.markdown(f"**{escape_markdown(question.text)}**  \n{escape_markdown(question.detail)}")
    if not question.answers:
        correction_form(upload)
        return
    with st.container(horizontal=True):
        for position, answer in enumerate(question.answers):
            if st.button(escape_markdown(answer.label), f"answer {position} {upload.key}", type="primary"):
                apply_corrections(upload, answer.changes)
    if question.cause not in (SAME_TEST, Unclear.IDS):  # two tables' first rows are not about the same people
        st.caption("The file begins like this.")
        st.dataframe(upload.reading.preview.head(FIRST_ROWS), hide_index=True, height="content", alt="Its first rows")


def _preview(upload: Upload, *, is_open: bool) -> None:
    panel = st.expander("Preview", is_open, type="compact", key=f"preview {upload.key} {is_open}", on_change="rerun")
    if panel.open:
        with panel:
            reading.preview(upload.counts.table)
            reading.cleaned_csv(upload.counts, upload.name, f"download {upload.key}")
