"""What the screens share: the heading with its notices, and the way charts and tables are shown."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import wording
from core.models import MODELS
from core.present.charts.figure import VERDICT_COLOURS, Figure
from core.present.labels import LABELS, TERMS
from pages.parts.address import publish, recall
from pages.parts.settings_form import reset_settings, settings_form
from pages.parts.state import (
    Board,
    confirmed_splits,
    deployed,
    forget_splits,
    publish_settings,
    settings,
    settings_in_address,
)
from pages.parts.team import stale_notice
from pages.parts.text import inert

# verdict: (colour, icon)
LOOKS = {
    "ship": ("green", "rocket_launch"),
    "check_data": ("orange", "warning"),
    "needs_answer": ("violet", "help"),
    "keep_control": ("red", "block"),
    "no_difference": ("violet", "equal"),
    "keep_running": ("blue", "hourglass_top"),
    "too_early": ("gray", "schedule"),
    "inconclusive": ("gray", "help"),
}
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
    "Health and notes": TERMS["health"] + " For a running test, also the days that it is likely to need.",
}
RIGHT = {
    "Chance best",
    "Beats control",
    "Lift",
    "Expect",
    "Tests",
    "Winners",
    "Win rate",
    "Measured",
    "Lost a day",
    "Per 1,000",
    "Risk",
    "Observed",
    "Conversions",
    "Events",
    *(model.size_title for model in MODELS.values()),
}
NAMES = {"Variant", "Metric", "Owner", "Decision"}
WIDTHS = {"Health and notes": 235, "Leader": 130}


def heading(title: str, board: Board | None = None) -> DeltaGenerator:
    """A screen's title, then what qualifies all that is below it. Returns the place for the screen's own buttons."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        if board and board.is_sample:
            st.badge("Simulated sample", color="gray", icon=":material/experiment:", help="Your own data replaces it.")
        actions = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")
    with st.container():  # one slot, so that a notice coming or going redraws nothing below it
        notices()
    return actions


def settings_button() -> None:
    if st.button("Settings", icon=":material/tune:"):
        settings_form()


def notices() -> None:
    publish_settings()
    if phrases := settings().described():
        more = f", and {len(phrases) - 5} more" if len(phrases) > 5 else ""
        _notice(
            f"**Settings changed:** {inert('; '.join(phrases[:5]))}{more}.",
            "Reset" * (settings() != deployed()),
            reset_settings,
        )
    if len(splits := confirmed_splits()):
        count = wording.plural(splits["experiment"].nunique(), "split")
        _notice(
            f"**{count} confirmed** for this visit only. To keep a plan, give the file an allocation column.",
            "Undo",
            forget_splits,
        )
    stale_notice()


def _notice(text: str, action: str, undo: Any) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":orange[:material/tune:] {text}", width="content")
        if action:
            st.button(action, on_click=undo, size="small")


def lazy_tabs(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Tabs that are worked out only while open. The address names the open one."""
    recall(key, views)
    for i, (name, tab) in enumerate(zip(views, st.tabs(list(views), key=key, on_change="rerun"), strict=True)):
        if tab.open:
            publish(**{key: name if i else None})
            with tab:
                views[name]()


def show(figure: Figure | None, **options: Any) -> Any:
    if figure is None:
        return None
    spec = figure.spec(dark=st.context.theme.type == "dark")
    return st.vega_lite_chart(spec=spec, width="stretch", alt=figure.alt, **options)


def show_table(table: pd.DataFrame, alt: str, columns: dict[str, Any] | None = None, **options: Any) -> Any:
    config = {
        name: st.column_config.TextColumn(
            help=TIPS.get(name), alignment="right" if name in RIGHT else None, width=_width(table[name])
        )
        for name in table
    }
    if "Verdict" in table:
        labels = [LABELS[code] for code in VERDICT_COLOURS]
        shades = [f"{colour}55" for colour in VERDICT_COLOURS.values()]
        config["Verdict"] = st.column_config.MultiselectColumn(options=labels, color=shades, width=120)
        table = table.assign(Verdict=[[label] for label in table["Verdict"]])
    options = {"height": "content" if len(table) <= 15 else 560} | options
    return st.dataframe(
        table, hide_index=True, column_config=config | (columns or {}), placeholder="", alt=alt, **options
    )


def _width(column: pd.Series) -> int | None:
    """Long names must not push the figures out of sight. Sentences may."""
    if column.name in WIDTHS:
        return WIDTHS[column.name]
    return 200 if column.name in NAMES and column.str.len().max() > 30 else None


def open_experiment(name: str) -> None:
    st.session_state["experiment"] = name
    st.switch_page("pages/experiment.py", query_params={"experiment": name} | settings_in_address())


def experiment_table(
    table: pd.DataFrame, names: pd.Series, key: str, alt: str, sort: Callable[[str], object] = str, **options: Any
) -> None:
    """A table whose rows open their experiments. A click on a heading goes to `sort`.

    By keyboard, the first column is for moving up and down, and the right arrow opens. Selectable columns turn off
    the grid's own sorting, which would order one page of text by its spelling.
    """
    link = st.column_config.ButtonColumn(type="tertiary", alignment="left", key=f"{key} click", width=215, pinned=True)
    # A leading joiner keeps a name from being read as an icon, and trailing spaces stretch it across its cell.
    labels = ("\u2060" + table["Experiment"].map(lambda name: wording.clipped(name, 30))).str.ljust(28, "\u2007")

    def selected() -> None:
        for column in st.session_state[key]["selection"]["columns"]:
            sort(column)

    modes = ["single-cell", "single-column"]
    state = show_table(
        table.assign(Experiment=labels),
        alt,
        {"Experiment": link},
        key=key,
        on_select=selected,
        selection_mode=modes,
        **options,
    )
    rows = [row for row, column in state["selection"]["cells"] if column != "Experiment"]
    rows += [click["row"]] if (click := st.session_state.get(f"{key} click")) else []
    if rows and rows[0] < len(names):
        open_experiment(names.iloc[rows[0]])
