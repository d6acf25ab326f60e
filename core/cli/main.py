"""The `betaboard` command: the first word names a subcommand, and without one the dashboard opens."""

import sys

from . import analyze, dashboard, saving, watch

SUBCOMMANDS = {"analyze": analyze.run, "save": saving.save, "undo": saving.undo, "watch": watch.run}


def main(argv: list[str] | None = None) -> int:
    """Run the command with the arguments `argv`, by default the process's own, and return its exit status."""
    arguments = sys.argv[1:] if argv is None else argv
    if arguments and arguments[0] in SUBCOMMANDS:
        return SUBCOMMANDS[arguments[0]](arguments[1:])
    return dashboard.run(arguments)
