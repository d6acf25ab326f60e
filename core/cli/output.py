"""Results to standard output or a file, and remarks about them to standard error."""

import sys
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis.results import Results
from ..present.reports import text

FORMATS = ("table", "csv", "json", "xlsx", "html", "chat")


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
    """
    content = _render(results, form, table)
    if path:
        path.write_bytes(BOM_UTF8 + content if form == "csv" else content)  # Excel needs the mark
        return
    with suppress(BrokenPipeError):  # as when piped to head
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def remark(line: str) -> None:
    print(text.printable(line), file=sys.stderr)


def report_problems(problems: pd.DataFrame) -> None:
    for problem in problems.itertuples():
        sentences = " ".join(filter(pd.notna, [problem.problem, problem.fix])).rstrip()
        place = _place(problem)
        remark(f"{place}: {sentences}" if place else sentences)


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
