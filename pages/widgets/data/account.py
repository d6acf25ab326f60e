"""Signing in and out, where the app has a provider."""

import streamlit as st

from core.workspace.access import Visitor
from pages.shell import gate
from pages.shell.markdown import escape_markdown


def account(who: Visitor) -> None:
    app = gate.deployment()
    if not app.config.auth.providers:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if who.is_signed_in:
            gate.sign_out_button(app)
            name = escape_markdown(who.email) if who.email else "an account with no verified email address"
            rights = "view and edit" if who.may_edit else "view, but not edit"
            st.caption(f"Signed in as {name}. You can {rights}. {gate.sign_in_life(app)}")
        else:
            gate.sign_in_buttons(app)
            reason = "Editors sign in to save files and record decisions."
            st.caption(f"{gate.why_signed_out(app) if who.was_signed_in else reason} Signing in clears your uploads.")
