"""Experiment: what should I do, and why?"""

import streamlit as st

from pages.shell import session
from pages.shell.navigation import enter
from pages.widgets.decision import decision_button, decision_notice
from pages.widgets.experiment_picker import experiment_picker
from pages.widgets.experiment_view import experiment_view
from pages.widgets.heading import heading
from pages.widgets.notes import latest_note, notes_button
from pages.widgets.settings_form import settings_button
from pages.widgets.share import share_button
from pages.widgets.uploaded import uploaded

enter()
visit, board = session.visit(), session.board()
actions = heading("Experiment", board)
uploaded(visit)
name = experiment_picker(board)
if name is None:
    st.stop()

one = board.results.only(name)
with actions:
    if not board.is_sample:
        notes_button(visit, name)
        decision_button(visit, one)
    share_button(lambda: one, "this experiment")
    settings_button()
with st.container():
    if not board.is_sample:
        decision_notice(visit, name)
        latest_note(visit, name)
experiment_view(one, session.confirm_splits, board)
