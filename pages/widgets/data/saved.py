"""The saved data sets, with their versions."""

import pandas as pd
import streamlit as st

from core.reading import to_csv
from core.wording import plural
from core.workspace.saved import DataSet
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.data.cards import card_heading, how_it_was_read
from pages.widgets.times import local_time

SHOWN_AT_FIRST = 6


def saved_data(visit: Visit) -> None:
    data_sets = list(visit.data_sets().values())
    if not data_sets:
        return
    st.subheader("Saved on this computer" if visit.workspace.is_local else "Saved for the team", anchor=False)
    for data_set in data_sets[:SHOWN_AT_FIRST]:
        _card(visit, data_set)
    if len(data_sets) > SHOWN_AT_FIRST and controls.toggle(f"Show all {len(data_sets)}", "all_saved"):
        for data_set in data_sets[SHOWN_AT_FIRST:]:
            _card(visit, data_set)


def _card(visit: Visit, data_set: DataSet) -> None:
    name, latest = data_set.name, data_set.latest
    if latest.experiments:
        badge = ""
        caption = f"{plural(latest.experiments, 'experiment')} · version {latest.number}, saved {local_time(latest.at)}"
        if latest.by and visit.who.listed:
            caption += f" by {escape_markdown(latest.by)}"
    else:
        badge, caption = ":gray-badge[Removed]", "Off the dashboard. Its earlier versions can be restored."
    with st.container(border=True, gap="xsmall"):
        with card_heading(name, caption, badge):
            if st.button("Versions", f"versions:{name}", icon=":material/history:"):
                _versions(name)
            if visit.can_save and st.button("Delete", f"delete:{name}", icon=":material/delete:"):
                _delete(data_set)
        if data_set.builds_on_earlier_files:
            _earlier_files(visit, data_set)
        how_it_was_read(data_set.newest_file, f"saved:{name}")


def _earlier_files(visit: Visit, data_set: DataSet) -> None:
    others = data_set.latest.experiments - data_set.newest_file.table["experiment"].nunique()
    kept = f"Includes {plural(others, 'experiment')}" if others else "Builds on what was kept"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f":material/layers: {kept} from earlier files of this name.", width="content")
        if visit.can_save:
            st.button(
                "Use only the newest file",
                f"newest:{data_set.name}",
                on_click=_keep_newest_file,
                args=[data_set.name],
                type="tertiary",
                icon=":material/layers_clear:",
                help="Saves a new version. This one can be restored.",
            )


def _keep_newest_file(name: str) -> None:
    with session.saving():
        session.visit().keep_newest_file(name)


@st.dialog("Versions", width="medium")
def _versions(name: str) -> None:
    visit = session.visit()
    data_set = visit.data_sets().get(name)
    if data_set is None:
        st.rerun()
    st.markdown(f"**{escape_markdown(name)}**")
    table = pd.DataFrame(
        [(each.number, each.action, each.experiments, local_time(each.at), each.by) for each in data_set.versions],
        columns=["Version", "Change", "Experiments", "When", "By"],
    )
    if visit.workspace.is_local or not visit.who.listed:
        table = table.drop(columns="By")
    st.dataframe(table, hide_index=True, alt="Every version of this data set")
    if visit.can_save:
        _restore(visit, data_set)
    if data_set.latest.experiments:
        st.download_button(
            "Download the current version",
            lambda: to_csv(data_set.counts()),
            "counts.csv",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )


def _restore(visit: Visit, data_set: DataSet) -> None:
    labels = {
        version.number: f"Version {version.number}, {local_time(version.at)}"
        for version in data_set.versions[1:]
        if version.experiments
    }
    if not labels:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tip = "It is saved as a new version, so nothing is lost."
        number = st.selectbox("Go back to", labels, format_func=labels.__getitem__, help=tip)
        if st.button("Restore", type="primary", icon=":material/history:"):
            with session.saving():
                visit.restore(data_set.name, number)
                st.rerun()


@st.dialog("Delete for good?")
def _delete(data_set: DataSet) -> None:
    visit = session.visit()
    what = f"**{escape_markdown(data_set.name)}** and its {plural(len(data_set.versions), 'version')}"
    for_whom = "" if visit.workspace.is_local else " for everyone"
    st.write(f"{what} will be erased{for_whom}. This cannot be undone.")
    st.caption("Decisions that were recorded about its experiments are kept.")
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary", icon=":material/delete:"):
            with session.saving():
                visit.delete(data_set)
                st.rerun()
        if st.button("Keep it"):
            st.rerun()
