"""Betaboard's entry point: page setup and navigation."""

import streamlit as st

from pages.parts.navigation import ICON, navigation
from pages.parts.shared import gate

st.set_page_config(page_title="Betaboard", page_icon=ICON, layout="wide")
st.logo(ICON, size="large")
screen = navigation()
gate()
screen.run()
