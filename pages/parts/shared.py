"""The data that every visitor shares, and the gate in front of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import pandas as pd
import platformdirs
import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from core.domain.counts import Counts
from core.reading import combine
from core.workspace.access import OWNER, Visitor
from core.workspace.config import Config, Source, configure
from core.workspace.errors import TeamError
from core.workspace.workspace import Workspace
from pages.parts.text import inert

if TYPE_CHECKING:
    from core.workspace.store import Store
    from pages.parts.uploads import Upload

DATA = Path(__file__).parents[2] / "data"


def is_local() -> bool:
    """Only the launcher says so. Anything else may be on the internet."""
    return os.environ.get("BETABOARD_LOCAL") == "1"


def config() -> Config:
    """The deployer's secrets. If they cannot be understood, nobody gets in."""
    try:
        return configure(st.secrets.to_dict(), local=is_local())
    except StreamlitSecretNotFoundError as error:
        if error.error_id == "no-secrets-found":
            return Config()
        _stay_closed("The secrets are not valid TOML. Look for a missing quote or bracket.")
    except TeamError as error:
        _stay_closed(str(error))


def _stay_closed(mistake: str) -> NoReturn:
    with _notice("This dashboard is not set up correctly"):
        st.write("It stays closed until the person who runs it corrects its secrets.")
        st.error(inert(mistake), icon=":material/build:")
    st.stop()


def visitor() -> Visitor:
    return OWNER if is_local() else config().access.visitor(st.user.to_dict())


def gate() -> None:
    """Before any screen: end the run for someone who may not view, and bring the others' uploads up to date."""
    _admit()
    with st.spinner("Reading the data…", show_time=True):
        shared()
    _drop_overtaken_uploads()


def _admit() -> None:
    if visitor().may_view:
        return
    if st.user.get("is_logged_in"):
        with _notice("You do not have access"):
            if email := visitor().email:
                st.write(f"You are signed in as **{inert(email)}**. Ask the person who runs this dashboard to add you.")
            else:
                st.write("Your account has no verified email address. Verify it, or sign in with another account.")
            st.button("Sign out", icon=":material/logout:", on_click=st.logout)
    else:
        with _notice("Sign in to see the experiments"):
            st.write("This dashboard is private to its team.")
            if not config().providers:
                st.error("Sign-in is not set up: the secrets need an [auth] section.", icon=":material/build:")
            sign_in(primary=True)
            if st.query_params:
                st.caption("Signing in takes you to the first screen. Open your link again afterwards.")
    st.stop()


def sign_in(*, primary: bool = False) -> None:
    for provider in config().providers:
        label = f"Sign in with {inert(provider.title())}" if provider else "Sign in"
        if st.button(label, icon=":material/login:", type="primary" if primary else "secondary"):
            st.login(provider)


@contextmanager
def _notice(title: str) -> Iterator[None]:
    with st.container(horizontal_alignment="center"), st.container(border=True, width=480):
        st.caption(":material/lock: Betaboard")
        st.header(title, anchor=False)
        yield


def workspace() -> Workspace:
    _admit()  # a fragment or a dialog runs without the entry script
    home = Path(os.environ.get("BETABOARD_HOME") or platformdirs.user_data_dir("Betaboard", appauthor=False))
    settings = config()
    database = home / "betaboard.sqlite" if is_local() else settings.database
    return _workspace(os.environ.get("BETABOARD_DATA", ""), database, settings.sources)


@st.cache_resource(max_entries=1, show_spinner=False, hash_funcs={Source: hash})
def _workspace(named: str, database: str | Path, sources: tuple[Source, ...]) -> Workspace:
    paths = [Path(path) for path in named.split(os.pathsep) if path]
    return Workspace(paths or [DATA], database, sources, skip=None if paths else DATA / "sample")


def shared() -> Counts:
    """Data files, saved data sets and live sources: one object for every visitor until one of them changes."""
    return workspace().counts(visitor())


def previous() -> Counts | None:
    """Each saved data set as it was before its newest file. Corrections to that file do not move this."""
    return workspace().previous(visitor())


def decisions() -> pd.DataFrame:
    """The standing decisions. Who made them is told only to people whom the deployer has listed."""
    table = workspace().saved(who := visitor()).decisions
    return table if who.listed else table.assign(by="")


def can_save() -> bool:
    return visitor().may_edit and bool(workspace().database)


@contextmanager
def writing() -> Iterator["Store"]:
    """Write to the store. If that fails, the visitor is told and the rest of the block is skipped."""
    try:
        with workspace().writing() as store:
            yield store
    except TeamError as error:
        st.toast(f"**Not saved.** {inert(error)}", icon=":material/error:", duration="infinite")


def confirm_split(allocations: pd.DataFrame) -> None:
    """Save a planned split with the data sets that hold these experiments, if the visitor may."""
    if can_save() and workspace().saved(visitor()).data_sets:
        rows = allocations[["experiment", "variant", "allocation"]].drop_duplicates().itertuples(index=False)
        with writing() as store:
            store.confirm_split(visitor(), [(experiment, variant, float(share)) for experiment, variant, share in rows])


def saved_uploads() -> dict[str, tuple[str, "Upload"]]:
    """The uploads that this visitor has saved, with their fingerprints, by name."""
    return st.session_state.setdefault("saved_uploads", {})


def is_saved(upload: "Upload") -> bool:
    return saved_uploads().get(upload.name, ("", None))[1] is upload


def unsaved() -> Counts:
    """The visitor's uploads that are not in `shared()` already, where they also get their confirmed splits."""
    from pages.parts.uploads import uploads  # which saves through this module

    current = not workspace().store_reading(visitor()).error
    own = [upload for upload in uploads() if not (current and is_saved(upload))]
    if st.session_state.get("unsaved", [None])[0] != own:
        st.session_state["unsaved"] = own, combine([upload.counts for upload in own])
    return st.session_state["unsaved"][1]


def _drop_overtaken_uploads() -> None:
    """A visitor's own copy of a saved file must not hide a later upload, restore or delete of it."""
    from pages.parts.uploads import remove, uploads

    for upload in filter(is_saved, uploads()):
        if (reading := workspace().store_reading(visitor())).error or not reading.value:
            return
        data_set = reading.value.data_sets.get(upload.name)
        as_saved = (saved_uploads()[upload.name][0], upload.corrections.to_json())
        if not data_set or (data_set.latest.source, data_set.latest.corrections) != as_saved:
            del saved_uploads()[upload.name]
            remove(upload.name)
