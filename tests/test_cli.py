import io
import json
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from core.cli.main import main
from core.present.reports.text import TABLES
from core.workspace.store import Store
from tests.workspace.postgres import PASSWORD, running
from tests.workspace.samples import EDITOR, csv, save, totals


@pytest.fixture
def run(capsys, cases, monkeypatch, tmp_path):
    monkeypatch.chdir(cases)
    monkeypatch.setenv("BETABOARD_HOME", str(tmp_path))
    monkeypatch.delenv("BETABOARD_DATABASE", raising=False)

    def call(*arguments):
        try:
            status = main(["analyze", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return call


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
    assert "Settings changed" not in run("borderline.csv", "--settings", tmp_path / "s.toml")[1]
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


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("time", [None, "day", "date"])
def test_every_table_is_shown_in_every_plain_format(run, tmp_path, table, time):
    file = "button.csv"
    if time:
        days = {"day": range(1, 9), "date": [f"2026-03-0{day}" for day in range(1, 9)]}[time]
        rows = (f"{day},{variant},1000,{number}\n" for day in days for variant, number in (("A", 100), ("B", 110)))
        (file := tmp_path / "days.csv").write_text(f"{time},variant,visitors,conversions\n" + "".join(rows))
    shown = {form: run(file, "--rows=daily", "--show", table, "--format", form) for form in ("table", "csv", "json")}
    assert [status for status, _, _ in shown.values()] == [0, 0, 0]
    as_csv = pd.read_csv(io.StringIO(shown["csv"][1]))
    assert list(as_csv) in [line.split() for line in shown["table"][1].splitlines()]
    assert len(json.loads(shown["json"][1])[table]) == len(as_csv)
    if table == "history":
        assert len(as_csv) == (16 if time else 0)


@pytest.mark.parametrize("name", ["Refunds", "Refunds: it's $HOME"])
def test_each_printed_option_answers_its_question_as_promised(run, cases, tmp_path, name):
    (file := tmp_path / "a.csv").write_text((cases / "unmarked_refunds.csv").read_text().replace("Refunds", name))
    answers = json.loads(run(file, "--format", "json")[1])["questions"]
    assert len({answer["verdict"] for answer in answers}) == 2
    for answer in answers:
        assert answer["option"] in run(file)[1]
        assert answer["option"] in run(file, "--show", "questions")[1]
        assert answer["option"] in run(file, "--format", "csv")[2]
        answered = json.loads(run(file, *shlex.split(answer["option"]), "--format", "json")[1])
        assert (answered["experiments"][0]["verdict"], answered["questions"]) == (answer["verdict"], [])


def test_definitions_add_up_from_the_file_and_the_options(run, tmp_path):
    (tmp_path / "s.toml").write_text('[metrics.Refunds]\nrole = "guardrail"\n')
    options = ["--settings", tmp_path / "s.toml", "--define=Refunds:margin=0.9", "--define=Refunds:goal=higher"]
    rows = json.loads(run("unmarked_refunds.csv", *options, "--show=metrics", "--format=json")[1])["metrics"]
    [row] = [row for row in rows if row["metric"] == "Refunds"]
    assert (row["role"], row["goal"], row["margin"]) == ("guardrail", "higher", 0.9)


def test_saved_goes_by_the_saved_definitions_and_does_not_announce_them(run, tmp_path):
    store = Store(tmp_path / "betaboard.sqlite")
    save(store, "a.csv", totals(Zebra=20))
    store.define(EDITOR, {"metrics": {"conversions": {"goal": "lower"}, "Gone": {"role": "guardrail"}}})
    status, output, errors = run("--saved")
    assert (status, errors) == (0, "")
    assert "Ship “B”" in output
    assert "Settings changed" not in output
    assert "Keep “A”" in run("--saved", "--define=conversions:goal=higher")[1]


def decisions(run):
    status, output, _ = run("--saved", "--format", "json")
    assert status == 0
    rows = json.loads(output)["experiments"]
    return {row["experiment"]: (row["verdict"], row["decision"], row["decision_note"]) for row in rows}


def test_saved_gives_the_local_store_and_the_data_files_with_their_decisions(run, tmp_path, monkeypatch):
    store = Store(tmp_path / "betaboard.sqlite")
    save(store, "a.csv", totals(Zebra=190, Okapi=20))
    store.decide(EDITOR, "Zebra", "shipped", "B", "Live since Monday")
    (tmp_path / "b.csv").write_bytes(csv(Price=101))
    monkeypatch.setenv("BETABOARD_DATA", str(tmp_path / "b.csv"))
    assert decisions(run) == {
        "Zebra": ("ship", "shipped", "Live since Monday"),
        "Okapi": ("keep_control", None, None),
        "Price": ("keep_running", None, None),
    }


def test_saved_gives_the_teams_database_and_fails_while_it_is_down(run, tmp_path, monkeypatch, require):
    save(Store(tmp_path / "betaboard.sqlite"), "local.csv", totals(Local=100))
    with running(require) as postgres:
        store = Store(address := postgres.new_database())
        save(store, "a.csv", totals(Okapi=20))
        store.decide(EDITOR, "Okapi", "stopped", note="Worse")
        monkeypatch.setenv("BETABOARD_DATABASE", address)
        assert decisions(run) == {"Okapi": ("keep_control", "stopped", "Worse")}
    monkeypatch.setenv("BETABOARD_DATABASE", f"{address}?application_name=again")  # a workspace that has read nothing
    status, output, errors = run("--saved")
    assert (status, output) == (2, "")
    assert "cannot be reached" in errors
    assert PASSWORD not in errors


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "absent.csv"),
        ([], "name some files or give --saved"),
        (["button.csv", "--saved"], "not both"),
        (["--saved"], "Nothing is saved yet"),
        (["--saved", "--control", "B"], "takes no options for reading"),
        (["button.csv", "--set", 'priors={"conversions":{"typical":5,"strength":9}}'], "prior"),
        (["button.csv", "--set", "bar=95"], "bar should be less than or equal to 0.99999"),
        (["button.csv", "--set", "colour=1"], "no setting called colour"),
        (["button.csv", "--set", "priors=[1]"], "priors should be a valid dictionary"),
        (["button.csv", "--settings", "absent.toml"], "absent.toml"),
        (["button.csv", "--define", "role=guardrail"], "--define takes a metric"),
        (["button.csv", "--define", "conversions:role=boss"], "role should be"),
        (["button.csv", "--define", "conversions:margin=5"], "margin should be less than 1"),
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
