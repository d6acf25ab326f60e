"""Insights: is the programme working?"""

import streamlit as st

from pages.shell import session
from pages.shell.navigation import enter
from pages.widgets import controls
from pages.widgets.heading import heading
from pages.widgets.insights.comparison import comparison
from pages.widgets.insights.decisions import decisions
from pages.widgets.insights.ledger import value_ledger
from pages.widgets.insights.priors import priors
from pages.widgets.insights.programme import programme_overview
from pages.widgets.insights.waiting import cost_of_waiting
from pages.widgets.settings_form import settings_button

enter()
board = session.board()
with heading("Insights", board):
    settings_button()
with st.container():
    controls.tabs(
        "insight",
        {
            "Ledger": lambda: value_ledger(session.visit(), board),
            "Programme": lambda: programme_overview(board),
            "Cost of waiting": lambda: cost_of_waiting(session.visit(), board),
            "Compare": lambda: comparison(board),
            "Decisions": lambda: decisions(session.visit(), board),
            "Priors": lambda: priors(board),
        },
    )
