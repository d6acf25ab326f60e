"""The data that the deployer has set up: live sources and data files."""

import streamlit as st

from core import Counts
from core.workspace.feed import Fetched
from core.workspace.visit import Visit
from pages.shell.markdown import escape_markdown
from pages.widgets.data.cards import card_heading, experiments_in, how_it_was_read
from pages.widgets.times import local_time

MOST_FILES_NAMED = 6


def live_sources(visit: Visit) -> None:
    if sources := visit.workspace.live(visit.who):
        st.subheader("Live sources", anchor=False)
        for name, source in sources.items():
            _source(visit, name, source)


def data_files(visit: Visit) -> None:
    files, counts = visit.workspace.files(visit.who)
    if not files:
        return
    names = ", ".join(file.path.name for file in files[:MOST_FILES_NAMED])
    if len(files) > MOST_FILES_NAMED:
        names += f" and {len(files) - MOST_FILES_NAMED} more"
    st.subheader("Data files", anchor=False)
    with st.container(border=True, gap="xsmall"):
        card_heading(names, f"{experiments_in(counts)} · read again whenever a file changes")
        how_it_was_read(counts, "files")


def _source(visit: Visit, name: str, source: Fetched[Counts]) -> None:
    if source.value and source.at:
        caption = f"{experiments_in(source.value)} · last read {local_time(source.at)}"
        badge = ":orange-badge[:material/cloud_off: Stale]" if source.error else ""
    else:
        caption, badge = "Its experiments are missing.", ":red-badge[:material/cloud_off: Not read]"
    with st.container(border=True, gap="xsmall"):
        if card_heading(name, caption, badge).button("Refresh", f"refresh:{name}", icon=":material/refresh:"):
            with st.spinner("Reading…", show_time=True):
                if visit.workspace.refresh(visit.who, name) is not source:
                    st.rerun()
            st.toast("It was refreshed less than a minute ago.", icon=":material/schedule:")
        if source.error:
            st.markdown(f":orange[{escape_markdown(source.error)}]")
        if source.value:
            how_it_was_read(source.value, f"live:{name}")
