"""`betaboard save` and `betaboard undo`, as a scheduled job runs them."""

import json

import pytest

from core.cli.main import main
from tests.workspace.exports import totals, visitors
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


def test_several_files_are_saved_oldest_first_and_undone_together(run, tmp_path):
    run("save", "export.csv", content=csv(Price=101))
    names = {"hero (1).csv": 14, "hero.csv": 7}
    for name, days in names.items():
        (tmp_path / name).write_text(totals(range(1, days + 1), named=False))
    assert run("save", *names)[0] == 0
    assert saved(run, "sample_size") == {"Price": 2000, "hero": visitors(range(1, 15))}
    run("undo")
    assert saved(run, "sample_size") == {"Price": 2000}


def test_a_question_about_one_of_several_files_stores_none_of_them(run, tmp_path):
    (tmp_path / "unknown.csv").write_text("who,foo,bar\nold,1200,60\nnew,1250,75\n")
    assert run("save", "export.csv", "unknown.csv", content=csv(Price=101))[0] == 2
    assert saved(run) == {}
    mapping = ["--map=variant=who", "--map=visitors=foo", "--map=conversions=bar"]
    assert run("save", "export.csv", "unknown.csv", *mapping)[0] == 0
    assert saved(run, "sample_size") == {"Price": 2000, "unknown": 2450}


def test_a_file_that_fits_two_namesakes_is_told_which_it_updates(run):
    for days in (10, 4):
        run("save", "export.csv", content=totals(range(1, days + 1), named=False).encode())
    status, _, errors = run("save", "export.csv", content=totals(range(1, 13), named=False).encode())
    assert status == 2 and "--into 'export (2)'" in errors
    assert run("save", "export.csv", "--into", "export")[0] == 0
    assert saved(run, "sample_size") == {"export": visitors(range(1, 13)), "export (2)": visitors(range(1, 5))}
