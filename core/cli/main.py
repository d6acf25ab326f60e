"""The command line: `betaboard` opens the dashboard, and `betaboard analyze` prints or saves results."""

import argparse
import sys
from codecs import BOM_UTF8
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis.results import Results
from ..domain.settings import Settings
from ..pipeline import analyze
from ..present.labels import VERDICTS
from ..present.reports import text
from ..reading import read
from .launch import launch

FORMATS = ("table", "csv", "json", "xlsx", "html", "chat")
CORRECTIONS = ("control", "rows", "split", "goal", "ended", "decimal", "dates")
FINE, SOME_LEFT_OUT, NOTHING = 0, 1, 2


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    return _analyze(argv[1:]) if argv[:1] == ["analyze"] else _dashboard(argv)


def _dashboard(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "betaboard", description="Open the dashboard.", epilog="For results in the terminal: betaboard analyze --help"
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="FILE|FOLDER", help="data to show")
    parser.add_argument("--port", type=int, metavar="N")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_intermixed_args(argv)
    if absent := [path for path in options.paths if not path.exists()]:
        parser.error(f"there is no file or folder {absent[0]}")
    return launch(options.paths, options.port, not options.no_browser)


def _pair(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{argument!r} needs an equals sign")
    return name.strip(), value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "betaboard analyze",
        description="Give a verdict on every experiment in the files.",
        epilog="The exit status is 0 if all were analysed, 1 if some were left out, and 2 if none could be.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, help="default: by the ending of --output, else table")
    add("--output", type=Path, metavar="PATH")
    add("--show", choices=text.TABLES, help="the table to print, or to add to JSON")
    add("--experiment", action="append", metavar="NAME", help="only this one (repeatable)")
    add("--verdict", action="append", choices=list(VERDICTS), help="only these (repeatable)")
    add = parser.add_argument_group("reading").add_argument
    add("--map", action="append", default=[], type=_pair, metavar="ROLE=COLUMN", help="a column's role (repeatable)")
    add("--control", metavar="NAME")
    add("--rows", choices=["daily", "cumulative"], help="what dated rows hold")
    add("--split", metavar="90/10|any", help="the planned traffic split")
    add("--goal", choices=["higher", "lower"], help="which way is better")
    add("--ended", action="store_const", const=True, help="the experiments have ended")
    add("--decimal", choices=[".", ","], metavar=".|,", help="the decimal mark, where numbers could be read either way")
    add(
        "--dates",
        choices=["day-first", "month-first"],
        help="the order of day and month, where dates could be read either way",
    )
    add = parser.add_argument_group("settings").add_argument
    add("--settings", type=Path, metavar="FILE", help="a TOML file of settings")
    add("--set", action="append", default=[], type=_pair, metavar="NAME=VALUE", help="one setting (repeatable)")
    add("--primary", metavar="METRIC", help="the metric that decides")
    return parser


def _analyze(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(argv)
    ending = options.output.suffix.lower().lstrip(".") if options.output else ""
    form = options.format or (ending if ending in FORMATS else "table")
    if form == "xlsx" and not options.output and sys.stdout.isatty():
        parser.error("a workbook needs --output PATH")
    if (
        options.output
        and options.output.exists()
        and any(file.exists() and file.samefile(options.output) for file in options.files)
    ):
        parser.error("--output would overwrite one of the files being read")
    try:
        results = _results(options)
        for problem in results.problems.itertuples():
            print(text.printable(_located(problem)), file=sys.stderr)
        if results.experiments.empty:
            return NOTHING
        _write(_render(_chosen(results, options), form, options.show), form, options.output)
    except (ValueError, OSError) as error:
        parser.exit(NOTHING, f"betaboard analyze: {text.printable(str(error))}\n")
    return SOME_LEFT_OUT if results.problems["left_out"].any() else FINE


def _results(options: argparse.Namespace) -> Results:
    settings = Settings.load(options.settings) if options.settings else Settings.deployed()
    settings = settings.typed(dict(options.set) | ({"primary": options.primary} if options.primary else {}))
    mapping = defaultdict(list)
    for role, column in options.map:
        mapping[role].append(column)
    corrections = {name: getattr(options, name) for name in CORRECTIONS}
    counts = read(*options.files, mapping=mapping, **corrections)
    metrics = counts.table["metric"].unique()
    if options.primary and len(metrics) and options.primary not in metrics:
        raise ValueError(f"There is no metric {options.primary}. The metrics are: {', '.join(metrics[:20])}.")
    if sys.stderr.isatty():
        for note in counts.notes:
            print(text.printable(note), file=sys.stderr)
    return replace(analyze(counts, settings), source=", ".join(path.name for path in options.files))


def _chosen(results: Results, options: argparse.Namespace) -> Results:
    if not (options.experiment or options.verdict):
        return results
    table = results.experiments
    if absent := set(options.experiment or []) - set(table["experiment"]):
        raise ValueError(f"There is no experiment {min(absent)}.")
    wanted = table["verdict"].isin(options.verdict or VERDICTS) & table["experiment"].isin(
        options.experiment or table["experiment"]
    )
    return results.only(*table.loc[wanted, "experiment"])


def _render(results: Results, form: str, table: str | None) -> bytes:
    if form == "xlsx":
        from ..present.reports.workbook import to_xlsx  # these two bring in Altair, which doubles the time to start

        return to_xlsx(results)
    if form == "html":
        from ..present.reports.page import to_html

        return to_html(results)
    if form == "chat":
        return text.to_chat(results).encode() + b"\n"
    if form == "table":
        return text.to_table(results, table)
    return (text.to_csv if form == "csv" else text.to_json)(results, table or "variants")


def _write(content: bytes, form: str, path: Path | None) -> None:
    if path:
        path.write_bytes(BOM_UTF8 * (form == "csv") + content)
        return
    with suppress(BrokenPipeError):  # as when piped to head
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def _located(problem: Any) -> str:
    parts = {"": problem.file, "line ": problem.line, "column ": problem.column, "experiment ": problem.experiment}
    place = ", ".join(f"{label}{value}" for label, value in parts.items() if pd.notna(value) and value != "")
    return f"{place}{': ' * bool(place)}{problem.problem} {problem.fix if pd.notna(problem.fix) else ''}".rstrip()
