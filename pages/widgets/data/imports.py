"""The saved imports, newest first: what each did, how it was read, and the way to take it back."""

import math

import streamlit as st

from core.workspace.errors import TeamError
from core.workspace.intake import NOT_KEPT
from core.workspace.ledger.records import Import
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.data import reading
from pages.widgets.data.cards import card_heading
from pages.widgets.data.correction_form import correct_button
from pages.widgets.times import local_time

A_PAGE = 5


def imports(visit: Visit) -> None:
    newest_first = visit.ledger.imports[::-1]
    if not newest_first:
        return
    st.subheader("Imports", anchor=False)
    listing, page = st.container(), 1
    if len(newest_first) > A_PAGE:
        page = controls.pagination("imports", math.ceil(len(newest_first) / A_PAGE))
    with listing:
        for each in newest_first[(page - 1) * A_PAGE : page * A_PAGE]:
            _card(visit, each)


def import_buttons(visit: Visit, saved: Import) -> None:
    """For one that is in effect."""
    why_not = None if visit.intake.can_reopen(saved) else NOT_KEPT
    correct_button(lambda: session.visit().intake.reopen(saved), str(saved.id), why_not)
    if saved.report.presumed:
        apart = session.writer(lambda store, who: store.keep_apart(who, saved.id))
        tip = "Keep both: the saved test gets its figures back, and this file becomes a new one."
        st.button("It's another test", f"apart {saved.id}", icon=":material/call_split:", on_click=apart, help=tip)
    undo = session.writer(lambda store, who: store.undo(who, saved.id))
    st.button("Undo", f"undo {saved.id}", icon=":material/undo:", on_click=undo)


def _card(visit: Visit, saved: Import) -> None:
    caption = f"{saved.report} · {local_time(saved.at)}"
    if saved.by and visit.who.listed:
        caption += f" by {escape_markdown(saved.by)}"
    with st.container(border=True, gap="xsmall"):
        with card_heading(saved.name, caption, _badge(saved)):
            if visit.can_save and saved.undone:
                _undone_buttons(saved)
            elif visit.can_save:
                import_buttons(visit, saved)
        is_newest = not saved.undone and saved.at == visit.ledger.in_effect[-1].at
        if is_newest:
            reading.remarks(visit, saved.report)
        if visit.can_save or not saved.undone:
            is_alone = list(visit.uploads.saved) == [saved.id]
            _details(visit, saved, is_open=is_newest and (is_alone or bool(saved.report.left_out)), is_newest=is_newest)


def _badge(saved: Import) -> str:
    if saved.undone:
        return ":gray-badge[Undone]"
    return ":orange-badge[:material/warning: Partly read]" if saved.report.left_out else ""


def _details(visit: Visit, saved: Import, *, is_open: bool, is_newest: bool) -> None:
    key = f"import {saved.id} {saved.revision} {is_open}"
    panel = st.expander("How it was read", is_open, type="compact", key=key, on_change="rerun")
    if not panel.open:
        return
    with panel:
        try:
            counts = visit.workspace.store(visit.who).counts_of(saved.id)
        except TeamError as error:
            st.markdown(escape_markdown(error))
            return
        reading.how(counts, visit.uploads.saved.get(saved.id))
        if not is_newest:
            reading.notices(saved.report.cautions)
        reading.problems(counts)
        if len(counts.table):
            reading.preview(counts.table)
            reading.cleaned_csv(counts, saved.name, f"download {saved.id}")


def _undone_buttons(saved: Import) -> None:
    restore = session.writer(lambda store, who: store.restore(who, saved.id))
    tip = "Apply it again, over the later imports."
    st.button("Restore", f"restore {saved.id}", icon=":material/redo:", on_click=restore, help=tip)
    if st.button("Erase", f"erase {saved.id}", icon=":material/delete:"):
        _erase(saved)


@st.dialog("Erase for good?")
def _erase(saved: Import) -> None:
    st.write(f"The file and figures of **{escape_markdown(saved.name)}** will be deleted. This cannot be undone.")
    with st.container(horizontal=True):
        if st.button("Erase for good", type="primary", icon=":material/delete:"):
            session.writer(lambda store, who: store.erase(who, saved.id))()
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
