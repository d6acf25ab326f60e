"""A file of people from bytes to verdicts, beside what pandas takes just to load it.

    python -m benchmarks.reading [PEOPLE]

Each figure is the best of three, each in a process of its own so that its peak memory is its own.
"""

import io
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

KINDS = {
    "numbers": "numeric id, variant, converted, revenue",
    "text": "text id, date, variant, converted",
    "times": "numeric id, timestamp, variant, converted",
    "repeats": "as the first, with one row in ten a person seen before",
}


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
    start = time.perf_counter()
    rows = len(analyze(read(("people.csv", data))).variants if tool == "betaboard" else pd.read_csv(io.BytesIO(data)))
    assert rows
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([time.perf_counter() - start, peak]))


def child(*arguments: object) -> bytes:
    return subprocess.check_output([sys.executable, "-m", "benchmarks.reading", *map(str, arguments)])


def best(tool: str, path: Path) -> list[float]:
    return min(json.loads(child("measure", tool, path)) for _ in range(3))


def main(people: int = 5_000_000) -> None:
    print(f"{people:,} people. Targets: 3 times pandas, 700 MB, and 12 times the time of a tenth of the rows.\n")
    print("| Columns | File | pandas.read_csv | Bytes to verdicts | Ratio | Peak memory | Against a tenth |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        whole, tenth = Path(folder, "whole.csv"), Path(folder, "tenth.csv")
        for kind, columns in KINDS.items():
            child("write", whole, kind, people)
            child("write", tenth, kind, people // 10)
            (load, _), (seconds, peak), (small, _) = (
                best("pandas", whole),
                best("betaboard", whole),
                best("betaboard", tenth),
            )
            print(
                f"| {columns} | {whole.stat().st_size / 2**20:.0f} MB | {load:.2f} s | {seconds:.2f} s "
                f"| {seconds / load:.1f}× | {peak:.0f} MB | {seconds / small:.1f}× |",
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
