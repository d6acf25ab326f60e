"""The saved experiments, which an editor can rename, merge and archive."""

from typing import Any

import pandas as pd
import streamlit as st

from core.wording import clipped, plural
from core.workspace.ledger.records import SavedExperiment
from core.workspace.visit import Visit
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.times import local_day

MOST_ROWS = 8  # in view at once


def experiments(visit: Visit) -> None:
    ledger = visit.ledger
    rows = ledger.listing
    if rows.empty:
        return
    where = "on this computer" if visit.workspace.is_local else "for the team"
    st.subheader(f"{plural(len(rows), 'experiment')} saved {where}", anchor=False)
    words = ""
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(rows) > MOST_ROWS:
            words = controls.search("Find a saved experiment", "find_saved", placeholder="Find by name", width=280)
            rows = rows[rows["name"].str.contains(words, case=False, regex=False)]
        actions = st.container(horizontal=True, vertical_alignment="center")
    # Ticks are kept by position, so they must go whenever the rows change.
    picked = _table(rows, f"saved {visit.workspace.saved(visit.who).revision} {words}", can_pick=visit.can_save)
    if visit.can_save:
        with actions:
            _actions([ledger.experiments[number] for number in picked], rows.loc[picked, "includes"].sum() or [], visit)


def _table(rows: pd.DataFrame, key: str, *, can_pick: bool) -> list[int]:
    table = pd.DataFrame(
        {
            "Experiment": rows["name"],
            "Last updated": rows["at"].map({moment: local_day(moment) for moment in rows["at"].unique()}),
            "From": rows["import"],
            "Includes": rows["includes"].map(", ".join),
            "Status": rows["archived"].map({True: "Archived", False: ""}),
        }
    )
    event: Any = st.dataframe(
        table.drop(columns=[name for name in ("Includes", "Status") if table[name].eq("").all()]),
        hide_index=True,
        height="content" if len(table) <= MOST_ROWS else 300,
        key=key,
        on_select="rerun" if can_pick else "ignore",
        selection_mode="multi-row",
        alt="The saved experiments",
    )
    return rows.index[event["selection"]["rows"]].tolist() if can_pick else []


def _actions(picked: list[SavedExperiment], parts: list[str], visit: Visit) -> None:
    if st.button("Rename", icon=":material/edit:", disabled=len(picked) != 1):
        _rename(picked[0])
    if st.button("Merge", icon=":material/merge:", disabled=len(picked) != 2):
        _merge(*picked)
    archive = not (picked and all(each.archived for each in picked))
    st.button(
        "Archive" if archive else "Bring back",
        icon=":material/archive:" if archive else ":material/unarchive:",
        disabled=not picked,
        on_click=session.writer(lambda store, who: store.archive(who, *(each.id for each in picked), archived=archive)),
    )
    if merged := [each.id for each in filter(None, map(visit.ledger.named, parts))]:
        separate = session.writer(lambda store, who: store.separate(who, *merged))
        st.button("Separate", icon=":material/call_split:", on_click=separate, help="Undo the merge.")
    if not picked:
        st.caption("Tick one to rename it, or two to merge them.")


@st.dialog("Rename")
def _rename(experiment: SavedExperiment) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", experiment.name, max_chars=200)
        st.caption("Its decision and definitions stay with it, and files that use the old name still update it.")
        if st.form_submit_button("Rename", type="primary"):
            with session.saving():
                session.visit().rename(experiment, name)
            st.rerun()


@st.dialog("Merge two experiments")
def _merge(*pair: SavedExperiment) -> None:
    st.write("They become one history. Where both have a day, or both have totals, the later import counts.")
    kept = st.selectbox("Keep the name", pair, format_func=lambda each: clipped(each.name))
    [other] = (each for each in pair if each != kept)
    st.caption(f"Files that say {escape_markdown(other.name)} will update it too. You can separate them again.")
    if st.button("Merge", type="primary", icon=":material/merge:"):
        session.writer(lambda store, who: store.merge(who, other.id, kept.id))()
        st.rerun()
