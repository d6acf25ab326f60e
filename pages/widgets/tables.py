"""The way a table is shown."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from core import wording
from core.models import MODELS
from core.present.charts.figure import VERDICT_COLOURS
from core.present.labels import LABELS, TERMS
from pages.shell import address
from pages.widgets import controls

# What a column's heading means.
TIPS = {
    "Leader": TERMS["leader"],
    "Chance best": TERMS["p_best"],
    "Beats control": TERMS["p_beat_control"],
    "Lift": TERMS["lift"],
    "Likely range": "Where the true lift very likely lies.",
    "True value": "Where the true value very likely lies.",
    "Observed": "What was counted, with no statistics applied.",
    "Expect": TERMS["realistic_lift"],
    "Risk": TERMS["risk"],
    "Health and notes": TERMS["health"],
    "Has / needs": TERMS["needed"],
    "Call due": TERMS["call_due"],
    "A year": TERMS["yearly_value"],
    "Claimed": "A year of the lift as it was measured.",
    "Realistic": TERMS["yearly_value"],
    "Lost a day": "In the metric's own units.",
    "Per 1,000": "Lost for every 1,000 visitors, or whatever else the metric is per.",
}
FIGURES = {
    "Chance best",
    "Beats control",
    "Lift",
    "Expect",
    "Tests",
    "Winners",
    "Win rate",
    "Measured",
    "A year",
    "Claimed",
    "Realistic",
    "Cost a day",
    "Lost a day",
    "Per 1,000",
    "Risk",
    "Observed",
    *(title for model in MODELS.values() for title in (model.size_title, model.total_title) if title),
}
NAMES = {"Variant", "Metric", "Owner", "Decision"}
WIDTHS = {
    "Leader": 110,
    "Has / needs": 105,
    "Call due": 85,
    "Record": 580,
    "What happened": 760,
}
MOST_WITHOUT_SCROLLING, ROWS_A_PAGE = 15, 100


def show_table(table: pd.DataFrame, alt: str, columns: dict[str, Any] | None = None, **options: Any) -> Any:
    """Show a table of text.

    Args:
        table: Its headings are shown as they are.
        alt: What it holds, for a screen reader.
        columns: The configuration of columns that are not plain text.
        options: These go to Streamlit.
    """
    config = {name: _text_column(table[name]) for name in table}
    if "Verdict" in table:
        labels = [LABELS[code] for code in VERDICT_COLOURS]
        shades = [f"{colour}55" for colour in VERDICT_COLOURS.values()]
        config["Verdict"] = st.column_config.MultiselectColumn(options=labels, color=shades, width=120)
        table = table.assign(Verdict=[[label] for label in table["Verdict"]])
    options.setdefault("height", "content" if len(table) <= MOST_WITHOUT_SCROLLING else 560)
    config |= columns or {}
    return st.dataframe(table, hide_index=True, column_config=config, placeholder="", alt=alt, **options)


def experiment_table(
    table: pd.DataFrame,
    key: str,
    alt: str,
    on_sort: Callable[[str], object] | None = None,
    **options: Any,
) -> None:
    """A table whose rows open the experiments that its first column, Experiment, names.

    By keyboard, the first column is for moving up and down, and the right arrow opens. Selectable columns turn off
    the grid's own sorting, which would order one page of text by its spelling. A clicked heading goes to `on_sort`.
    """
    names, click_key = table["Experiment"], f"{key} click"
    link = st.column_config.ButtonColumn(type="tertiary", alignment="left", key=click_key, width=215, pinned=True)

    def sort() -> None:
        if on_sort:
            for heading in st.session_state[key]["selection"]["columns"]:
                on_sort(heading)

    selection = show_table(
        table.assign(Experiment=names.map(_button_label)),
        alt,
        {"Experiment": link},
        key=key,
        on_select=sort,
        selection_mode=["single-cell", "single-column"],
        **options,
    )["selection"]
    rows = [row for row, column in selection["cells"] if column != "Experiment"]
    if click := st.session_state.get(click_key):
        rows.append(click["row"])
    if rows and rows[0] < len(names):
        address.open_experiment(names.iloc[rows[0]])


def paged_experiment_table(table: pd.DataFrame, key: str, alt: str) -> None:
    """An `experiment_table` of any length."""
    listing = st.container()
    page = one_page(table, f"{key}_page")
    with listing:
        experiment_table(page, key, alt, height="content" if len(page) <= 12 else 460)


def one_page(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """The rows of the page that the address gives under this `name`. Where there are several, it shows the choice."""
    if len(rows) <= ROWS_A_PAGE:
        return rows
    with st.container(horizontal=True, vertical_alignment="center"):
        start = ROWS_A_PAGE * (controls.pagination(name, math.ceil(len(rows) / ROWS_A_PAGE)) - 1)
        page = rows.iloc[start : start + ROWS_A_PAGE]
        st.caption(f"{start + 1:,} to {start + len(page):,} of {len(rows):,}")
    return page


def _text_column(column: pd.Series) -> Any:
    width = WIDTHS.get(column.name)
    if column.name == "Health and notes" and len(column):  # left to itself, the grid measures only the first rows
        width = min(max(7 * int(column.str.len().max()) + 15, 120), 235)
    if column.name in NAMES and column.str.len().max() > 30:  # a long name must not push the figures out of sight
        width = 200
    return st.column_config.TextColumn(
        help=TIPS.get(column.name), alignment="right" if column.name in FIGURES else None, width=width
    )


def _button_label(name: str) -> str:
    """A leading joiner keeps a name from being read as an icon, and trailing spaces stretch it across its cell."""
    return f"\N{WORD JOINER}{wording.clipped(name, 30)}".ljust(28, "\N{FIGURE SPACE}")
