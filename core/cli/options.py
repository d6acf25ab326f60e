"""The options that say how to read files and how to analyse them, and what they come to."""

import argparse
from collections import defaultdict
from pathlib import Path

from ..domain.metric import Goal
from ..domain.settings import Settings
from ..reading import Corrections
from ..reading.corrections import DateOrder, Rows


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


def corrections_from(options: argparse.Namespace) -> Corrections:
    """Raises ValueError for a mistake."""
    mapping = defaultdict(list)
    for role, column in options.map:
        mapping[role].append(column)
    given = {name: value for name, value in vars(options).items() if name in Corrections.model_fields}
    return Corrections.of(given | {"mapping": mapping})


def add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("settings").add_argument
    add("--settings", type=Path, metavar="FILE", help="a TOML file of settings")
    add("--set", action="append", default=[], type=_pair, metavar="NAME=VALUE", help="one setting (repeatable)")
    add("--primary", metavar="METRIC", help="the metric that decides")


def settings_from(options: argparse.Namespace) -> Settings:
    """Raises ValueError for a mistake, and OSError for a file that cannot be read."""
    defaults = Settings.load(options.settings) if options.settings else Settings.deployed()
    what_ifs = dict(options.set)
    if options.primary:
        what_ifs["primary"] = options.primary
    return defaults.typed(what_ifs)


def _pair(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{argument!r} needs an equals sign")
    return name.strip(), value
