"""An experiment's failed checks, each with its evidence and what to do about it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core import Results, wording
from core.domain.verdict import Flag
from core.present import tables
from core.present.charts.evidence import combination_charts, evidence
from core.present.interactions import checked_against
from core.present.overview import check_title
from pages.shell.markdown import escape_markdown
from pages.widgets.charts import show_chart
from pages.widgets.tables import show_table

ConfirmSplit = Callable[[Results], None]


def blocking_checks(one: Results, confirm_split: ConfirmSplit) -> None:
    for check in one.checks[one.checks["blocks"]].itertuples():
        _check(one, check, confirm_split)


def health_tab(one: Results, confirm_split: ConfirmSplit) -> None:
    """The checks that do not block a call, and what was left out of the data."""
    if one.checks.empty:
        st.markdown(":green[:material/check_circle:] No check found anything wrong with this data.")
    elif one.checks["blocks"].all():
        st.markdown("Nothing else was found, besides what is shown at the top.")
    for check in one.checks[~one.checks["blocks"]].itertuples():
        _check(one, check, confirm_split)
    if checked := checked_against(one):
        st.caption(f":material/join_inner: {escape_markdown(checked)}")
    if len(one.problems):
        st.markdown("**Left out of this experiment's data**")
        show_table(tables.problems(one.problems), "Problems in this experiment's data")


def _check(one: Results, check: Any, confirm_split: ConfirmSplit) -> None:
    with st.card(check_title(check.code), icon=":material/warning:" if check.blocks else ":material/info:"):
        words, picture = st.columns(2, gap="large")
        if not check.blocks:  # otherwise the verdict has just said it
            words.markdown(escape_markdown(check.message))
        words.markdown(f"**What to do:** {escape_markdown(check.fix)}")
        if check.code == Flag.SRM and one.splits["suggested"].notna().all():
            label = f"Confirm {wording.plan(one.splits['suggested'])} as planned"
            words.button(label, on_click=confirm_split, args=[one], type="primary")
        more = combination_charts(one)[1:] if check.code == Flag.INTERACTION else []
        with picture:
            for caption, figure in [evidence(one, check.code, check.Index), *more]:
                st.caption(escape_markdown(caption))
                show_chart(figure)
