"""Betaboard's entry point: page setup and navigation."""

import streamlit as st

from pages.parts.navigation import navigation
from pages.parts.shared import gate

st.set_page_config(page_title="Betaboard", page_icon=":material/science:", layout="wide")
screen = navigation()
gate()
screen.run()
