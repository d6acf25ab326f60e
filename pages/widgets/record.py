"""What a search of the Portfolio found in the record."""

import pandas as pd
import streamlit as st

from core.wording import listed, quoted
from core.workspace.portfolio import Search
from pages.shell.markdown import escape_markdown


def about_the_search(found: Search) -> None:
    if found.words != found.typed:
        when = found.periods.get(str(found.period), str(found.period or ""))
        read_as = " · ".join(filter(None, [found.words and quoted(found.words), when]))
        st.caption(f":material/search: Read as {escape_markdown(read_as)}")
    if archived := found.archived():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Also found, but archived: {escape_markdown(listed(archived))}.", width="content")
            st.page_link("pages/data.py", label="Open Data", icon=":material/arrow_forward:", icon_position="right")


def with_record(table: pd.DataFrame, rows: pd.DataFrame, found: Search) -> pd.DataFrame:
    """The `table` of these `rows`. If any has a decision or a note that matched, those take the place of its detail."""
    records = list(map(found.record_of, rows.itertuples()))
    if not any(records):
        return table
    return table[["Experiment", "Verdict", "Lift", "Likely range"]].assign(Record=records)
