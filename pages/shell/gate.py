"""Who is let in, and what the others are shown."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from core.workspace.access import SIGN_IN_ENDED, Visitor
from core.workspace.deployment import NOT_TOML, Deployment
from core.workspace.errors import TeamError
from pages.shell import address
from pages.shell.markdown import escape_markdown
from pages.shell.updates import stop_if_updated


def deployment() -> Deployment:
    """If the secrets cannot be understood, nobody gets in."""
    stop_if_updated(look_every=1)  # for callbacks and dialogs, which run without the entry script
    try:
        return Deployment.of_dashboard(os.environ, _secrets())
    except TeamError as error:
        with _notice("This dashboard is not set up correctly"):
            st.write("It stays closed until the person who runs it corrects its secrets.")
            st.error(escape_markdown(error), icon=":material/build:")
        st.stop()


def admit(app: Deployment) -> Visitor:
    """The visitor, with their rights as they are now. The run ends here for one who may not view."""
    who = app.visitor(st.user.to_dict())
    if not who.may_view:
        if who.is_signed_in:
            _refuse(app, who)
        else:
            _ask_to_sign_in(app, who)
        st.stop()
    return who


def sign_in_buttons(app: Deployment, *, primary: bool = False) -> None:
    if app.config.auth.providers and not find_spec("authlib"):
        st.error("Sign-in is not installed. Install `requirements.txt`, or the extra `auth`.", icon=":material/build:")
        return
    for provider in app.config.auth.providers:
        label = f"Sign in with {escape_markdown(provider.title())}" if provider else "Sign in"
        if st.button(label, icon=":material/login:", type="primary" if primary else "secondary"):
            st.login(provider)


def sign_out_button(app: Deployment) -> None:
    def sign_out() -> None:
        app.sign_out(st.user.to_dict())
        st.logout()

    st.button("Sign out", icon=":material/logout:", on_click=sign_out)


def sign_in_life(app: Deployment) -> str:
    hours = app.config.access.sign_in_hours
    return f"A sign-in lasts {hours:g} {'hour' if hours == 1 else 'hours'}, or until you sign out in any tab."


def why_signed_out(app: Deployment) -> str:
    return f"{SIGN_IN_ENDED} {sign_in_life(app)}"


def _secrets() -> dict[str, Any]:
    try:
        return st.secrets.to_dict()
    except StreamlitSecretNotFoundError as error:
        if error.error_id == "no-secrets-found":
            return {}
        raise TeamError(NOT_TOML) from None


def _refuse(app: Deployment, who: Visitor) -> None:
    with _notice("You do not have access"):
        if who.email:
            email = escape_markdown(who.email)
            st.write(f"You are signed in as **{email}**. Ask the person who runs this dashboard to add you.")
        else:
            st.write("Your account has no verified email address. Verify it, or sign in with another account.")
        sign_out_button(app)


def _ask_to_sign_in(app: Deployment, who: Visitor) -> None:
    with _notice("Sign in to see the experiments"):
        st.write(why_signed_out(app) if who.was_signed_in else "This dashboard is private to its team.")
        if not app.config.auth.providers:
            st.error("Sign-in is not set up: the secrets need an [auth] section.", icon=":material/build:")
        sign_in_buttons(app, primary=True)
        if address.has_parameters():
            st.caption("Signing in takes you to the first screen. Open your link again afterwards.")


@contextmanager
def _notice(title: str) -> Iterator[None]:
    with st.container(horizontal_alignment="center"), st.container(border=True, width=480):
        st.caption(":material/lock: Betaboard")
        st.header(title, anchor=False)
        yield
