"""Results to standard output or a file, and remarks about them to standard error."""

import errno
import os
import shutil
import sys
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

import pandas as pd

from ..analysis.results import Results
from ..present.reports import text

FORMATS = ("table", "csv", "json", "xlsx", "html", "chat")


def destination(argument: str) -> Path | None:
    """The file that `--output` names, or None for `-`, which is standard output."""
    return None if argument == "-" else Path(argument)


def is_terminal(stream: TextIO | None) -> bool:
    """A standard stream is None if it was closed when the command started."""
    return stream is not None and stream.isatty()


def format_for(path: Path | None) -> str:
    """The format that a file's ending names, or else a table."""
    ending = path.suffix.lower().lstrip(".") if path else ""
    return ending if ending in FORMATS else "table"


def write(results: Results, form: str, table: str | None, path: Path | None) -> None:
    """Write out `results`.

    Args:
        results: What to write.
        form: One of FORMATS.
        table: The table to print, or to add to JSON, in place of the usual one.
        path: A file, or None for standard output.

    Raises:
        OSError: It cannot be written. A file that was there is as it was.
    """
    content = _render(results, form, table)
    if path is None:
        emit(content)
        return
    try:
        _replace(path, BOM_UTF8 + content if form == "csv" else content)  # Excel needs the mark
    except OSError as error:
        raise _unwritable(str(path), error) from None


def emit(content: bytes) -> None:
    """Write to standard output, or raise OSError. A reader that stops early, as `head` does, is no failure."""
    if sys.stdout is None:
        raise OSError("Standard output is closed.")
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        _abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise _unwritable("Standard output", error) from None


def remark(line: str) -> None:
    if sys.stderr is None:  # print would fall back on standard output
        return
    try:
        print(text.printable(line), file=sys.stderr)
    except OSError:
        _abandon(sys.stderr)


def report_problems(problems: pd.DataFrame) -> None:
    for problem in problems.itertuples():
        sentences = " ".join(filter(pd.notna, [problem.problem, problem.fix])).rstrip()
        place = _place(problem)
        remark(f"{place}: {sentences}" if place else sentences)


def _replace(path: Path, content: bytes) -> None:
    """Write beside the file and then rename, so that it is always whole."""
    if path.exists() and not path.is_file():  # a device or a pipe
        path.write_bytes(content)
        return
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):  # a rename would ignore this
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".betaboard-{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _abandon(stream: TextIO) -> None:
    """Python flushes the stream again as it exits, and a second failure would change the exit status."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _unwritable(name: str, error: OSError) -> OSError:
    return OSError(f"{name} cannot be written: {str(error.strerror or error).lower()}.")


def _place(problem: Any) -> str:
    parts = {"": problem.file, "line ": problem.line, "column ": problem.column, "experiment ": problem.experiment}
    return ", ".join(f"{label}{value}" for label, value in parts.items() if pd.notna(value) and value != "")


def _render(results: Results, form: str, table: str | None) -> bytes:
    match form:
        case "table":
            return text.to_table(results, table)
        case "csv":
            return text.to_csv(results, table or "variants")
        case "json":
            return text.to_json(results, table or "variants")
        case "chat":
            return text.to_chat(results).encode() + b"\n"
        case "xlsx":
            from ..present.reports.workbook import to_xlsx  # these two bring in Altair, which doubles the time to start

            return to_xlsx(results)
        case _:
            from ..present.reports.page import to_html

            return to_html(results)
