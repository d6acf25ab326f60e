"""One upload on the Data screen: what was found in it, how it was read, and any question about it."""

from typing import Literal

import pandas as pd
import streamlit as st

from core.domain.question import Question
from core.reading import to_csv
from core.reading.formats.files import stem
from core.wording import day, listed, plural
from pages.parts.correction_form import correction_form
from pages.parts.team import save_controls
from pages.parts.text import inert
from pages.parts.uploads import Upload, correct, remove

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
    "mean": "Average",
    "sd": "Standard deviation",
}


def upload_card(upload: Upload, *, newest: bool) -> None:
    counts, questions = upload.counts, upload.reading.questions
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.markdown(f"**{inert(upload.name)}** {_badge(upload)}")
                if len(counts.table):
                    st.markdown(_found(counts.table) + _lost(counts.problems))
            _buttons(upload)
        if len(counts.table):
            st.markdown(f":small[{_how(upload)}]")
        if questions:
            _ask(upload, questions[0])
        elif counts.table.empty:
            _explain_nothing(upload)

        with st.container(gap="xsmall"):
            if len(counts.table):
                panel = st.expander("Preview", newest, key=f"preview {upload.key} {newest}", on_change="rerun")
                if panel.open:
                    with panel:
                        _preview(counts.table)
            if not upload.reading.asks("mapping"):
                panel = st.expander("Correct how it was read", key=f"form {upload.key}", on_change="rerun")
                if panel.open:
                    with panel:
                        correction_form(upload)
        save_controls(upload)


def problem_table(problems: pd.DataFrame) -> None:
    """What cost a whole experiment comes first."""
    shown = problems.sort_values("left_out", ascending=False, kind="stable")
    shown = shown.assign(
        left_out=shown["left_out"]
        .map({True: "Left out", False: "Kept"})
        .where(shown["experiment"].notna() | shown["left_out"])
    )
    columns = {
        "file": st.column_config.TextColumn("File", width=125),
        "line": st.column_config.NumberColumn("Line", width=50),
        "column": st.column_config.TextColumn("Column", width=100),
        "experiment": st.column_config.TextColumn("Experiment", width=110),
        "left_out": st.column_config.TextColumn("Result", width=70, help="What became of the experiment."),
        "problem": st.column_config.TextColumn("Problem", width=350),
        "fix": st.column_config.TextColumn("Fix", width=270),
    }
    st.dataframe(
        shown, hide_index=True, column_order=list(columns), column_config=columns, row_height=64, placeholder="",
        alt="Problems found in the uploads, with where each is and how to fix it",
    )  # fmt: skip


def _badge(upload: Upload) -> str:
    if upload.reading.questions:
        return ":orange-badge[:material/help: Needs your answer]"
    if upload.counts.table.empty:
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
    sentences = [inert(note) for note in notes[:MOST_NOTES]] + ["…"] * (len(notes) > MOST_NOTES)
    if len(upload.packed) > 1 and " + " not in upload.name:
        sentences.insert(0, inert(f"Read together: {listed(upload.packed)}."))
    if upload.reused:
        sentences.insert(0, "**Read with your corrections for an earlier file with the same columns.**")
    return " ".join(sentences)


def _buttons(upload: Upload) -> None:
    with st.container(horizontal=True, width="content"):
        if len(upload.counts.table):
            st.download_button(
                "Cleaned CSV",
                lambda: to_csv(upload.counts),
                f"{stem(upload.name)} cleaned.csv",
                "text/csv",
                f"download {upload.key}",
                on_click="ignore",
                icon=":material/download:",
            )
        st.button("Remove", f"remove {upload.key}", icon=":material/close:", on_click=remove, args=[upload.name])


def _ask(upload: Upload, question: Question) -> None:
    st.markdown(f"**{inert(question.text)}**  \n{inert(question.detail)}")
    if not question.answers:
        correction_form(upload)
        return
    st.dataframe(upload.reading.preview, hide_index=True, height="content", alt="The first rows of the file")
    with st.container(horizontal=True):
        for position, answer in enumerate(question.answers):
            if st.button(inert(answer.label), f"answer {position} {upload.key}", type="primary"):
                correct(upload, upload.corrections.updated(answer.changes))
                st.rerun()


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
    if "date" in shown and (shown["date"].dt.normalize() == shown["date"])[shown["date"].notna()].all():
        columns["date"] = st.column_config.DateColumn("Date", format="D MMM YYYY")
    height: Literal["content"] | int = "content" if len(shown) <= 6 else 233
    st.dataframe(shown, hide_index=True, column_config=columns, height=height, placeholder="", alt="The counts as read")
    if len(table) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} of {len(table):,} rows. The cleaned CSV has them all.")
