"""A screen's title, and the notices that qualify all that is below it."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.present.definitions import described, told
from core.wording import plural
from core.workspace import defining
from core.workspace.board import Board
from core.workspace.visit import Visit
from pages.shell import address, session
from pages.shell.markdown import escape_markdown
from pages.shell.state import state
from pages.widgets.example import example_notice
from pages.widgets.times import local_time

MOST_PHRASES = 5


def heading(title: str, board: Board | None = None) -> DeltaGenerator:
    """Returns the place for the screen's own buttons. A `board` of the sample is labelled as such."""
    row: dict[str, Any] = {"horizontal": True, "vertical_alignment": "center"}
    with st.container(horizontal_alignment="distribute", **row):
        with st.container(width="content", **row):
            st.title(title, anchor=False, width="content")
            if board and board.is_sample and not address.flag(session.EXAMPLE):
                tip = "Your own data replaces it."
                st.badge("Simulated sample", color="gray", icon=":material/experiment:", help=tip)
        actions = st.container(width="content", gap="xsmall", **row)  # on a phone they go below, together
    with st.container():  # one slot, so that a notice coming or going redraws nothing below it
        visit = session.visit()
        example_notice()
        _failure()
        _what_ifs(visit)
        _stale_data(visit)
    return actions


def _failure() -> None:
    def dismiss() -> None:
        state().failure = ""

    if failure := state().failure:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.error(f"**Not saved.** {escape_markdown(failure)}", icon=":material/error:")
            st.button("Dismiss", on_click=dismiss, type="tertiary")


def _what_ifs(visit: Visit) -> None:
    if mistake := session.mistake_in_link():
        st.warning(f"The settings in this link were ignored. {escape_markdown(mistake)}", icon=":material/link_off:")
    if not visit.what_ifs:
        return
    layers = visit.layers
    if phrases := layers.current.described(layers.team.updated(layers.unsaved)):
        with _notice(f"**Settings changed:** {escape_markdown(told(phrases, MOST_PHRASES))}."):
            st.button("Reset", on_click=session.reset_settings, args=[session.THRESHOLDS], size="small")
    if phrases := described(layers.unsaved):
        with _notice(f"**What-if, kept only in this link:** {escape_markdown(told(phrases, MOST_PHRASES))}."):
            if savable := defining.savable(visit, layers.unsaved):
                label = "Save" if visit.workspace.is_local else "Save for everybody"
                st.button(label, on_click=session.define, args=[savable], size="small", type="primary")
            undo = "Undo all" if len(phrases) > 1 else "Undo"
            st.button(undo, on_click=session.reset_settings, args=[session.DEFINITIONS], size="small")


def _notice(text: str) -> DeltaGenerator:
    """Returns the place for its buttons."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.markdown(f":orange[:material/tune:] {text}", width="content")
    return row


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
