"""Assignments and orders from files to verdicts, beside a Polars join with tea-tasting.

    python -m benchmarks.joining [ROWS]

Each figure is that of a whole process, the best of three, with the two tools taking turns. The data is simulated:
people are each in 5 of 20 experiments, and order at their own rates over the 84 days before and the 28 of the tests.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

PEER = ["polars==2.2.0", "tea-tasting==1.14.0", "pyarrow"]
EXPERIMENTS, EACH_IN, DAY = 20, 5, 86_400
RATIO = "Order value:of=revenue,per=orders"


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def write(folder: Path, rows: int, suffix: str, ids: str) -> None:
    random, people = np.random.default_rng(rows), rows // EACH_IN
    numbers = random.permutation(people) + 10**7
    names = pa.array([f"u{each * 2654435761 % 16**11:011x}" for each in numbers.tolist()] if ids == "text" else numbers)
    start = np.datetime64("2026-03-02T00:00:00")

    tests = random.random((people, EXPERIMENTS), np.float32).argsort(axis=1)[:, :EACH_IN].ravel()
    assigned = random.integers(0, 28 * DAY, rows)
    in_order, habits = assigned.argsort(), random.gamma(0.5, size=people)
    tables = {
        "assignments": {
            "experiment": pa.array([f"Test {each}" for each in range(EXPERIMENTS)]).take(tests[in_order]),
            "user_id": names.take(in_order // EACH_IN),
            "variant": pa.array(["control", "B"]).take(random.integers(0, 2, rows)),
            "assigned_at": start + assigned[in_order],
        },
        "orders": {
            "user_id": names.take(random.choice(people, rows, p=habits / habits.sum())),
            "ordered_at": start + np.sort(random.integers(-84 * DAY, 28 * DAY, rows)),
            "revenue": random.lognormal(3, 0.8, rows).round(2),
        },
    }
    for name, columns in tables.items():
        if suffix == "parquet":
            parquet.write_table(pa.table(columns), folder / f"{name}.parquet")
        else:
            csv.write_csv(pa.table(columns), folder / f"{name}.csv", csv.WriteOptions(quoting_style="none"))


def cost_of(command: list) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def race(peer_python: Path, rows: int, suffix: str, ids: str) -> list[Cost]:
    """Ours and the peer's: the least time, and the most memory."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-m", "benchmarks.joining", "write", folder, str(rows), suffix, ids], check=True
        )
        files = sorted(Path(folder).iterdir())
        ours = [sys.executable, "-m", "core", "analyze", *files, "--define", RATIO, "--format", "csv"]
        theirs = [peer_python, "-P", Path(__file__).with_name("polars_peer.py"), *files]
        runs = np.array([[cost_of(ours), cost_of(theirs)] for _ in range(3)])
    return [Cost(*each) for each in zip(runs[:, :, 0].min(axis=0), runs[:, :, 1].max(axis=0), strict=True)]


def main(rows: int = 5_000_000) -> None:
    print("Targets, from Parquet: twice the peer's speed, 690 MB, and 12 times the time of a tenth of the rows.\n")
    print("| Rows in each file | Files | Ids | Betaboard | Peer | Ratio | Our peak | Its peak |")
    print("|--:|---|---|--:|--:|--:|--:|--:|")
    inputs = [(rows, "parquet", "numbers"), (rows // 10, "parquet", "numbers"), (rows, "parquet", "text")]
    inputs += [(rows * 4 // 5, "csv", "numbers"), (rows // 1000, "csv", "text")]  # more would pass 200 MB
    with tempfile.TemporaryDirectory() as home:
        uv, python = [sys.executable, "-m", "uv", "--quiet"], Path(home, "bin", "python")
        subprocess.run([*uv, "venv", "--python", sys.base_prefix, home], check=True)
        subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", python, *PEER], check=True)
        for size, suffix, ids in inputs:
            ours, theirs = race(python, size, suffix, ids)
            print(
                f"| {size:,} | {suffix} | {ids} | {ours.seconds:.1f} s | {theirs.seconds:.1f} s "
                f"| {theirs.seconds / ours.seconds:.1f}× | {ours.peak_mb:,.0f} MB | {theirs.peak_mb:,.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", folder, rows, suffix, ids]:
            write(Path(folder), int(rows), suffix, ids)
        case sizes:
            main(*map(int, sizes))
