"""The screens and the menu that leads to them."""

import streamlit as st

from pages.shell import address
from pages.shell.state import state

# Drawn here because a named icon, used for the browser's tab, is fetched from Google.
ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" width="32" height="32">
<path d="M0 26c7 0 6-15 11-15s4 15 11 15z" fill="#8a93a1" opacity=".75"/>
<path d="M9 26c8 0 7-21 12-21s4 21 11 21z" fill="#1f7fd1" opacity=".85"/></svg>"""
SCREENS = {
    "portfolio": ("dashboard", "Which experiments need you today"),
    "experiment": ("science", "What to do about one experiment, and why"),
    "insights": ("insights", "What all your experiments say together"),
    "metrics": ("straighten", "What each metric means: its role, direction and margin"),
    "data": ("upload_file", "Upload files and see how they were read"),
    "plan": ("event", "How long a test will take"),
    "playground": ("school", "Type counts for a quick answer, and learn the method"),
}


def navigation() -> st.Page:
    """Set up the page, draw the menu and return the screen that the address names."""
    address.synchronise()  # first, since the menu writes a new screen's path beside the parameters that it finds
    st.set_page_config(page_title="Betaboard", page_icon=ICON, layout="wide")
    st.logo(ICON, size="large")
    screens = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:", help=purpose)
        for name, (icon, purpose) in SCREENS.items()
    ]
    screen = st.navigation(screens, position="top")
    address.arrive(screen.title)
    return screen


def enter() -> None:
    """Every screen's first call. A new server runs a deep link's screen alone, so start again from the top."""
    if state().screen is None:
        navigation()
        st.rerun()
