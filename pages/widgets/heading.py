"""A screen's title, and the notices that qualify all that is below it."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.wording import plural
from core.workspace.board import Board
from core.workspace.visit import Visit
from pages.shell import address, session
from pages.shell.markdown import escape_markdown
from pages.widgets.times import local_time

MOST_PHRASES = 5


def heading(title: str, board: Board | None = None) -> DeltaGenerator:
    """Returns the place for the screen's own buttons. A `board` of the sample is labelled as such."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        if board and board.is_sample:
            st.badge("Simulated sample", color="gray", icon=":material/experiment:", help="Your own data replaces it.")
        actions = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")
    with st.container():  # one slot, so that a notice coming or going redraws nothing below it
        visit = session.visit()
        _what_ifs(visit)
        _stale_data(visit)
    return actions


def _what_ifs(visit: Visit) -> None:
    try:
        session.linked_settings()
    except ValueError as error:
        st.warning(f"The settings in this link were ignored. {escape_markdown(error)}", icon=":material/link_off:")
    if phrases := visit.settings.described():
        told = escape_markdown("; ".join(phrases[:MOST_PHRASES]))
        if len(phrases) > MOST_PHRASES:
            told += f", and {len(phrases) - MOST_PHRASES} more"
        can_reset = visit.settings != session.default_settings()
        _notice(f"**Settings changed:** {told}.", "Reset", session.reset_settings if can_reset else None)
    if visit.splits:
        count = plural(len({experiment for experiment, _, _ in visit.splits}), "split")
        text = f"**{count} confirmed** in this view only. To keep a plan, give the file an allocation column."
        _notice(text, "Undo", lambda: address.change(splits=None))


def _notice(text: str, action: str, undo: Callable[[], None] | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":orange[:material/tune:] {text}", width="content")
        if undo:
            st.button(action, on_click=undo, size="small")


def _stale_data(visit: Visit) -> None:
    """Say so when the figures on the screen may not be the latest."""
    if sentences := [*_store_failure(visit), *_source_failures(visit)]:
        st.warning(" ".join(sentences), icon=":material/cloud_off:")
    if visit.workspace.updating(visit.who):
        _updating()


def _store_failure(visit: Visit) -> list[str]:
    store = visit.workspace.store_status(visit.who)
    if not store.error:
        return []
    shown = f"Saved data is shown as it was on {local_time(store.at)}." if store.at else "Saved data is not shown."
    return [escape_markdown(store.error), shown]


def _source_failures(visit: Visit) -> list[str]:
    failed = {name: source for name, source in visit.workspace.live(visit.who).items() if source.error}
    if len(failed) > 1:
        return [f"{plural(len(failed), 'live source')} cannot be read, so their figures are old or missing."]
    sentences = []
    for name, source in failed.items():
        shown = f"its figures are from {local_time(source.at)}" if source.at else "its experiments are missing"
        sentences.append(f"**{escape_markdown(name)}** cannot be read, so {shown}.")
    return sentences


@st.fragment(run_every=2)
def _updating() -> None:
    visit = session.visit()
    names = escape_markdown(", ".join(visit.workspace.updating(visit.who)))
    if not names:
        st.rerun()
    st.info(f"Reading **{names}** again. Earlier figures show until then.", icon=":material/sync:")
