"""Joins the gate, the address and the visitor's state into the `Visit` that screens call."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from core import Results, Settings
from core.domain.definitions import Definitions
from core.present.definitions import described, told
from core.workspace import defining
from core.workspace.access import Visitor
from core.workspace.board import Board
from core.workspace.definitions import Patch
from core.workspace.errors import TeamError
from core.workspace.visit import Visit
from pages.shell import address, gate
from pages.shell.markdown import escape_markdown
from pages.shell.progress import progress_bar
from pages.shell.state import state

if TYPE_CHECKING:
    from core.workspace.store import Store

SETTINGS = list(Settings.model_fields)
DEFINITIONS = list(Definitions.model_fields)
THRESHOLDS = [name for name in SETTINGS if name not in DEFINITIONS]
EXAMPLE = "example"  # the parameter that shows the simulated assignments and events


def visit() -> Visit:
    """Call it afresh in each callback and dialog. They run without the entry script, and rights may have changed."""
    linked = _linked_visit()
    return replace(linked, what_ifs={}) if _mistake_in(linked) else linked


def mistake_in_link() -> str:
    """Why the address's what-ifs are ignored, if they are."""
    return _mistake_in(_linked_visit())


def load_data() -> None:
    """Before any screen: end the run for someone who may not view, and bring the data up to date."""
    current = visit()
    with st.spinner("Reading the data…", show_time=True), progress_bar():
        current.workspace.counts(current.who)
        current.intake.preview()


def board() -> Board:
    current = visit()
    with analysing(), st.spinner("Working out the odds…"):
        return current.board()


@contextmanager
def analysing() -> Iterator[None]:
    """If a setting cannot apply to the data analysed in this block, the run ends with a sentence and a way out."""
    try:
        yield
    except ValueError as error:
        st.error(f"These settings cannot be used. {escape_markdown(error)}", icon=":material/tune:")
        if address.texts(SETTINGS):
            st.button("Use the default settings", on_click=reset_settings)
        st.stop()


@contextmanager
def saving() -> Iterator[None]:
    """If a write in this block fails, the rest of the block is skipped, and the visitor is told until the next one."""
    state().failure = ""
    try:
        yield
    except TeamError as error:
        state().failure = str(error)
        st.toast(f"**Not saved.** {escape_markdown(error)}", icon=":material/error:")


def writer(write: Callable[["Store", Visitor], object]) -> Callable[[], None]:
    """A callback that makes one write to the store, with the visitor's rights as they are by then."""

    def callback() -> None:
        current = visit()
        with saving(), current.workspace.writing() as store:
            write(store, current.who)

    return callback


@contextmanager
def checking() -> Iterator[None]:
    """The same for a value that is refused."""
    try:
        yield
    except ValueError as error:
        st.toast(f"**Not changed.** {escape_markdown(error)}", icon=":material/error:", duration="long")


def settings() -> Settings:
    return visit().layers.current


def change_settings(**changes: object) -> None:
    """Make these what-ifs. Raises ValueError if one is wrong, or cannot apply to the data."""
    current = visit()
    layers = current.layers
    what_ifs = layers.current.updated(changes).texts_from(layers.team)
    replace(current, what_ifs=what_ifs).board()
    _carry(what_ifs)


def reset_settings(names: list[str] = SETTINGS) -> None:
    address.change(**dict.fromkeys(names))


def define(patch: Patch) -> None:
    """Change definitions: for everybody where that is possible, and otherwise in the address."""
    with checking(), saving(), progress_bar():
        defined = defining.define(visit(), patch)
        _carry(defined.what_ifs)
        if defined.saved:
            st.toast(
                f"**Saved {where_saved()}:** {escape_markdown(told(described(patch), 2))}.", icon=":material/check:"
            )


def where_saved() -> str:
    return "on this computer" if gate.deployment().is_local else "for everybody"


def confirm_splits(chosen: Results) -> None:
    define(defining.suggested_splits(chosen))


def _carry(what_ifs: Mapping[str, str]) -> None:
    address.change(**dict.fromkeys(SETTINGS) | dict(what_ifs))


def _linked_visit() -> Visit:
    app = gate.deployment()
    who = gate.admit(app)
    return Visit(
        app.workspace(), who, _deployed_settings(), address.texts(SETTINGS), state().uploads, address.flag(EXAMPLE)
    )


def _deployed_settings() -> Settings:
    try:
        return Settings.deployed()
    except (ValueError, OSError) as error:
        st.error(f"This dashboard's settings file cannot be used. {escape_markdown(error)}", icon=":material/build:")
        st.stop()


def _mistake_in(linked: Visit) -> str:
    try:
        if linked.what_ifs:
            _ = linked.layers.current
    except ValueError as error:
        return str(error)
    return ""
