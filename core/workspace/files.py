"""The data files that an app shows to everyone, and the sample that it shows until there are any."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..domain.counts import Counts
from ..reading import read
from ..reading.formats.clutter import is_clutter

PROJECT = Path(__file__).parents[2]
DATA = PROJECT / "data"
SAMPLE = DATA / "sample"


class DataFile(NamedTuple):
    """A file as it stands: a changed file is a different one."""

    path: Path
    size: int
    modified_ns: int


@cache
def sample_counts() -> Counts:
    return read(SAMPLE)


def data_files(paths: Iterable[Path], *, skip: Path | None = None) -> tuple[DataFile, ...]:
    """The files named, and those in the folders named, in order of name."""
    found = []
    for path in paths:
        for file in _walk(path, skip) if path.is_dir() else [path]:
            try:
                status = file.stat()
            except OSError:  # deleted, or in the middle of being replaced
                continue
            found.append(DataFile(file, status.st_size, status.st_mtime_ns))
    return tuple(found)


def _walk(folder: Path, skip: Path | None) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        wanted = (name for name in folders if not (is_clutter(name) or name.startswith("__")))
        folders[:] = sorted(name for name in wanted if Path(parent, name) != skip)
        yield from (Path(parent, name) for name in sorted(names) if not is_clutter(name))
