"""How a file was read, whether it is saved or not: in sentences, as a table, and what could not be used."""

from typing import Literal

import pandas as pd
import streamlit as st

from core import Counts
from core.reading import to_csv
from core.reading.formats.files import stem
from core.wording import day, listed, plural
from core.workspace.ledger.records import Report
from core.workspace.uploads import Upload
from core.workspace.visit import Visit
from pages.shell.markdown import escape_markdown
from pages.widgets.data.problems import problem_table

PREVIEW_ROWS = 200
MOST_NOTES = 24
HEADINGS = {
    "experiment": "Experiment",
    "metric": "Metric",
    "variant": "Variant",
    "segment": "Segment",
    "date": "Date",
    "day": "Day",
    "period_end": "Up to",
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


def how(counts: Counts, upload: Upload | None = None, most: int = MOST_NOTES) -> None:
    """The reader's notes. `upload` is the file, while the visitor still has it."""
    sentences = [_found(counts.table), *counts.notes[:most], *(["…"] if len(counts.notes) > most else [])]
    if upload and len(upload.file_names) > 1 and not all(name in upload.name for name in upload.file_names):
        sentences.insert(1, f"Read together: {listed(upload.file_names)}.")
    reused = (
        "**Read with your corrections for an earlier file with the same columns.** " if upload and upload.reused else ""
    )
    st.markdown(f":small[{reused}{escape_markdown(' '.join(sentences))}]")


def remarks(visit: Visit, report: Report) -> None:
    notices(visit.intake.remarks(report))


def notices(sentences: list[str]) -> None:
    for sentence in sentences:
        st.markdown(f":orange[:material/info:] {escape_markdown(sentence)}")


def problems(counts: Counts) -> None:
    found = counts.problems[counts.problems["question"].isna()]  # a question is asked, not listed
    if len(found):
        st.markdown(f"**{plural(len(found), 'problem')}.** To fix one, change the file and upload it again.")
        problem_table(found, with_file=bool(found["file"].str.contains(", sheet ").any()))


def cleaned_csv(counts: Counts, name: str, key: str) -> None:
    file, icon = f"{stem(name)} cleaned.csv", ":material/download:"
    st.download_button(
        "Cleaned CSV", lambda: to_csv(counts), file, "text/csv", key, on_click="ignore", icon=icon, type="tertiary"
    )


def preview(table: pd.DataFrame) -> None:
    table = table[~table["is_part"]]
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
    if "period_end" in shown:
        columns["period_end"] = st.column_config.DateColumn(HEADINGS["period_end"], format="D MMM YYYY")
    height: Literal["content"] | int = "content" if len(shown) <= 6 else 233
    st.dataframe(shown, hide_index=True, column_config=columns, height=height, placeholder="", alt="The counts as read")
    if len(table) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} of {len(table):,} rows. The cleaned CSV has them all.")


def _found(table: pd.DataFrame) -> str:
    if table.empty:
        return "No figures could be read."
    variants = len(table.drop_duplicates(["experiment", "variant"]))
    experiments = table["experiment"].nunique()
    sentence = f"{plural(experiments, 'experiment')} with {plural(variants, 'variant')}"
    sentence += " in all" if experiments > 1 else ""
    if table["date"].notna().any():
        first, last = day(table["date"].min()), day(table["date"].max())
        sentence += f", on {first}" if first == last else f", from {first} to {last}"
    return sentence + "."
