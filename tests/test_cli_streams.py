"""The command in a scheduled job: pipes, closed streams and a disk that fills up."""

import gzip
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from core.cli.main import main

resource = pytest.importorskip("resource", reason="needs POSIX")
ROOT = Path(__file__).parents[1]


def betaboard(*arguments, before=None, **streams):
    """`before` runs in the new process, ahead of Python."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = [sys.executable, "-B", "-m", "core", "analyze", *arguments]
    return subprocess.run(command, cwd=ROOT, env=variables, preexec_fn=before, **streams)


def test_a_write_that_fails_part_way_leaves_the_old_file(cases, tmp_path):
    (report := tmp_path / "report.json").write_text("last week")
    done = betaboard(
        cases / "button.csv", "--output", report, before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    )
    assert report.read_text() == "last week"
    assert list(tmp_path.iterdir()) == [report]
    assert done.returncode == 2
    assert f"{report} cannot be written: file too large" in done.stderr.decode()


def test_a_file_is_replaced_through_its_link_and_stays_private(cases, tmp_path):
    (report := tmp_path / "report.json").touch(0o600)
    (link := tmp_path / "latest.json").symlink_to(report)
    assert main(["analyze", str(cases / "button.csv"), "--output", str(link)]) == 0
    assert link.is_symlink()
    assert json.loads(report.read_text())["experiments"]
    assert stat.S_IMODE(report.stat().st_mode) == 0o600


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_output_may_name_a_stream(cases, name):
    assert json.loads(betaboard(cases / "button.csv", "--format=json", "--output", name).stdout)["experiments"]


@pytest.mark.parametrize("form", ["table", "xlsx"])
def test_a_closed_output_gets_a_sentence(cases, form):
    done = betaboard(cases / "button.csv", "--format", form, before=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (2, b"betaboard analyze: Standard output is closed.\n")


def test_an_output_that_takes_nothing_gets_one_sentence(cases):
    with (cases / "button.csv").open("rb") as read_only:
        done = betaboard(cases / "button.csv", stdout=read_only)
    assert done.returncode == 2
    assert done.stderr == b"betaboard analyze: Standard output cannot be written: bad file descriptor.\n"


@pytest.mark.parametrize("streams", [["stdout"], ["stdout", "stderr"]])
def test_a_reader_that_has_left_is_no_failure(cases, streams):
    reading, writing = os.pipe()
    os.close(reading)
    done = betaboard(cases / "one_bad_row.csv", **dict.fromkeys(streams, writing))
    os.close(writing)
    assert done.returncode == 1  # an experiment was left out
    assert b"BrokenPipe" not in (done.stderr or b"")


def test_remarks_stay_out_of_the_results_when_standard_error_is_closed(cases):
    done = betaboard(cases / "one_bad_row.csv", "--format=json", before=lambda: os.close(2))
    assert json.loads(done.stdout)["problems"]


def test_a_dash_reads_standard_input_like_the_file(cases, capsys):
    file = cases / "button.csv"
    main(["analyze", str(file), "--format=json"])
    piped = betaboard("-", "--stdin-name", file.name, "--format=json", input=gzip.compress(file.read_bytes()))
    assert json.loads(piped.stdout) == json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("arguments", "streams", "words"),
    [
        (["-"], {"input": b""}, b"stdin: The file is empty"),
        (["-", "-"], {"input": b""}, b"only once"),
        (["-"], {"before": lambda: os.close(0)}, b"Standard input is closed"),
    ],
)
def test_standard_input_that_cannot_be_read_gets_a_sentence(arguments, streams, words):
    done = betaboard(*arguments, **streams)
    assert (done.returncode, done.stdout) == (2, b"")
    assert words in done.stderr
