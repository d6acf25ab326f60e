"""Feed the reader damaged and odd files. Each must give sound counts that read back and can be analysed, or a message.

    python -m benchmarks.fuzz [SECONDS] [SEED]

Inputs that fail are written to a temporary folder, one for each kind of failure.
"""

import csv
import gzip
import io
import random
import resource
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import pandas as pd
from openpyxl.utils.exceptions import IllegalCharacterError

from core import analyze
from core.domain.counts import COLUMNS
from core.reading import read, to_csv
from tests.reading.helpers import assert_sound, workbook
from tests.reading.test_layouts import BLOCKS, SAME

SLOW = 5  # seconds, for inputs of a few kilobytes
CELLS = [
    *("", " ", "-", "--", "0", "1", "-1", "0.5", "1e308", "1e-320", "9" * 400, "nan", "inf", "#N/A", "5%", "%", "$"),
    *("1,234", "1.234", "1 234,5", "(7)", "1e", ".", "٣", "１２", "²", "TRUE", "no", "Total", "All", "Grand total"),
    *("2026-03-01", "01/02/2026", "31/02/2026", "9999-99-99", "Feb 29", "0001-01-01", "46083", "1772409600", "25:61"),
    *("control", "A", "a.", "(not set)", "=1+1", "'", '"', "#", "{x}", "\\", "\0", "x\ny", "\u202e", "é", "e\u0301"),
    *("lower", "ended", "guardrail", "mean", "Combination 1 Stats", "x" * 500),
]
HEADINGS = [
    *COLUMNS,
    *("user_id", "converted", "revenue", "total", "variance", "stderr", "sum_squares", "rate", "failures", "week"),
    *("country", "value", "step", "count", "users_c", "users_t", "orders_c", "orders_t", "Impr.", "Campaign", "name"),
    *("Spend", "Conv. value", "AOV", "sales", "clicks", "no clicks", "orders_sq", "Ad ID", "Headline 1", "Event name"),
]
OPTIONS = [
    *[{}] * 12,
    *({"rows": "daily"}, {"rows": "cumulative"}, {"control": "B"}, {"split": "90/10"}, {"split": "any"}),
    *({"decimal": ","}, {"dates": "month-first"}, {"goal": "lower", "ended": True}, {"blank_segment": "unknown"}),
]
ROLES = ["variant", "experiment", "visitors", "conversions", "user", "outcome", "date", "segment", "mean", "rate"]
ROLES += ["cost", "exposure", "ignore"]


def seeds() -> list[list[list[str]]]:
    cases = sorted((Path(__file__).parents[1] / "tests" / "cases").glob("*.csv"))
    texts = [path.read_bytes() for path in cases]
    texts = [data.decode("utf-16" if data.startswith(b"\xff") else "latin-1") for data in texts]
    people = "user_id,date,country,variant,converted,revenue\n" + "\n".join(
        f"{n % 17},2026-03-0{n % 3 + 1},{['US', 'FR'][n % 2]},{'AB'[n % 17 % 2]},{n % 2},{n % 5}.5" for n in range(24)
    )
    texts += [*SAME.values(), *BLOCKS.values(), *[people] * 20]
    return [list(csv.reader(text.splitlines()[:40], delimiter=max(",;\t", key=text.count))) for text in texts]


def changed(rows: list[list[str]], others: list[list[list[str]]], rng: random.Random) -> list[list[str]]:
    rows = [list(row) or [""] for row in rows]
    for _ in range(rng.choice([0, 1, 1, 2, 3, 6])):
        at = rng.randrange(len(rows))
        column, pair = rng.randrange(len(rows[at])), rng.choices(CELLS, k=rng.choice([1, 2, 3]))
        match rng.randrange(9):
            case 0 | 1:
                rows[at][column] = pair[0]
            case 2:
                rows[0][column % len(rows[0])] = rng.choice(HEADINGS)
            case 3:
                rows = [[*rows[0], rng.choice(HEADINGS)], *([*row, rng.choice(pair)] for row in rows[1:])]
            case 4:
                rows = [rows[0], *([*row[:column], rng.choice(pair), *row[column + 1 :]] for row in rows[1:])]
            case 5:
                rows.insert(rng.randrange(len(rows) + 1), list(rng.choice([rows[at], [""], pair])))
            case 6:
                rows = rng.choice([rows[: at + 1], rows[at:], rows[:at] + rows[at + 1 :]]) or rows
            case 7:
                rows = [row[:column] + row[column + 1 :] or [""] for row in rows]
            case 8:
                rows += [[""], *(list(row) or [""] for row in rng.choice(others))]
    return rows


def saved(rows: list[list[str]], rng: random.Random) -> bytes:
    csv.writer(text := io.StringIO(), delimiter=rng.choice(",,,;\t|")).writerows(rows)
    data = text.getvalue().encode(rng.choice(["utf-8"] * 6 + ["utf-16", "cp1252"]), "replace")
    try:
        match rng.randrange(16):
            case 0:
                data = workbook(first=rows, second=rows[: rng.randrange(len(rows) + 1)])
            case 1:
                data = pd.read_csv(io.BytesIO(data), sep=None, engine="python").to_parquet()
            case 2:
                data = gzip.compress(data)
            case 3:
                with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                    archive.writestr("inner.csv", data)
                data = file.getvalue()
    except (ValueError, OverflowError, csv.Error, IllegalCharacterError):
        pass  # these rows cannot be saved that way
    for _ in range(rng.choice([0] * 6 + [1, 1, 5])):
        at = rng.randrange(len(data) + 1)
        data = rng.choice([data[:at], data[:at] + rng.randbytes(1) + data[at + 1 :], data[:at] + b'"' + data[at:]])
    return data


def attempt(files: list[tuple[str, bytes]], options: dict) -> bool:
    start = time.process_time()
    counts = read(*files, **options)
    assert time.process_time() - start < SLOW, "slow"
    assert_sound(counts)
    if len(counts.table):
        exported = counts.table.assign(outdated=False)  # a file is not behind itself
        assert read(("cleaned.csv", to_csv(counts))).table.equals(exported), "reads back differently"
        analyze(counts)
    return len(counts.table) > 0


def main(seconds: int = 600, seed: int = 0) -> int:
    warnings.simplefilter("error", RuntimeWarning)
    rng, tables, folder = random.Random(seed), seeds(), Path(tempfile.mkdtemp(prefix="betaboard-fuzz-"))
    results: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        rows = rng.choice(tables)
        files = [(f"{n}.csv", saved(changed(rows, tables, rng), rng)) for n in range(rng.choice([1, 1, 1, 2]))]
        options = rng.choice(OPTIONS)
        if rng.random() < 0.1 and (header := [name for name in rows[0] if name.strip()]):
            options = {"mapping": {role: rng.choice(header) for role in rng.sample(ROLES, 2)}}
        try:
            results["counts" if attempt(files, options) else "a message"] += 1
        except Exception as error:
            place = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame[0]][
                -1
            ]
            failures[kind := f"{Path(place.filename).stem}-{place.lineno}"] += 1
            if failures[kind] == 1:
                for name, data in files:
                    (folder / f"{kind}-{name}").write_bytes(data)
                print(f"{kind}: {error!r:.150} with {options}", flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{results['counts']:,} inputs gave counts and {results['a message']:,} a message, within {peak:.0f} MB.")
    print(f"{failures.total():,} failed. See {folder}" if failures else "None failed.")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
