"""What systems, editors and browsers leave beside a user's own files."""

import re
from pathlib import PurePosixPath

CLUTTER = re.compile(
    r"""
    \..+ | __macosx | __pycache__ | icon\r | @eadir | \#recycle | lost\+found  # hidden, macOS, file servers
    | desktop\.ini | (eh)?thumbs(_vista)?\.db | \$recycle\.bin | system\ volume\ information  # Windows
    | .*\.(lnk|url|webloc) | .*zone\.identifier  # shortcuts, and the mark of a download
    | ~\$.* | .*~ | .*\.(tmp|bak|part|partial|crdownload|download)  # locks, backups and unfinished downloads
    | readme(\.\w+)? | readme.*\.(md|rst|txt)
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_clutter(path: str) -> bool:
    """Whether a path inside a folder or an archive names clutter, or leads through it."""
    return any(CLUTTER.fullmatch(part) for part in PurePosixPath(path).parts if part != "..")
