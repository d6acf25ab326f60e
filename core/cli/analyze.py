"""`betaboard analyze`: print or save the results of some files, or of all that the dashboard shows."""

import argparse
import os
import sys
from dataclasses import replace

from ..analysis.results import Results
from ..domain.forms import forms_to_count
from ..domain.settings import Settings
from ..pipeline import analyze
from ..present.labels import VERDICTS
from ..present.questions import gathered
from ..present.reports import text
from ..reading import Corrections, examine
from ..workspace.errors import TeamError
from . import inputs, output
from .options import add_corrections, add_settings, corrections_from, deployed_from, what_ifs_from
from .progress_line import progress_line

ALL_ANALYSED, SOME_LEFT_OUT, NONE_ANALYSED = 0, 1, 2


def run(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    options.format = options.format or output.format_for(options.output)
    if mistake := _mistake_in(options):
        parser.error(mistake)
    try:
        results = _results(options)
        output.report_problems(results.problems)
        if results.experiments.empty:
            return NONE_ANALYSED
        chosen = _chosen(results, options)
        output.write(chosen, options.format, options.show, options.output)
        if not _shows_questions(options):
            _ask(chosen)
    except (ValueError, OSError, TeamError) as error:
        output.remark(f"betaboard analyze: {error}")
        return NONE_ANALYSED
    return SOME_LEFT_OUT if results.problems["left_out"].any() else ALL_ANALYSED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "betaboard analyze",
        description="Give a verdict on every experiment in the files, or in all that the dashboard shows.",
        epilog="The exit status is 0 if all were analysed, 1 if some were left out, and 2 if none could be.",
    )
    inputs.add_files(parser)
    parser.add_argument("--saved", action="store_true", help="the dashboard's data files, saved data and live sources")
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=output.FORMATS, help="default: by the ending of --output, else table")
    add("--output", type=output.destination, metavar="PATH")
    add("--show", choices=text.TABLES, help="the table to print, or to add to JSON")
    add("--experiment", action="append", metavar="NAME", help="only this one (repeatable)")
    add("--verdict", action="append", choices=list(map(str, VERDICTS)), help="only these (repeatable)")
    add_corrections(parser)
    add_settings(parser)
    return parser


def _mistake_in(options: argparse.Namespace) -> str | None:
    if bool(options.files) == options.saved:
        return "name some files or give --saved, but not both"
    if options.format == "xlsx" and not options.output and output.is_terminal(sys.stdout):
        return "a workbook needs --output PATH"
    if options.output and inputs.is_input(options.output, options):
        return "--output would overwrite one of the files being read"
    return None


def _results(options: argparse.Namespace) -> Results:
    deployed, what_ifs, corrections = deployed_from(options), what_ifs_from(options), corrections_from(options)
    if not options.saved:
        results = replace(_of_files(options, corrections, deployed.typed(what_ifs)), defaults=deployed)
    elif corrections == Corrections():
        results = _of_workspace(deployed, what_ifs)
    else:
        raise ValueError("Saved data has been read already, so --saved takes no options for reading.")
    metrics = results.variants["metric"].unique()
    if options.primary and len(metrics) and options.primary not in metrics:
        raise ValueError(f"There is no metric {options.primary}. The metrics are: {', '.join(metrics[:20])}.")
    return results


def _of_files(options: argparse.Namespace, corrections: Corrections, settings: Settings) -> Results:
    with progress_line():
        counts = examine(inputs.sources_from(options), corrections, forms_to_count(settings)).counts
    if output.is_terminal(sys.stderr):
        for note in counts.notes:
            output.remark(note)
    return replace(analyze(counts, settings), source=", ".join(inputs.names_from(options)))


def _of_workspace(deployed: Settings, what_ifs: dict[str, str]) -> Results:
    from ..workspace.deployment import Deployment  # analysing files should not wait for these
    from ..workspace.visit import Visit

    deployment = Deployment.of_command(os.environ)
    visit = Visit(deployment.workspace(), deployment.visitor({}), deployed, what_ifs)
    visit.workspace.follow(visit.layers.current)  # whoever runs the command may have the sources count their way
    with progress_line():
        return visit.shared_results()


def _shows_questions(options: argparse.Namespace) -> bool:
    if options.output:
        return False
    return options.format == "json" or (options.format, options.show) in [("table", None), ("table", "questions")]


def _ask(results: Results) -> None:
    for asked in gathered(results):
        for line in text.with_options(asked).splitlines():
            output.remark(line)


def _chosen(results: Results, options: argparse.Namespace) -> Results:
    if not (options.experiment or options.verdict):
        return results
    rows = results.experiments
    if options.experiment:
        if absent := set(options.experiment) - set(rows["experiment"]):
            raise ValueError(f"There is no experiment {min(absent)}.")
        rows = rows[rows["experiment"].isin(options.experiment)]
    if options.verdict:
        rows = rows[rows["verdict"].isin(options.verdict)]
    return results.only(*rows["experiment"])
