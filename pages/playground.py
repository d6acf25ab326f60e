"""Playground: a quick answer from typed counts, and the method by hand."""

import streamlit as st

from pages.shell.navigation import enter
from pages.widgets import controls
from pages.widgets.heading import heading
from pages.widgets.playground.live_test import live_test
from pages.widgets.playground.prior_to_posterior import prior_to_posterior
from pages.widgets.playground.quick_test import quick_test
from pages.widgets.playground.waiting_times import waiting_times
from pages.widgets.settings_form import settings_button

enter()
with heading("Playground"):
    settings_button()
with st.container():
    controls.tabs(
        "play",
        {
            "Quick test": quick_test,
            "Live test": live_test,
            "Prior to posterior": prior_to_posterior,
            "Waiting times": waiting_times,
        },
    )
