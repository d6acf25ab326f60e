"""New code that arrives under a running server closes the app until it is rebooted.

Python keeps the modules that it has loaded, and Streamlit reloads only some, so carrying on would mix two versions.
This module may be loaded into a server of any age, and so imports nothing of Betaboard's.
"""

import hashlib
import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import streamlit as st

PROJECT = Path(__file__).parents[2]
PACKAGES = ("core", "pages")
OTHER_FILES = ("dashboard.py", "requirements.txt")
CODE_SUFFIXES = (".py", ".html")


_looked_at = -math.inf


def stop_if_updated(*, look_every: float = 0) -> None:
    """End the run with a notice if the code has changed. The disk is looked at once in `look_every` seconds."""
    if not _is_updated(look_every):
        return
    with st.container(horizontal_alignment="center"), st.container(border=True, width=480):
        st.caption(":material/update: Betaboard")
        st.header("This dashboard needs a reboot", anchor=False)
        st.write("It was updated while it was running, and is paused until it restarts. Everything saved is safe.")
        if os.environ.get("BETABOARD_LOCAL") == "1":
            st.info("Press Ctrl+C in its terminal, and start it again.", icon=":material/restart_alt:")
        else:
            how = "On Community Cloud: **Manage app**, then **⋮**, then **Reboot app**."
            st.info(f"Ask the person who runs it to restart it. {how}", icon=":material/restart_alt:")
    st.stop()


def _is_updated(look_every: float) -> bool:
    global _looked_at
    # Kept on `sys`, which outlives both the reloading of this module and the clearing of Streamlit's caches.
    versions: set[str] = vars(sys).setdefault("betaboard_code_versions", set())
    if not versions and _has_loaded_a_deleted_module():
        versions.add("earlier")
    if time.monotonic() - _looked_at >= look_every:
        versions.add(_version())
        _looked_at = time.monotonic()
    return len(versions) > 1


def _has_loaded_a_deleted_module() -> bool:
    """The sign of an update to a server whose own code recorded no version."""
    own = [module for name, module in sys.modules.copy().items() if name.partition(".")[0] in PACKAGES]
    return any(module.__file__ and not Path(module.__file__).exists() for module in own)


def _version() -> str:
    """A digest of the content, since a checkout also rewrites files that have not changed."""
    digest = hashlib.sha256()
    for file in sorted(_code_files()):
        with suppress(OSError):  # an update is removing it
            status = file.stat()
            digest.update(_digest(file, status.st_size, status.st_mtime_ns))
    return digest.hexdigest()


@cache
def _digest(file: Path, size: int, modified_ns: int) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def _code_files() -> Iterator[Path]:
    yield from (PROJECT / name for name in OTHER_FILES)
    for package in PACKAGES:
        for parent, folders, names in os.walk(PROJECT / package):
            folders[:] = [name for name in folders if name != "__pycache__"]
            yield from (Path(parent, name) for name in names if name.endswith(CODE_SUFFIXES) and name[0] != ".")
