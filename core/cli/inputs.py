"""The files that a command is given, among which `-` is standard input."""

import argparse
import sys
from pathlib import Path

from ..reading.formats.files import Source
from ..reading.problems import MAX_BYTES

STDIN = "-"


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="a file, a folder, or - for standard input")
    parser.add_argument("--stdin-name", default="stdin", metavar="NAME", help="the file name to give standard input")


def sources_from(options: argparse.Namespace) -> list[Source]:
    """What to hand the reader. It uses standard input up, and raises ValueError if that cannot be read."""
    if options.files.count(STDIN) > 1:
        raise ValueError("Standard input can be read only once.")
    return [(options.stdin_name, _standard_input()) if file == STDIN else Path(file) for file in options.files]


def names_from(options: argparse.Namespace) -> list[str]:
    """What to call each of those sources."""
    return [options.stdin_name if file == STDIN else Path(file).name for file in options.files]


def is_input(path: Path, options: argparse.Namespace) -> bool:
    files = [Path(file) for file in options.files if file != STDIN]
    return path.exists() and any(file.exists() and file.samefile(path) for file in files)


def _standard_input() -> bytes:
    if sys.stdin is None:
        raise ValueError("Standard input is closed.")
    return sys.stdin.buffer.read(MAX_BYTES + 1)  # enough for the reader to see that it is too much
