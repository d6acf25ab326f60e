"""`betaboard save` and `betaboard undo`, as a scheduled job runs them."""

import json

import pytest

from core.cli.main import main
from tests.workspace.samples import csv


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BETABOARD_HOME", str(tmp_path / "home"))

    def call(*arguments, content=None):
        if content:
            (tmp_path / "export.csv").write_bytes(content)
        return main(list(arguments)), *capsys.readouterr()

    return call


def saved(run, column="verdict"):
    output = run("analyze", "--saved", "--format", "json")[1]
    return {row["experiment"]: row[column] for row in json.loads(output)["experiments"]} if output else {}


def test_a_weekly_update_says_what_it_did_and_can_be_undone(run, where, monkeypatch):
    if isinstance(where, str):
        monkeypatch.setenv("BETABOARD_DATABASE", where)
    assert run("save", "export.csv", content=csv(Zebra=190, Price=101))[:2] == (
        0,
        "Saved “export.csv”: 2 new.\nNew: “Zebra” and “Price”\n",
    )
    status, output, errors = run("save", "export.csv", content=csv(Zebra=20, Price="#REF!", Banner=99))
    assert status == 1 and "1 updated, 1 new, 1 left out" in output and "experiment Price" in errors
    assert saved(run, "flags") == {"Zebra": "large_lift", "Price": "outdated", "Banner": ""}
    assert run("undo")[0] == 0
    assert saved(run) == {"Zebra": "ship", "Price": "keep_running"}
    assert [run("undo")[0], run("undo")[0], saved(run)] == [0, 2, {}]


def test_a_question_stores_nothing_and_names_the_options_that_answer_it(run):
    run("save", "export.csv", content=csv(Zebra=190))
    status, _, errors = run("save", "export.csv", content=csv(Zebra=40, Price=40).replace(b"1000", b"400"))
    assert status == 2 and "--same" in errors and "--separate" in errors
    assert saved(run, "sample_size") == {"Zebra": 2000}
    assert run("save", "export.csv", "--separate")[0] == 0
    assert saved(run, "sample_size") == {"Zebra": 2000, "Zebra (2)": 800, "Price": 800}


def test_a_mapping_is_remembered_for_its_header(run):
    unknown = b"who,foo,bar\nold,1200,60\nnew,1250,75\n"
    assert run("save", "export.csv", content=unknown)[0] == 2
    assert run("save", "export.csv", "--map=variant=who", "--map=visitors=foo", "--map=conversions=bar")[0] == 0
    assert run("save", "export.csv", content=unknown.replace(b"12", b"13"))[0] == 0
    assert saved(run, "sample_size") == {"export": 2650}


@pytest.mark.parametrize("arguments", [["save", "absent.csv"], ["undo"]])
def test_a_failure_makes_no_store(run, tmp_path, arguments):
    assert run(*arguments)[0] == 2
    assert not (tmp_path / "home").exists()
