"""Reports to download, and a summary to paste."""

from codecs import BOM_UTF8
from collections.abc import Callable

import streamlit as st

from core import Results
from core.present.reports import text


def share_button(chosen: Callable[[], Results], what: str) -> None:
    """Nothing is built until it is asked for."""
    menu = st.popover("Share", icon=":material/ios_share:", on_change="rerun", key="share")
    if not menu.open:
        return
    from core.present.reports.page import to_html  # these load a JavaScript engine and a workbook writer
    from core.present.reports.workbook import to_xlsx

    results = chosen()
    files = {
        "Report": ("html", "description", lambda: to_html(results)),
        "Excel": ("xlsx", "table_view", lambda: to_xlsx(results)),
        "CSV": ("csv", "csv", lambda: BOM_UTF8 + text.to_csv(results)),
    }
    with menu, st.container(width=420):
        st.markdown(f"**Download {what}**")
        with st.container(horizontal=True):
            for label, (ending, icon, build) in files.items():
                st.download_button(label, build, f"betaboard.{ending}", icon=f":material/{icon}:", on_click="ignore")
        st.markdown("**Or copy a summary for a chat**")
        st.code(text.to_chat(results), language=None, wrap_lines=True, height=200)
        st.caption("This page's address opens the same view for anyone who can see the same data.")
