"""Adding one day to 720,000 saved rows of simulated counts, beside what that day's file costs alone.

    python -m benchmarks.saving [EXPERIMENTS]

Each figure is the median over three days in a row, in processor time, which depends less on what else is running.
"""

import io
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.simulated import daily
from core.reading import read
from core.workspace.access import OWNER
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace

SAVED_DAYS, VARIANTS, RUNS = 60, 3, 3


def exports(experiments: int) -> list[bytes]:
    """The history, and then single days."""
    table = daily(experiments, [1] * VARIANTS, days=SAVED_DAYS + 2 * RUNS)
    table["date"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(table["day"], "D")
    files = table.groupby(table["day"].clip(lower=SAVED_DAYS))
    columns = ["experiment", "date", "variant", "visitors", "conversions"]
    return [rows[columns].to_csv(index=False).encode() for _, rows in files]


def last_days(history: bytes, days: int) -> bytes:
    table = pd.read_csv(io.BytesIO(history))
    return table[table["date"].isin(sorted(table["date"].unique())[-days:])].to_csv(index=False).encode()


def seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def command_seconds(home: Path, *arguments: object) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, command = used(), [sys.executable, "-m", "core", *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"BETABOARD_HOME": str(home)}, stdout=subprocess.DEVNULL, check=True)
    return used() - start


def in_the_app(visit: Visit, day: bytes) -> dict[str, float]:
    """The Portfolio needs the board, and what has changed."""
    return {
        "read the day": seconds(lambda: read(("day.csv", day))),
        "save the day": seconds(lambda: visit.intake.upload([("day.csv", day)])),
        "then have the board": seconds(lambda: (visit.board(), visit.news())),
    }


def from_the_command_line(home: Path, day: bytes) -> dict[str, float]:
    (file := home / "day.csv").write_bytes(day)
    return {f"{name} the day": command_seconds(home, name, file) for name in ("analyze", "save")}


def report(title: str, runs: list[dict[str, float]]) -> None:
    medians = pd.DataFrame(runs).median()
    print(f"\n{title}\n{pd.DataFrame({'seconds': medians, 'ratio': medians / medians.iloc[0]}).round(2)}")


def main(experiments: int = 4000) -> None:
    history, *days = exports(experiments)
    with tempfile.TemporaryDirectory() as folder:
        visit = Visit(Workspace(database=Path(folder, "betaboard.sqlite")), OWNER)
        visit.intake.upload([("history.csv", history)])
        print(f"{len(visit.board().results.experiments):,} experiments, {len(visit.ledger.counts.table):,} saved rows")
        report("In a running app", [in_the_app(visit, day) for day in days[:RUNS]])
        short = Visit(Workspace(database=Path(folder, "short.sqlite")), OWNER)
        short.intake.upload([("history.csv", last_days(history, 7))])
        report("The same onto 7 saved days", [in_the_app(short, day) for day in days[:RUNS]])
        report("From the command line", [from_the_command_line(Path(folder), day) for day in days[RUNS:]])
        rows = len(Visit(Workspace(database=visit.workspace.database), OWNER).ledger.counts.table)
        assert rows == experiments * VARIANTS * (SAVED_DAYS + len(days))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
