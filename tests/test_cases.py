"""Small files with their right answers, through the command line.

A case may give `options`, the `exit` status, words that its `message_has`, a number of result `rows`, and rows to
`expect`. With `asks` only a question is right, and with `or_asks` a question is right too. Any other is asked nothing.
A `tolerance` is for answers that another method gave, and a flag after "!" must be absent.
"""

import json
from pathlib import Path

import pytest

from core.cli.main import main

FOLDER = Path(__file__).parent / "cases"
CASES = [case for path in sorted(FOLDER.glob("*.json")) for case in json.loads(path.read_text(encoding="utf-8"))]
NAMES = ("experiment", "metric", "variant")


def agrees(column, found, row, case):
    wanted, rough = row[column], case.get("tolerance")
    if column == "flags":
        return (wanted.lstrip("!") in found.split(";")) != wanted.startswith("!")
    if isinstance(wanted, list):
        return found in wanted
    if not isinstance(wanted, float):
        return found == wanted
    if column.startswith("p_"):
        return found == pytest.approx(wanted, abs=rough or 1e-6)
    if column == "expected_loss":  # a difference of near-equal means, so it is judged on their scale
        return found == pytest.approx(wanted, abs=1e-6 * (abs(row["estimate"]) + wanted))
    if column.startswith("lift"):
        return found == pytest.approx(wanted, abs=(rough or case.get("lift_tolerance", 1e-4)) * (1 + wanted))
    return found == pytest.approx(wanted, rel=rough if rough and column not in ("sample_size", "observed") else 1e-6)


def is_meant(row, wanted):
    """A metric's name need only hold the word. A row that names no variant goes by its size."""
    keys = [
        "experiment",
        "variant" if "variant" in wanted else "sample_size",
        *([] if "metric" in wanted else ["role"]),
    ]
    same = all(row[key] == wanted[key] for key in keys if key in wanted)
    return same and wanted.get("metric", "").lower() in row["metric"].lower()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["files"][0])
def test_case(case, capsys, monkeypatch):
    monkeypatch.chdir(FOLDER)
    status = main(["analyze", *case["files"], *case.get("options", []), "--format", "json"])
    output, errors = capsys.readouterr()
    rows = json.loads(output)["variants"] if output else []
    asked = (status == 2 and "betaboard analyze:" not in errors) or any(
        row["verdict"] == "needs_answer" for row in rows
    )
    if case.get("asks") or (asked and case.get("or_asks")):
        assert asked
        return

    assert status == case.get("exit", 0)
    assert not [
        word for word in case.get("message_has", []) if word not in errors.lower().replace(case["files"][0], "")
    ]
    if "rows" in case:
        assert len(rows) == case["rows"]
    if case["area"] != "meaning" and status != 2:
        assert not asked
    for wanted in case["expect"]:
        faults = [
            {column: row[column] for column in wanted.keys() - NAMES if not agrees(column, row[column], wanted, case)}
            for row in rows
            if is_meant(row, wanted)
        ]
        assert {} in faults, wanted
