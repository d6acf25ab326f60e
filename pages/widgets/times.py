"""Times on the visitor's own clock."""

from datetime import datetime, timedelta

import streamlit as st

from core.wording import day


def local_time(moment: datetime) -> str:
    offset = st.context.timezone_offset
    local = moment - timedelta(minutes=offset or 0)
    zone = " UTC" if offset is None else ""
    return f"{day(local)} at {local:%H:%M}{zone}"
