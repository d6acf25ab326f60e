"""The Data screen's account of what everyone sees: saved data sets, live sources and data files."""

from datetime import UTC, datetime, timedelta

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.counts import Counts
from core.reading import to_csv
from core.wording import day, plural
from core.workspace.feed import Reading
from core.workspace.saved import DataSet, together
from pages.parts.shared import can_save, config, is_local, sign_in, visitor, workspace, writing
from pages.parts.text import inert

SHOWN = 6  # data sets before "Show all"
MOST_NOTES = 30


def shared_data() -> None:
    space, who = workspace(), visitor()
    saved = sorted(space.saved(who).data_sets.values(), key=lambda data_set: -data_set.latest.id)
    if saved:
        st.subheader("Saved on this computer" if is_local() else "Saved for the team", anchor=False)
        for data_set in saved[:SHOWN]:
            _data_set(data_set)
        if len(saved) > SHOWN and st.toggle(f"Show all {len(saved)}"):
            for data_set in saved[SHOWN:]:
                _data_set(data_set)
    if live := space.live(who):
        st.subheader("Live sources", anchor=False)
        for name, reading in live.items():
            _source(name, reading)
    files, counts = space.files(who)
    if files:
        st.subheader("Data files", anchor=False)
        with st.container(border=True, gap="xsmall"):
            more = f" and {len(files) - SHOWN} more" if len(files) > SHOWN else ""
            names = ", ".join(file.path.name for file in files[:SHOWN]) + more
            _heading(names, "", f"{_experiments(counts)} · read again whenever a file changes")
            _how_read(counts, "files")
    _account()


def when(moment: datetime | None) -> str:
    """A time on the visitor's own clock."""
    offset = st.context.timezone_offset
    local = (moment or datetime.now(UTC)) - timedelta(minutes=offset or 0)
    return f"{day(local)} at {local:%H:%M}{' UTC' if offset is None else ''}"


def _experiments(counts: Counts) -> str:
    return plural(counts.table["experiment"].nunique(), "experiment")


def _row() -> DeltaGenerator:
    return st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")


def _heading(name: str, badge: str, caption: str) -> None:
    with st.container(gap=None, width="content"):
        st.markdown(f"**{inert(name)}** {badge}", width="content")
        st.caption(caption, width="content")


def _data_set(data_set: DataSet) -> None:
    name, latest, layers = data_set.name, data_set.latest, data_set.content.layers
    by = f" by {inert(latest.by)}" if latest.by and visitor().listed else ""
    with st.container(border=True, gap="xsmall"):
        with _row():
            if latest.experiments:
                facts = f"{plural(latest.experiments, 'experiment')} · version {latest.number}, saved {when(latest.at)}"
                _heading(name, "", facts + by)
            else:
                _heading(name, ":gray-badge[Removed]", "Off the dashboard. Its earlier versions can be restored.")
            with st.container(horizontal=True, width="content"):
                if st.button("Versions", f"versions:{name}", icon=":material/history:"):
                    _versions(name)
                if can_save() and st.button("Delete", f"delete:{name}", icon=":material/delete:"):
                    _delete(name, latest.id, len(data_set.versions))
        if len(layers) > 1:
            _carried(data_set)
        if layers:
            _how_read(layers[max(layers)], f"saved:{name}")


def _carried(data_set: DataSet) -> None:
    newest = data_set.content.layers[max(data_set.content.layers)]
    others = data_set.latest.experiments - newest.table["experiment"].nunique()
    kept = f"Includes {plural(others, 'experiment')}" if others else "Builds on what was kept"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f":material/layers: {kept} from earlier files of this name.", width="content")
        if can_save():
            st.button(
                "Use only the newest file",
                f"newest:{data_set.name}",
                on_click=_keep_newest,
                args=[data_set.name],
                type="tertiary",
                icon=":material/layers_clear:",
                help="Saves a new version. This one can be restored.",
            )


def _keep_newest(name: str) -> None:
    with writing() as store:
        store.keep_newest(visitor(), name)


@st.dialog("Versions", width="medium")
def _versions(name: str) -> None:
    if not (data_set := workspace().saved(visitor()).data_sets.get(name)):
        st.rerun()
    versions = {version.number: version for version in data_set.versions}
    st.markdown(f"**{inert(name)}**")
    table = pd.DataFrame(
        (version.number, version.action, version.experiments, when(version.at), version.by)
        for version in data_set.versions
    ).set_axis(["Version", "Change", "Experiments", "When", "By"], axis="columns")
    st.dataframe(
        table if visitor().listed and not is_local() else table.drop(columns="By"),
        hide_index=True,
        alt="Every version of this data set",
    )
    earlier = [version.number for version in data_set.versions[1:] if version.experiments]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if can_save() and earlier:
            number = st.selectbox(
                "Go back to",
                earlier,
                format_func=lambda number: f"Version {number}, {when(versions[number].at)}",
                help="It is saved as a new version, so nothing is lost.",
            )
            if st.button("Restore", type="primary", icon=":material/history:"):
                with writing() as store:
                    store.restore(visitor(), name, number)
                _close(name, data_set.latest.id)
    if data_set.latest.experiments:
        st.download_button(
            "Download the current version",
            lambda: to_csv(together([data_set.content])),
            "counts.csv",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )


@st.dialog("Delete for good?")
def _delete(name: str, seen: int, versions: int) -> None:
    everyone = "" if is_local() else " for everyone"
    st.write(
        f"**{inert(name)}** and its {plural(versions, 'version')} will be erased{everyone}. This cannot be undone."
    )
    st.caption("Decisions that were recorded about its experiments are kept.")
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary", icon=":material/delete:"):
            with writing() as store:
                store.delete(visitor(), name, seen=seen)
            _close(name, seen)
        if st.button("Keep it"):
            st.rerun()


def _close(name: str, seen: int) -> None:
    data_set = workspace().saved(visitor()).data_sets.get(name)
    if not data_set or data_set.latest.id != seen:
        st.rerun()


def _source(name: str, reading: Reading[Counts]) -> None:
    with st.container(border=True, gap="xsmall"):
        with _row():
            if reading.value:
                badge = ":orange-badge[:material/cloud_off: Stale]" if reading.error else ""
                _heading(name, badge, f"{_experiments(reading.value)} · last read {when(reading.at)}")
            else:
                _heading(name, ":red-badge[:material/cloud_off: Not read]", "Its experiments are missing.")
            clicked = st.button("Refresh", f"refresh:{name}", icon=":material/refresh:")
        if clicked:
            with st.spinner("Reading…", show_time=True):
                if workspace().refresh(visitor(), name) is reading:
                    st.toast("It was refreshed less than a minute ago.", icon=":material/schedule:")
                else:
                    st.rerun()
        if reading.error:
            st.markdown(f":orange[{inert(reading.error)}]")
        if reading.value:
            _how_read(reading.value, f"live:{name}")


def _how_read(counts: Counts, key: str) -> None:
    if not counts.notes and counts.problems.empty:
        return
    problems = f": {plural(len(counts.problems), 'problem')}" if len(counts.problems) else ""
    icon = ":material/warning:" if problems else None
    lost = bool(counts.problems["left_out"].any())
    panel = st.expander(
        f"How it was read{problems}", lost, icon=icon, type="compact", key=f"read:{key}", on_change="rerun"
    )
    if panel.open:
        panel.markdown("\n".join(f"- {inert(note)}" for note in counts.notes[:MOST_NOTES]))
        if problems:
            from pages.parts.upload_card import problem_table  # which saves through this module

            with panel:
                problem_table(counts.problems)


def _account() -> None:
    if not config().providers:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if not st.user.get("is_logged_in"):
            sign_in()
            st.caption("Editors sign in to save files and record decisions. Signing in clears your uploads.")
            return
        who = visitor()
        st.button("Sign out", icon=":material/logout:", on_click=st.logout)
        name = inert(who.email) if who.email else "an account with no verified email address"
        st.caption(f"Signed in as {name}. You can {'view and edit' if who.may_edit else 'view, but not edit'}.")
