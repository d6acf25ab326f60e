"""The screens and the menu that leads to them."""

import streamlit as st

SCREENS = {
    "portfolio": ("dashboard", "Which experiments need you today"),
    "experiment": ("science", "What to do about one experiment, and why"),
    "insights": ("insights", "What all your experiments say together"),
    "data": ("upload_file", "Upload files and see how they were read"),
    "plan": ("event", "How long a test will take"),
    "playground": ("school", "Type counts for a quick answer, and learn the method"),
}


def navigation() -> st.Page:
    """Draw the menu and return the screen that the address names."""
    st.session_state["navigated"] = True
    screens = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:", help=purpose)
        for name, (icon, purpose) in SCREENS.items()
    ]
    return st.navigation(screens, position="top")


def enter() -> None:
    """Every screen's first call. A new server runs a deep link's screen alone, so start again from the top."""
    if not st.session_state.get("navigated"):
        navigation()
        st.rerun()
