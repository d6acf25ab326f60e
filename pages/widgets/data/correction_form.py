"""The form in which a visitor corrects how a file was read."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from core.domain.metric import Goal
from core.reading import Corrections, lower_is_better
from core.reading.roles import REPEATABLE
from core.wording import clipped
from core.workspace.ledger.arrival import Same
from core.workspace.ledger.matching import SAME_TEST
from core.workspace.uploads import Upload
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.shell.progress import progress_bar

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
    "history": "From before the test",
    "event": "What happened: the event's name",
    "event_user": "Person's id, in the events",
    "event_time": "Time of the event",
    "event_id": "The event's own id",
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
    "cost": "Cost of the ads",
    "conversion_value": "Value of the ads' conversions",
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
    "ids": ("Ids in the two files match", {"loose": "Loosely: 007 is 7", "exact": "Exactly as written"}),
}
UNSAID = "As the file suggests"
MOST_COLUMNS = 48
MOST_OPTIONS = 500
FIELD = 256  # pixels, so that fields line up in rows at any width


def correct_button(upload: Callable[[], Upload], key: str, why_not: str | None = None) -> None:
    """Opens the form for an `upload`, which is read only then. With `why_not`, it gives that reason instead."""
    if not st.button("Correct", f"open form {key}", icon=":material/edit:"):
        return
    if why_not:
        _refusal(why_not)
        return
    with session.saving():
        _dialog(upload())


@st.dialog("Correct how it was read", width="large")
def _dialog(upload: Upload) -> None:
    st.caption(escape_markdown(upload.name))
    correction_form(upload)


@st.dialog("Upload it again to correct it")
def _refusal(reason: str) -> None:
    st.write(reason)


def correction_form(upload: Upload) -> None:
    with st.form(f"correct {upload.key}", border=False):
        st.markdown("**What each column holds**")
        mapping = upload.mapping_with(_roles(upload))
        facts = _facts(upload) if upload.has_counts or not upload.reading.asks("mapping") else {}
        with st.container(horizontal=True):
            again = st.form_submit_button("Read it this way", type="primary")
            undo = upload.corrections != Corrections() and st.form_submit_button("Undo all corrections")
    if undo:
        apply_corrections(upload, dict(Corrections()))
    if again:
        try:
            _refuse_repeated_roles(mapping)
            apply_corrections(upload, {"mapping": mapping, **facts})
        except ValueError as error:
            st.error(escape_markdown(error), icon=":material/error:")


def apply_corrections(upload: Upload, changes: Mapping[str, Any]) -> None:
    with session.saving(), progress_bar():
        session.visit().intake.correct(upload, changes)
    st.rerun()


def _refuse_repeated_roles(mapping: Mapping[str, Sequence[str]]) -> None:
    """`Corrections` would refuse them too, but not in the form's own words."""
    for role, columns in mapping.items():
        if len(columns) > 1 and role not in REPEATABLE:
            raise ValueError(f"Only one column can be “{_role_label(role)}”. Set the other to “{ROLES['ignore']}”.")


def _role_label(role: str) -> str:
    return ROLES.get(role, role.replace("_", " ").capitalize())


def _roles(upload: Upload) -> dict[str, str]:
    columns = list(upload.header)
    if len(columns) > MOST_COLUMNS:
        columns = sorted(columns, key=lambda column: upload.role_of(column) == "ignore")[:MOST_COLUMNS]
        st.caption(f"Only {MOST_COLUMNS} of the file's {len(upload.header):,} columns are shown.")
    chosen = {}
    with st.container(horizontal=True):
        for position, column in enumerate(columns):
            now = upload.role_of(column)
            roles = list(dict.fromkeys([*ROLES, now]))
            examples = list(dict.fromkeys(filter(None, upload.reading.preview[column])))
            with st.container(width=FIELD, gap="xxsmall"):
                label, key = escape_markdown(clipped(column, 30)), f"role {position} {upload.key}"
                chosen[column] = st.selectbox(label, roles, roles.index(now), _role_label, key)
                st.caption(escape_markdown(clipped(" · ".join(examples[:3]), 32)) or "Empty")
    return chosen


def _facts(upload: Upload) -> dict[str, Any]:
    roles = upload.reading.roles
    has_dated_counts = ("date" in roles or "day" in roles) and not upload.reading.of_people
    is_relevant = {"rows": has_dated_counts, "ended": True, "dates": "date" in roles, "decimal": True}
    is_relevant["ids"] = bool(upload.reading.joins)
    st.markdown("**About the experiments**")
    with st.container(horizontal=True):
        facts = {"control": _control(upload), "goal": _goal(upload), "split": _split(upload)}
        if not upload.reading.names_experiments and session.visit().ledger.imports:
            facts[SAME_TEST] = _same_test(upload)
        return facts | {name: _choice(upload, name) for name in CHOICES if is_relevant[name]}


def _control(upload: Upload) -> str | None:
    now = upload.corrections.control
    variants = upload.counts.table["variant"].unique()[:MOST_OPTIONS].tolist()
    if now:
        variants = list(dict.fromkeys([now, *variants]))
    key = f"control {upload.key}"
    return st.selectbox("Control", variants, 0 if now else None, key=key, placeholder=UNSAID, width=FIELD)


def _goal(upload: Upload) -> Any:
    """Only the metrics whose direction was changed are stated."""
    table, now = upload.counts.table.query("~is_part"), upload.corrections.goal
    metrics = table["metric"].unique()[:MOST_OPTIONS].tolist()
    before = [name for name in table.loc[lower_is_better(table), "metric"].unique() if name in metrics]
    key = f"lower {upload.key}"
    lower = st.multiselect("Lower is better for", metrics, before, key=key, placeholder="No metric", width=FIELD)
    changed = {name: Goal.LOWER if name in lower else Goal.HIGHER for name in sorted({*lower} ^ {*before})}
    if not changed:
        return now
    return now | changed if isinstance(now, dict) else changed


def _split(upload: Upload) -> str | None:
    split = st.text_input(
        "Planned split",
        upload.corrections.split or "",
        max_chars=60,
        key=f"split {upload.key}",
        help="Shares such as 90/10, the control's first. Write any if traffic was never meant to follow a plan.",
        placeholder="For example 90/10",
        width=FIELD,
    )
    return split.strip().lower() or None


def _same_test(upload: Upload) -> Same:
    labels = {None: UNSAID, True: "The one saved under this name", False: "A different one"}
    now, key = list(labels).index(None if upload.same is None else bool(upload.same)), f"same {upload.key}"
    same = st.selectbox("Which test it is", labels, now, labels.__getitem__, key, width=FIELD)
    return same and (upload.same or True)


def _choice(upload: Upload, name: str) -> Any:
    label, options = CHOICES[name]
    labels = {None: UNSAID} | options
    now = list(labels).index(getattr(upload.corrections, name))
    return st.selectbox(label, labels, now, labels.__getitem__, f"{name} {upload.key}", width=FIELD)
