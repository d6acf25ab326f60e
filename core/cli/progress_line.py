"""How far a read has come, on one line of a terminal that is wiped afterwards."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..present.reports.text import printable
from ..progress import watched
from .output import is_terminal

WIPE = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[None]:
    """A log or a pipe gets none of it."""
    if not is_terminal(sys.stderr):
        yield
        return
    try:
        with watched(lambda work, share: _show(f"{share:4.0%} {work}")):
            yield
    finally:
        _show("")


def _show(line: str) -> None:
    with suppress(OSError):
        print(WIPE + printable(line)[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
