"""Insights: is the programme working?"""

import streamlit as st

from pages.parts import insight_views as views
from pages.parts.frame import heading, lazy_tabs, settings_button
from pages.parts.navigation import enter
from pages.parts.prior_view import prior_view
from pages.parts.state import board

enter()
data = board()
with heading("Insights", data):
    settings_button()
with st.container():
    lazy_tabs(
        "insight",
        {
            "Programme": lambda: views.overview(data),
            "Cost of waiting": lambda: views.waiting(data),
            "Compare": lambda: views.comparison(data),
            "Decisions": lambda: views.history(data),
            "Priors": lambda: prior_view(data),
        },
    )
