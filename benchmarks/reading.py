"""A file of people from bytes to verdicts, beside what pandas takes just to load it.

    python -m benchmarks.reading [PEOPLE]

Each figure is the best of three, each in a process of its own so that its peak memory is its own.
Processor time is given too, since it depends less on what else the machine is doing.
"""

import io
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

KINDS = {
    "numbers": "numeric id, variant, converted, revenue",
    "text": "text id, date, variant, converted",
    "times": "numeric id, timestamp, variant, converted",
    "repeats": "as the first, with one row in ten a person seen before",
}


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_mb: float


def write(path: Path, kind: str, people: int) -> None:
    random = np.random.default_rng(1)
    ids = random.permutation(people) + 10**7
    if kind == "repeats":
        ids[::10] = random.choice(ids, len(ids[::10]))
    converted = random.random(people) < 0.05 + 0.002 * (ids % 2)
    frame = pd.DataFrame({"user_id": ids, "variant": np.where(ids % 2, "B", "control"), "converted": converted * 1})
    if kind == "text":
        frame["user_id"] = [f"u{number * 2654435761 % 16**11:011x}" for number in ids.tolist()]
        frame["date"] = (
            pd.date_range("2026-03-01", periods=28).strftime("%Y-%m-%d").take(random.integers(28, size=people))
        )
    elif kind == "times":
        frame["timestamp"] = np.datetime64("2026-03-01T00:00:00") + random.integers(28 * 86_400, size=people)
    else:
        frame["revenue"] = (converted * random.lognormal(3, 1, people)).round(2)
    frame.to_csv(path, index=False)


def measure(tool: str, path: str) -> None:
    if tool == "betaboard":
        from core import analyze, read

        analyze(read(("warm.csv", b"user_id,variant,converted\n1,A,1\n2,A,0\n3,B,1\n4,B,0")))
    data = Path(path).read_bytes()
    start, processor_start = time.perf_counter(), time.process_time()
    rows = len(analyze(read(("people.csv", data))).variants if tool == "betaboard" else pd.read_csv(io.BytesIO(data)))
    assert rows
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps(Cost(time.perf_counter() - start, time.process_time() - processor_start, peak)))


def child(*arguments: object) -> bytes:
    return subprocess.check_output([sys.executable, "-m", "benchmarks.reading", *map(str, arguments)])


def best(tool: str, path: Path) -> Cost:
    """The least times, and the most memory."""
    seconds, processor_seconds, peaks = zip(*(json.loads(child("measure", tool, path)) for _ in range(3)), strict=True)
    return Cost(min(seconds), min(processor_seconds), max(peaks))


def main(people: int = 5_000_000) -> None:
    print(f"{people:,} people. Targets: 3 times pandas, 690 MB, and 12 times the time of a tenth of the rows.\n")
    print("| Columns | File | pandas | To verdicts | Ratio | In processor time | Peak memory | Against a tenth |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        whole, tenth = Path(folder, "whole.csv"), Path(folder, "tenth.csv")
        for kind, columns in KINDS.items():
            child("write", whole, kind, people)
            child("write", tenth, kind, people // 10)
            load, ours, small = best("pandas", whole), best("betaboard", whole), best("betaboard", tenth)
            print(
                f"| {columns} | {whole.stat().st_size / 2**20:.0f} MB | {load.seconds:.2f} s | {ours.seconds:.2f} s "
                f"| {ours.seconds / load.seconds:.1f}× | {ours.processor_seconds / load.processor_seconds:.1f}× "
                f"| {ours.peak_mb:.0f} MB | {ours.seconds / small.seconds:.1f}× |",
                flush=True,
            )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", tool, path]:
            measure(tool, path)
        case ["write", path, kind, people]:
            write(Path(path), kind, int(people))
        case sizes:
            main(*map(int, sizes))
