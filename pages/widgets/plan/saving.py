"""Keeping a plan for a test that has no data yet."""

from dataclasses import replace

import streamlit as st
import tomli_w

from core import Plan, wording
from core.domain.definitions import LONGEST_PLAN, Definitions
from core.present.definitions import FIELDS, described_own
from core.workspace import defining, plans
from core.workspace.errors import TeamError
from pages.shell import session
from pages.shell.markdown import escape_markdown

MOST_LISTED = 20


def save_button(plan: Plan, days: int) -> None:
    if st.button("Save as a plan", icon=":material/event_available:", type="primary"):
        _form(plan, days)


@st.dialog("Plan a new test")
def _form(plan: Plan, days: int) -> None:
    visit = session.visit()
    with st.form("plan form", border=False):
        name = st.text_input("Name", max_chars=200, help="The one that its data will have. Case does not matter.")
        days = st.number_input(FIELDS["planned_days"].label, 1, LONGEST_PLAN, days)
        purpose = {"hypothesis": st.text_area("Hypothesis", max_chars=2000, height=70)}
        with st.grid(2, min_column_width=160):
            purpose |= {field: st.text_input(FIELDS[field].label, max_chars=200) for field in ("owner", "tags")}
        purpose["link"] = st.text_input("Link", max_chars=2000, placeholder="https://")
        if not st.form_submit_button("Save" if visit.can_save else "Write it for the settings file", type="primary"):
            return
    try:
        metric = None if visit.board().is_sample else plan.metric  # the team's own data may have no such metric
        definition = replace(plan, planned_days=days, metric=metric).definition
        definition = definition.updated({field: text.strip() for field, text in purpose.items() if text.strip()})
        if visit.can_save:
            plans.plan_ahead(visit, name, definition)
            st.toast(f"**Saved {session.where_saved()}.** It applies once its data arrives.", icon=":material/check:")
            st.rerun()
        patch = Definitions(experiments={plans.new_name(visit, name): definition}).as_patch()
    except (ValueError, TeamError) as error:
        st.error(escape_markdown(error))
    else:
        st.caption("Nothing can be saved from here. Add this to the app's settings.toml before the test starts.")
        st.code(tomli_w.dumps(patch), "toml", wrap_lines=True)


def upcoming_plans() -> None:
    visit = session.visit()
    upcoming = list(plans.upcoming(visit).items())
    if not upcoming:
        return
    with st.card(f"{wording.plural(len(upcoming), 'saved plan')}, waiting for data"):
        for name, plan in upcoming[::-1][:MOST_LISTED]:
            with st.container(horizontal=True, vertical_alignment="center"):
                said = wording.clipped("; ".join(described_own(plan)), 240)
                st.markdown(
                    f"**{escape_markdown(wording.clipped(name))}** :small[{escape_markdown(said)}]", width="stretch"
                )
                if visit.can_save:
                    st.button("Remove", f"remove plan {name}", on_click=_remove, args=[name], size="small")
        if len(upcoming) > MOST_LISTED:
            st.caption(f"The newest {MOST_LISTED} are listed.")


def _remove(name: str) -> None:
    with session.saving():
        defining.forget(session.visit(), "experiments", name)
