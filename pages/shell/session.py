"""Joins the gate, the address and the visitor's state into the `Visit` that screens call."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st
from pydantic import TypeAdapter

from core import Results, Settings
from core.workspace.board import Board
from core.workspace.errors import TeamError
from core.workspace.saved import Split
from core.workspace.visit import Visit
from pages.shell import address, gate
from pages.shell.markdown import escape_markdown
from pages.shell.state import state

SETTINGS = list(Settings.model_fields)
SPLITS = TypeAdapter(tuple[Split, ...])


def visit() -> Visit:
    """Call it afresh in each callback and dialog. They run without the entry script, and rights may have changed."""
    app = gate.deployment()
    who = gate.admit(app)
    return Visit(app.workspace(), who, settings(), state().uploads, _linked_splits())


def load_data() -> None:
    """Before any screen: end the run for someone who may not view, and bring the data up to date."""
    current = visit()
    with st.spinner("Reading the data…", show_time=True):
        current.workspace.counts(current.who)
    current.drop_overtaken_uploads()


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
    """If a write in this block fails, the visitor is told and the rest of the block is skipped."""
    try:
        yield
    except TeamError as error:
        st.toast(f"**Not saved.** {escape_markdown(error)}", icon=":material/error:", duration="infinite")


def default_settings() -> Settings:
    try:
        return Settings.deployed()
    except (ValueError, OSError) as error:
        st.error(f"This dashboard's settings file cannot be used. {escape_markdown(error)}", icon=":material/build:")
        st.stop()


def linked_settings() -> Settings:
    """The defaults with the address's what-ifs. Raises ValueError if one of those is wrong."""
    return default_settings().typed(address.texts(SETTINGS))


def settings() -> Settings:
    try:
        return linked_settings()
    except ValueError:
        return default_settings()


def change_settings(**changes: object) -> None:
    """Make these what-ifs. Raises ValueError if one is wrong, or cannot apply to the data."""
    changed = settings().updated(changes)
    replace(visit(), settings=changed).board()
    what_ifs = changed.texts_from(default_settings())
    address.change(**dict.fromkeys(SETTINGS) | what_ifs)


def reset_settings() -> None:
    address.change(**dict.fromkeys(SETTINGS))


def confirm_splits(chosen: Results) -> None:
    """Take each of these experiments' suggested split as its plan."""
    with saving():
        current = visit()
        if unsaved := current.confirm_splits(chosen):
            address.change(splits=[*current.splits, *unsaved])
        else:
            st.toast("The split is now saved as planned. Data can restore the version before.")


def _linked_splits() -> tuple[Split, ...]:
    try:
        splits = SPLITS.validate_json(address.text("splits") or "[]")
    except ValueError:
        return ()
    return splits if all(0 < share <= 1 for _, _, share in splits) else ()
