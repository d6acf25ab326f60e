"""Times on the visitor's own clock."""

from datetime import datetime, timedelta

import streamlit as st

from core.wording import day


def local_day(moment: datetime) -> str:
    return day(_local(moment))


def local_time(moment: datetime) -> str:
    zone = " UTC" if st.context.timezone_offset is None else ""
    return f"{local_day(moment)} at {_local(moment):%H:%M}{zone}"


def _local(moment: datetime) -> datetime:
    return moment - timedelta(minutes=st.context.timezone_offset or 0)
