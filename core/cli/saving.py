"""`betaboard save` and `betaboard undo`: the weekly update, from a scheduled job."""

import argparse
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..domain.counts import Counts
from ..domain.question import Question
from ..domain.settings import Settings
from ..present.reports import text
from ..reading.formats.files import Source
from ..reading.problems import MAX_BYTES
from ..wording import listed, quoted
from ..workspace.errors import TeamError
from ..workspace.files import data_files
from . import output
from .inputs import add_files, sources_from
from .options import add_corrections, corrections_from
from .progress_line import progress_line

if TYPE_CHECKING:
    from ..workspace.intake import Intake
    from ..workspace.ledger.records import Import

DONE, SOME_LEFT_OUT, NOTHING_DONE = 0, 1, 2
WHERE = "It uses the local store, or the database that BETABOARD_DATABASE names."


def save(arguments: list[str]) -> int:
    parser = _save_parser()
    options = parser.parse_intermixed_args(arguments)
    if not options.files:
        parser.error("name the files to save")
    try:
        intake, files = _intake(), [file for source in sources_from(options) for file in _files(source)]
        with progress_line():
            pending = intake.prepare(files, corrections_from(options), options.same)
        read = [*intake.uploads.refused, *(each.upload for each in pending)]
        problems = pd.concat([Counts().problems, *(upload.counts.problems for upload in read)], ignore_index=True)
        output.report_problems(problems)
        for held in pending:
            if held.upload.reading.half:
                output.remark(f"{held.upload.name}: Name its other half too, or map its columns. Nothing was saved.")
                return NOTHING_DONE
            if held.question:
                return _ask(held.question, held.upload.name, detail=not held.upload.reading.questions)
        made = intake.save_all(savable := [each.upload for each in pending if each.report])
    except (ValueError, OSError, TeamError) as error:
        output.remark(f"betaboard save: {error} Nothing was saved.")
        return NOTHING_DONE
    if isinstance(made, Question):
        return _ask(made, "betaboard save", detail=True)
    for each, upload in zip(made, savable, strict=True):
        _say(f"Saved {quoted(each.name)}: {each.report}.", *_details(each), *intake.remarks(each.report))
        if upload.reading.joins:
            _say(*upload.counts.notes)
        if each.report.presumed:
            _say("If it is another test, run betaboard undo, and save it again with --separate.")
    return SOME_LEFT_OUT if problems["left_out"].any() else DONE


def undo(arguments: list[str]) -> int:
    description = f"Take back the last import, and any saved with it. The Data screen can restore them. {WHERE}"
    argparse.ArgumentParser("betaboard undo", description=description).parse_args(arguments)
    try:
        intake = _intake()
        if not intake.workspace.saved(intake.who).ledger.in_effect:
            raise TeamError("There is no import to undo.")
        with intake.workspace.writing() as store:
            undone = store.undo(intake.who)
    except (ValueError, OSError, TeamError) as error:
        output.remark(f"betaboard undo: {error}")
        return NOTHING_DONE
    _say(*(f"Undid {quoted(each.name)}: {each.report}." for each in undone))
    return DONE


def _save_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "betaboard save",
        description=f"Import files, as an upload does. {WHERE}",
        epilog="The exit status is 0 if all was saved, 1 if some experiments were left out, and 2 if nothing was.",
    )
    add_files(parser)
    add = parser.add_argument_group("where a test may not be the saved one of its name").add_mutually_exclusive_group()
    add.add_argument("--same", action="store_const", const=True, help="it is: update the saved one")
    add.add_argument("--into", dest="same", metavar="NAME", help="the same, where several were saved under its name")
    add.add_argument("--separate", dest="same", action="store_const", const=False, help="it is not: keep both")
    add_corrections(parser)
    return parser


def _intake() -> "Intake":
    from ..workspace.deployment import Deployment  # the other commands should not wait for these
    from ..workspace.visit import Visit

    deployment = Deployment.of_command(os.environ)
    visit = Visit(deployment.workspace(), deployment.visitor({}), Settings.deployed())
    if error := visit.workspace.store_status(visit.who).error:
        raise TeamError(error)
    return visit.intake


def _files(source: Source) -> list[tuple[str, bytes]]:
    if isinstance(source, tuple):
        return [source]
    paths = [file.path for file in data_files([Path(source)])] if Path(source).is_dir() else [Path(source)]
    for path in paths:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path.name} holds more than {MAX_BYTES >> 20} MB, which is the limit.")
    return [(path.name, path.read_bytes()) for path in paths]


def _say(*lines: str) -> None:
    with suppress(OSError):  # the work is done, and a job must not take it for a failure
        output.emit("".join(f"{text.printable(line)}\n" for line in lines).encode())


def _ask(question: Question, about: str, *, detail: bool) -> int:
    """The reader's own questions have had their `detail` reported among the problems."""
    details = [question.detail] if detail else []
    for line in [f"{about}: {question.text}", *details, *_ways_to_answer(question), "Nothing was saved."]:
        output.remark(line)
    return NOTHING_DONE


def _ways_to_answer(question: Question) -> list[str]:
    def option(name: str, value: object) -> str:
        if name == "same" and isinstance(value, str):
            return f"--into {shlex.quote(value)}"
        if isinstance(value, bool):
            return "--same" if value else "--separate"
        return f"--{name.replace('_', '-')} {value}"

    changes = ((answer.label, *change) for answer in question.answers for change in answer.changes.items())
    return [f"  {option(name, value)}  {label}" for label, name, value in changes if name != "mapping"]


def _details(made: "Import") -> list[str]:
    lists = {"Updated": made.report.updated, "New": made.report.new, "Left out": made.report.left_out}
    return [f"{what}: {listed(names, 10)}" for what, names in lists.items() if names]
