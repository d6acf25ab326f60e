"""Playground: a quick answer from typed counts, and the method by hand."""

import streamlit as st

from pages.parts import lessons
from pages.parts.frame import heading, lazy_tabs, settings_button
from pages.parts.navigation import enter
from pages.parts.quick_test import quick_test

enter()
with heading("Playground"):
    settings_button()
with st.container():
    lazy_tabs(
        "play",
        {
            "Quick test": quick_test,
            "Live test": lessons.live_test,
            "Prior to posterior": lessons.prior_to_posterior,
            "Waiting times": lessons.waiting_times,
        },
    )
