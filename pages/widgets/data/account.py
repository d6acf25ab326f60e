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
        if st.user.get("is_logged_in"):
            gate.sign_out_button()
            name = escape_markdown(who.email) if who.email else "an account with no verified email address"
            st.caption(f"Signed in as {name}. You can {'view and edit' if who.may_edit else 'view, but not edit'}.")
        else:
            gate.sign_in_buttons(app)
            st.caption("Editors sign in to save files and record decisions. Signing in clears your uploads.")
