"""An experiment's notes, before and after its decision."""

from typing import Any

import streamlit as st

from core.present.record import outcome
from core.wording import clipped
from core.workspace.saved import LONGEST_NOTE
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.shell.state import state
from pages.widgets.times import local_day, local_time

MOST_WITHOUT_SCROLLING = 4


def latest_note(visit: Visit, experiment: str) -> None:
    for note in visit.notes(experiment).tail(1).itertuples():
        text = escape_markdown(clipped(note.text, 240))
        st.markdown(f":gray[:material/sticky_note_2:] {text} :small[:gray[{_signed(local_day(note.at), note.by)}]]")


def notes_button(visit: Visit, experiment: str) -> None:
    notes = list(visit.notes(experiment).itertuples())
    if not (notes or visit.can_save):
        return
    label = f"Notes ({len(notes)})" if notes else "Add a note"
    with st.popover(label, icon=":material/sticky_note_2:", key=f"notes {experiment}"), st.container(width=420):
        if visit.can_save and visit.is_shared(experiment):
            _form(experiment)
        elif visit.can_save:
            st.write("Notes are kept with saved data. Save this experiment's file first.")
        made = visit.decision_on(experiment)
        entries = sorted([*notes, *([made] if made and notes else [])], key=lambda entry: entry.at, reverse=True)
        if entries:
            with st.container(height=320 if len(entries) > MOST_WITHOUT_SCROLLING else "content", border=False):
                for entry in entries:
                    _decision(entry) if entry is made else _note(visit, entry)


def _form(experiment: str) -> None:
    # A new key empties it after a note is saved, while a failure leaves what was typed.
    key = f"note {state().notes_added} {experiment}"

    def add() -> None:
        with session.saving():
            session.visit().add_note(experiment, st.session_state[key] or "")
            state().notes_added += 1

    with st.form(f"{key} form", border=False):
        prompt = "What happened, or what did you learn?"
        st.text_area("New note", max_chars=LONGEST_NOTE, key=key, placeholder=prompt, label_visibility="collapsed")
        st.form_submit_button("Save the note", type="primary", on_click=add)


def _note(visit: Visit, note: Any) -> None:
    with st.container(gap=None):
        st.markdown("  \n".join(map(escape_markdown, note.text.splitlines())))
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            st.caption(_signed(local_time(note.at), note.by), width="content")
            if visit.can_save and note.by == visit.who.author:
                with st.popover("Delete", type="tertiary", key=f"delete note {note.id}"):
                    remove = session.writer(lambda store, who: store.remove_note(who, note.id))
                    st.button("Delete for good", f"erase note {note.id}", on_click=remove, icon=":material/delete:")


def _decision(made: Any) -> None:
    with st.container(gap=None):
        st.markdown(f":material/gavel: **{escape_markdown(outcome(made.variant))}.** {escape_markdown(made.note)}")
        st.caption(_signed(local_time(made.at), made.by))


def _signed(when: str, by: str) -> str:
    return escape_markdown(" · ".join(filter(None, [when, by])))
