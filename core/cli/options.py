"""The options that say how to read files and how to analyse them, and what they come to."""

import argparse
from collections import defaultdict
from functools import reduce
from pathlib import Path

from ..domain.definitions import MetricDefinition
from ..domain.metric import Goal
from ..domain.settings import Settings
from ..reading import Corrections
from ..reading.corrections import BlankSegment, DateOrder, Ids, Rows


def add_corrections(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--map", action="append", default=[], type=_pair, metavar="ROLE=COLUMN", help="a column's role (repeatable)")
    add("--control", metavar="NAME")
    add("--rows", choices=list(map(str, Rows)), help="what dated rows hold")
    add("--split", metavar="90/10|any", help="the planned traffic split")
    add("--goal", choices=list(map(str, Goal)), help="which way is better")
    add("--ended", action="store_const", const=True, help="the experiments have ended")
    add("--decimal", choices=[".", ","], metavar=".|,", help="the decimal mark, where numbers could be read either way")
    add("--dates", choices=list(map(str, DateOrder)), help="the order of day and month, where it is not plain")
    add("--blank-segment", choices=list(map(str, BlankSegment)), help="who is counted in a row with no segment")
    add("--ids", choices=list(map(str, Ids)), help="whether 007 among the assignments is 7 among the events")


def corrections_from(options: argparse.Namespace) -> Corrections:
    """Raises ValueError for a mistake."""
    mapping = defaultdict(list)
    for role, column in options.map:
        mapping[role].append(column)
    given = {name: value for name, value in vars(options).items() if name in Corrections.model_fields}
    return Corrections.parse(given | {"mapping": mapping})


def add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("settings").add_argument
    add("--settings", type=Path, metavar="FILE", help="a TOML file of settings")
    add("--set", action="append", default=[], type=_pair, metavar="NAME=VALUE", help="one setting (repeatable)")
    add("--primary", metavar="METRIC", help="the metric that decides")
    example = "such as Refunds:role=guardrail,goal=lower"
    add("--define", action="append", default=[], metavar="METRIC:NAME=VALUE", help=f"{example} (repeatable)")


def deployed_from(options: argparse.Namespace) -> Settings:
    """The settings file. Raises ValueError for a mistake, and OSError if it cannot be read."""
    return Settings.load(options.settings) if options.settings else Settings.deployed()


def what_ifs_from(options: argparse.Namespace) -> dict[str, str]:
    """The other settings, as `Settings.typed` takes them. Raises ValueError for a mistake."""
    what_ifs = dict(options.set)
    if options.primary:
        what_ifs["primary"] = options.primary
    if options.define:
        patches = map(_metric_patch, options.define)
        defined = reduce(Settings.updated, patches, Settings().typed(what_ifs))
        what_ifs["metrics"] = defined.texts_from(Settings())["metrics"]
    return what_ifs


def _metric_patch(argument: str) -> dict[str, object]:
    metric, _, definition = argument.rpartition(":")  # a metric's name may hold a colon
    if not metric.strip() or "=" not in definition:
        raise ValueError("--define takes a metric and what holds for it, such as Refunds:role=guardrail,goal=lower.")
    return {"metrics": {metric: MetricDefinition.typed(definition).as_patch()}}


def _pair(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{argument!r} needs an equals sign")
    return name.strip(), value
