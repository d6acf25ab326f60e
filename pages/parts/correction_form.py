"""The form in which a visitor corrects how a file was read."""

from typing import Any

import streamlit as st

from core.reading import Corrections, lower_is_better
from core.reading.roles import REPEATABLE
from core.wording import clipped
from pages.parts.text import inert
from pages.parts.uploads import Upload, correct

ROLES = {
    "ignore": "Not used",
    "experiment": "Experiment",
    "variant": "Variant",
    "visitors": "Visitors",
    "conversions": "Conversions",
    "rate": "Conversion rate",
    "metric": "Metric name",
    "date": "Date",
    "day": "Days since the start",
    "segment": "Segment",
    "user": "Person's id",
    "outcome": "One person's outcome",
    "total": "Total amount, such as revenue",
    "mean": "Average per visitor",
    "sd": "Standard deviation",
    "variance": "Variance",
    "stderr": "Standard error",
    "sum_squares": "Sum of squares",
    "failures": "Visitors who did not convert",
    "events": "Events",
    "exposure": "Exposure, such as hours of use",
    "total_time": "Total waiting time",
    "control": "Marks the control",
    "allocation": "Planned share of traffic",
    "goal": "Which way is better",
    "role": "Primary, guardrail or secondary",
    "status": "Running or ended",
    "owner": "Owner",
    "description": "Description",
}
# For each correction with fixed choices, its label and theirs.
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "rows": ("Each dated row holds", {"daily": "That day's own counts", "cumulative": "The running total so far"}),
    "ended": ("The experiments", {False: "Are still running", True: "Have ended"}),
    "dates": ("Dates such as 03/04", {"day-first": "Day first: 3 April", "month-first": "Month first: March 4"}),
    "decimal": ("Numbers are written as", {".": "1,234.5", ",": "1.234,5"}),
}
UNSAID = "As the file suggests"
MOST_COLUMNS = 48
FIELD = 256  # pixels, so that fields line up in rows at any width


def correction_form(upload: Upload) -> None:
    with st.form(f"correct {upload.key}", border=False):
        st.markdown("**What each column holds**")
        roles = _roles(upload)
        answers = _facts(upload) if len(upload.counts.table) or not upload.reading.asks("mapping") else {}
        with st.container(horizontal=True):
            again = st.form_submit_button("Read it this way", type="primary")
            undo = upload.corrections != Corrections() and st.form_submit_button("Undo all corrections")
    if not again and not undo:
        return
    try:
        corrections = (
            Corrections() if undo else upload.corrections.updated({"mapping": _mapping(upload, roles), **answers})
        )
    except ValueError as error:
        st.error(inert(str(error)), icon=":material/error:")
        return
    correct(upload, corrections)
    st.rerun()


def _shown_role(upload: Upload, column: str) -> str:
    return next((role for role, columns in upload.reading.roles.items() if column in columns), "ignore")


def _roles(upload: Upload) -> dict[str, str]:
    columns = upload.header
    if len(columns) > MOST_COLUMNS:
        columns = tuple(sorted(columns, key=lambda column: _shown_role(upload, column) == "ignore")[:MOST_COLUMNS])
        st.caption(f"Only {MOST_COLUMNS} of the file's {len(upload.header):,} columns are shown.")
    chosen = {}
    with st.container(horizontal=True):
        for position, column in enumerate(columns):
            now = _shown_role(upload, column)
            labels = ROLES | {now: ROLES.get(now, now.replace("_", " ").capitalize())}
            examples = dict.fromkeys(filter(None, upload.reading.preview[column]))
            with st.container(width=FIELD, gap="xxsmall"):
                label, key = inert(clipped(column, 30)), f"role {position} {upload.key}"
                chosen[column] = st.selectbox(label, labels, list(labels).index(now), labels.__getitem__, key)
                st.caption(inert(clipped(" · ".join(list(examples)[:3]), 32)) or "Empty")
    return chosen


def _mapping(upload: Upload, chosen: dict[str, str]) -> Any:
    """Once any role is changed or confirmed, every column's is stated, so that nothing else shifts."""
    changed = {column: role for column, role in chosen.items() if role != _shown_role(upload, column)}
    if not changed and not upload.reading.asks("mapping"):
        return upload.corrections.mapping
    mapping = {role: [name for name in names if name not in changed] for role, names in upload.reading.roles.items()}
    for column, role in changed.items():
        mapping.setdefault(role, []).append(column)
        if len(mapping[role]) > 1 and role not in REPEATABLE:
            raise ValueError(f"Only one column can be “{ROLES[role]}”. Set the other to “{ROLES['ignore']}”.")
    used = {name for role, names in mapping.items() if role != "ignore" for name in names}
    return mapping | {"ignore": [column for column in upload.header if column not in used]}


def _facts(upload: Upload) -> dict[str, Any]:
    table, now, key = upload.counts.table, upload.corrections, upload.key
    dated = bool({"date", "day"} & upload.reading.roles.keys()) and "outcome" not in upload.reading.roles
    relevant = {"rows": dated, "ended": True, "dates": "date" in upload.reading.roles, "decimal": True}
    answers: dict[str, Any] = {}
    st.markdown("**About the experiments**")
    with st.container(horizontal=True):
        variants = list(dict.fromkeys([*filter(None, [now.control]), *table["variant"].unique()[:500]]))
        answers["control"] = st.selectbox(
            "Control", variants, 0 if now.control else None, key=f"control {key}", placeholder=UNSAID, width=FIELD
        )
        metrics = list(table["metric"].unique()[:500])
        was = [name for name in table.loc[lower_is_better(table), "metric"].unique() if name in metrics]
        lower = st.multiselect(
            "Lower is better for", metrics, was, key=f"lower {key}", placeholder="No metric", width=FIELD
        )
        changed = {name: "lower" if name in lower else "higher" for name in sorted({*lower} ^ {*was})}
        answers["goal"] = (now.goal if isinstance(now.goal, dict) else {}) | changed if changed else now.goal
        tip = "Shares such as 90/10, the control's first. Write any if traffic was never meant to follow a plan."
        split = st.text_input(
            "Planned split", now.split or "", 60, f"split {key}", help=tip, placeholder="For example 90/10", width=FIELD
        )
        answers["split"] = split.strip().lower() or None
        for name, (label, options) in CHOICES.items():
            if relevant[name]:
                labels = {None: UNSAID} | options
                at = list(labels).index(getattr(now, name))
                answers[name] = st.selectbox(label, labels, at, labels.__getitem__, f"{name} {key}", width=FIELD)
    return answers
