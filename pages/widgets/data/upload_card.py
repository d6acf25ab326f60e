"""One upload on the Data screen: what was found in it, how it was read, and any question about it."""

from typing import Literal

import pandas as pd
import streamlit as st

from core.domain.question import Question
from core.reading import to_csv
from core.reading.formats.files import stem
from core.wording import day, listed, plural
from core.workspace.uploads import Upload
from core.workspace.visit import Visit
from pages.shell import gate, session
from pages.shell.markdown import escape_markdown
from pages.widgets.data.correction_form import apply_corrections, correction_form

PREVIEW_ROWS = 200
MOST_NOTES = 24
HEADINGS = {
    "experiment": "Experiment",
    "metric": "Metric",
    "variant": "Variant",
    "segment": "Segment",
    "date": "Date",
    "day": "Day",
    "visitors": "Visitors",
    "conversions": "Conversions",
    "exposure": "Exposure",
    "total_time": "Total time",
    "events": "Events",
    "cost": "Cost",
    "conversion_value": "Value",
    "mean": "Average",
    "sd": "Standard deviation",
}


def upload_card(visit: Visit, upload: Upload, *, newest: bool) -> None:
    counts, questions = upload.counts, upload.reading.questions
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.markdown(f"**{escape_markdown(upload.name)}** {_badge(upload)}")
                if upload.has_counts:
                    st.markdown(_found(counts.table) + _lost(counts.problems))
            _buttons(upload)
        if upload.has_counts:
            st.markdown(f":small[{_how(upload)}]")
        if questions:
            _ask(upload, questions[0])
        elif not upload.has_counts:
            _explain_nothing(upload)

        with st.container(gap="xsmall"):
            if upload.has_counts:
                panel = st.expander("Preview", newest, key=f"preview {upload.key} {newest}", on_change="rerun")
                if panel.open:
                    with panel:
                        _preview(counts.table)
            if not questions or questions[0].answers:  # otherwise the form is the question
                panel = st.expander("Correct how it was read", key=f"form {upload.key}", on_change="rerun")
                if panel.open:
                    with panel:
                        correction_form(upload)
        if upload.has_counts:
            _whether_saved(visit, upload)


def _badge(upload: Upload) -> str:
    if upload.reading.questions:
        return ":orange-badge[:material/help: Needs your answer]"
    if not upload.has_counts:
        return ":red-badge[:material/error: Not read]"
    if upload.counts.problems["left_out"].any():
        return ":orange-badge[:material/warning: Partly read]"
    return ":green-badge[:material/check: Read]"


def _found(table: pd.DataFrame) -> str:
    variants = len(table.drop_duplicates(["experiment", "variant"]))
    sentence = f"{plural(table['experiment'].nunique(), 'experiment')} with {plural(variants, 'variant')}"
    if table["date"].notna().any():
        first, last = day(table["date"].min()), day(table["date"].max())
        sentence += f", from {first} to {last}"
    return sentence + "."


def _lost(problems: pd.DataFrame) -> str:
    if lost := problems.loc[problems["left_out"], "experiment"].nunique():
        return f" {plural(lost, 'more experiment')} left out: see below."
    return f" {plural(len(problems), 'problem')}: see below." if len(problems) else ""


def _how(upload: Upload) -> str:
    notes = upload.counts.notes
    sentences = [escape_markdown(note) for note in notes[:MOST_NOTES]]
    if len(notes) > MOST_NOTES:
        sentences.append("…")
    if not all(name in upload.name for name in upload.file_names) and len(upload.file_names) > 1:
        sentences.insert(0, escape_markdown(f"Read together: {listed(upload.file_names)}."))
    if upload.reused:
        sentences.insert(0, "**Read with your corrections for an earlier file with the same columns.**")
    return " ".join(sentences)


def _buttons(upload: Upload) -> None:
    with st.container(horizontal=True, width="content"):
        if upload.has_counts:
            st.download_button(
                "Cleaned CSV",
                lambda: to_csv(upload.counts),
                f"{stem(upload.name)} cleaned.csv",
                "text/csv",
                f"download {upload.key}",
                on_click="ignore",
                icon=":material/download:",
            )
        st.button("Remove", f"remove {upload.key}", icon=":material/close:", on_click=_remove, args=[upload])


def _ask(upload: Upload, question: Question) -> None:
    st.markdown(f"**{escape_markdown(question.text)}**  \n{escape_markdown(question.detail)}")
    if not question.answers:
        correction_form(upload)
        return
    st.dataframe(upload.reading.preview, hide_index=True, height="content", alt="The first rows of the file")
    with st.container(horizontal=True):
        for position, answer in enumerate(question.answers):
            if st.button(escape_markdown(answer.label), f"answer {position} {upload.key}", type="primary"):
                apply_corrections(upload, upload.corrections.updated(answer.changes))


def _explain_nothing(upload: Upload) -> None:
    if upload.reading.one_variant:
        st.markdown("This file holds one variant. Add the other variants' files, and they will be read together.")
    else:
        st.markdown("No experiment in this file could be used. The problems below say why.")


def _preview(table: pd.DataFrame) -> None:
    shown = table[list(HEADINGS)].head(PREVIEW_ROWS).dropna(axis="columns", how="all")
    columns = {
        name: st.column_config.NumberColumn(heading, format="localized", alignment="right")
        if shown[name].dtype == float
        else heading
        for name, heading in HEADINGS.items()
        if name in shown
    }
    dates = table["date"].head(PREVIEW_ROWS).dropna()
    if len(dates) and dates.eq(dates.dt.normalize()).all():
        columns["date"] = st.column_config.DateColumn("Date", format="D MMM YYYY")
    height: Literal["content"] | int = "content" if len(shown) <= 6 else 233
    st.dataframe(shown, hide_index=True, column_config=columns, height=height, placeholder="", alt="The counts as read")
    if len(table) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} of {len(table):,} rows. The cleaned CSV has them all.")


def _whether_saved(visit: Visit, upload: Upload) -> None:
    """Whether an upload is kept, and the way to keep it."""
    data_set, is_local = visit.data_sets().get(upload.name), visit.workspace.is_local
    if data_set and visit.uploads.is_saved(upload):
        where = "on this computer" if is_local else "for the team"
        st.caption(f":material/check_circle: Saved {where} as version {data_set.latest.number}.")
    elif visit.can_save:
        with st.container(horizontal=True, vertical_alignment="center"):
            label = "Save" if is_local else "Save for the team"
            st.button(
                label, f"save:{upload.name}", type="primary", icon=":material/save:", on_click=_save, args=[upload]
            )
            st.caption(_effect_of_saving(visit, upload))
    else:
        st.caption(
            f":material/lock: Only you can see this file, and it will not be kept when you leave. {_way_to_save(visit)}"
        )


def _effect_of_saving(visit: Visit, upload: Upload) -> str:
    if visit.workspace.is_local:
        return "This file is not saved yet, and will be gone when you leave."
    is_public = gate.deployment().config.access.viewers is None
    audience = "**anyone with this app's address**" if is_public else "everyone with access"
    if upload.name in visit.data_sets():
        audience += f", as a new version of {escape_markdown(upload.name)}"
    return f"Only you can see this file. Saving shows its counts to {audience}."


def _way_to_save(visit: Visit) -> str:
    if not visit.workspace.database:
        return "To publish it, download the cleaned CSV and add it to the `data/` folder of this app's repository."
    return "Ask an editor to save it for the team." if visit.who.email else "Editors can sign in to save files."


def _save(upload: Upload) -> None:
    with session.saving():
        session.visit().save(upload)


def _remove(upload: Upload) -> None:
    with session.saving():
        session.visit().remove(upload)
