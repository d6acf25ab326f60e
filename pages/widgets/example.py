"""The simulated assignments and events: the way in, the way out, and what to look at."""

from typing import Literal

import streamlit as st

from core.workspace.example import example_counts, example_zip
from pages.shell import address, session
from pages.shell.markdown import escape_markdown
from pages.shell.state import state
from pages.widgets.data.cards import card_heading

TOUR = (
    "**Free delivery bar** is decided by a ratio, order value. **Gift finder** asks about a cap. **Welcome coupon** "
    "and **Bundle offer** interact. History narrows the ranges, and visits have a window of 7 days."
)


def leaving() -> dict[str, None]:
    """The parameters that go with it. What was tried on it must not pass to a team's metric of the same name."""
    return dict.fromkeys([session.EXAMPLE, *session.DEFINITIONS] if address.flag(session.EXAMPLE) else [])


def example_offer(outdated: dict[str, None]) -> None:
    """`outdated` has the parameters that were chosen for other data."""
    if address.flag(session.EXAMPLE):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.caption("Have one file of assignments and one of events? Drop both.", width="content")
        if st.button("Try a simulated pair", icon=":material/experiment:", type="tertiary"):
            address.open_screen("portfolio", **outdated | dict.fromkeys(session.DEFINITIONS), **{session.EXAMPLE: True})
        _download_button("Download it", "tertiary")


def example_notice() -> None:
    def leave() -> None:
        address.change(**leaving(), experiment=None, metric=None)

    if not address.flag(session.EXAMPLE):
        return
    with st.container(border=True, gap="xsmall"):
        with card_heading(
            "Simulated assignments and events",
            "The verdicts are of a simulated shop. It is never saved, or mixed with your data.",
        ):
            _download_button("Download the files", "secondary")
            st.button("Leave the example", icon=":material/close:", on_click=leave)
        if state().screen == "Portfolio":
            st.markdown(f":small[{TOUR}]")
            st.caption(escape_markdown(" ".join(example_counts().notes)))


def _download_button(label: str, kind: Literal["secondary", "tertiary"]) -> None:
    file, icon = "simulated shop.zip", ":material/download:"
    st.download_button(label, example_zip, file, "application/zip", on_click="ignore", icon=icon, type=kind)
