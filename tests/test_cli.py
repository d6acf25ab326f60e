import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from core.cli.main import main

CASES = json.loads((Path(__file__).parent / "cases" / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def run(capsys, cases, monkeypatch):
    monkeypatch.chdir(cases)

    def call(*arguments):
        try:
            status = main(["analyze", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return call


def near(column, row, lift_tolerance):
    wanted = row[column]
    if column.startswith("p_"):
        return pytest.approx(wanted, abs=1e-6)
    if column == "expected_loss":
        return pytest.approx(wanted, abs=1e-6 * (abs(row["estimate"]) + wanted))
    if column.startswith("lift"):
        return pytest.approx(wanted, abs=lift_tolerance * (1 + wanted))
    return pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["files"][0])
def test_worked_case(case, run):
    status, output, errors = run(*case["files"], "--format", "json")
    assert status == case.get("exit", 0)
    for word in case.get("message_has", []):
        assert word in errors.lower().replace(case["files"][0], "")
    rows = json.loads(output)["variants"] if output else []
    assert len(rows) == case.get("rows", len(rows))
    for wanted in case["expect"]:
        keys = {key: wanted[key] for key in ("experiment", "metric", "variant") if key in wanted}
        [row] = [row for row in rows if keys.items() <= row.items()]
        for column, value in wanted.items():
            if column == "flags":
                assert value in row[column].split(";")
            elif isinstance(value, list):
                assert row[column] in value
            else:
                assert row[column] == (
                    near(column, wanted, case.get("lift_tolerance", 1e-4)) if isinstance(value, float) else value
                )


def test_formats_agree(run, tmp_path):
    document = json.loads(run("three_arms.csv", "--format", "json")[1])
    assert list(document) == ["variants", "experiments", "questions", "problems"]
    table = pd.read_csv(io.StringIO(run("three_arms.csv", "--format", "csv")[1]))
    assert table["p_best"].tolist() == [row["p_best"] for row in document["variants"]]
    assert document["experiments"][0]["reason"] in run("three_arms.csv")[1]
    for ending, start in {"xlsx": b"PK", "html": b"<!doctype", "csv": b"\xef\xbb\xbfexperiment"}.items():
        assert run("three_arms.csv", "--output", tmp_path / f"out.{ending}")[:2] == (0, "")
        assert (tmp_path / f"out.{ending}").read_bytes().startswith(start)


def test_options_reach_the_analysis(run, tmp_path):
    (tmp_path / "s.toml").write_text("bar = 0.95\n")
    assert "Ship “B”" in run("borderline.csv", "--settings", tmp_path / "s.toml")[1]
    assert "Settings changed: decision bar 95%" in run("borderline.csv", "--set", "bar=0.95")[1]
    assert "Ship “B”" in run("half_lost.csv", "--split", "2/1")[1]
    assert "Ship “control”" in run("clear_loser.csv", "--control", "B")[1]
    assert "Ship “B”" in run("clear_loser.csv", "--goal", "lower")[1]
    assert "changes refund by +104%" in run("guardrail.csv", "--primary", "refund")[1]
    assert "1,963" in run("two_days.csv", "--rows", "cumulative")[1]
    assert len(json.loads(run("daily.csv", "--show", "history", "--format", "json")[1])["history"]) == 20
    assert "srm" in run("half_lost.csv", "--show", "checks")[1]
    assert run("waiting_units.csv", "--experiment", "hours")[1].startswith("1 experiment")
    for form in ("table", "csv", "json", "html", "chat"):
        assert run("button.csv", "--verdict", "ship", "--format", form)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "absent.csv"),
        (["button.csv", "--set", "bar=95"], "bar should be less than or equal to 0.99999"),
        (["button.csv", "--set", "colour=1"], "no setting called colour"),
        (["button.csv", "--set", "priors=[1]"], "priors should be a valid dictionary"),
        (["button.csv", "--settings", "absent.toml"], "absent.toml"),
        (["button.csv", "--map", "variant"], "equals sign"),
        (["button.csv", "--primary", "sales"], "no metric sales"),
        (["button.csv", "--experiment", "other"], "no experiment other"),
        (["button.csv", "--output", "button.csv"], "would overwrite"),
    ],
)
def test_a_mistake_gets_a_sentence(run, arguments, words):
    status, output, errors = run(*arguments)
    assert (status, output) == (2, "")
    assert words in errors


def test_the_library_needs_no_streamlit():
    modules = "core.cli.main, core.present.reports.page, core.workspace.store"
    script = f"import sys, {modules}; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
