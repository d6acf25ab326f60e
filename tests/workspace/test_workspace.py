import os
import subprocess
import sys

import pytest

from core.workspace.errors import TeamError
from core.workspace.workspace import Workspace
from tests.workspace.samples import EDITOR, STRANGER, VIEWER, conversions, csv, save, totals


def test_files_reload_when_they_change_and_only_then(tmp_path):
    (tmp_path / "sample").mkdir()
    for name in ("sample/x.csv", "README.md", ".hidden.csv", "~$open.csv"):
        (tmp_path / name).write_bytes(csv(Ignored=1))
    workspace = Workspace([tmp_path], skip=tmp_path / "sample")
    assert workspace.counts(VIEWER).table.empty
    (tmp_path / "a.csv").write_bytes(csv(Button=110))
    first = workspace.counts(VIEWER)
    assert conversions(first) == {"Button": 110}
    assert workspace.counts(EDITOR) is first
    (tmp_path / "a.csv").write_bytes(csv(Button=20))
    (tmp_path / "b.csv").write_bytes(csv(Price=120))
    (tmp_path / "c.csv").write_bytes(b"\x00\x01\x02")
    assert conversions(workspace.counts(VIEWER)) == {"Button": 20, "Price": 120}
    assert list(workspace.counts(VIEWER).problems["file"]) == ["c.csv"]
    (tmp_path / "a.csv").unlink()
    assert conversions(workspace.counts(VIEWER)) == {"Price": 120}


@pytest.mark.parametrize(("local", "expected"), [(True, 30), (False, 120)])
def test_locally_the_newer_of_a_file_and_an_upload_wins(tmp_path, local, expected):
    (file := tmp_path / "a.csv").write_bytes(csv(Button=110))
    os.utime(file, (1, 1))
    database = tmp_path / "betaboard.sqlite"
    workspace = Workspace([file], database if local else f"sqlite:///{database}")
    with workspace.writing() as store:
        save(store, "b.csv", totals(Button=120))
    assert conversions(workspace.counts(EDITOR)) == {"Button": 120}
    file.write_bytes(csv(Button=30))
    os.utime(file, (2**33, 2**33))
    assert conversions(workspace.counts(EDITOR)) == {"Button": expected}


def test_a_decision_does_not_disturb_the_counts(where):
    workspace = Workspace(database=where)
    with workspace.writing() as store:
        save(store, "a.csv", totals(Button=110))
        assert store.read().ledger.previous is None
        save(store, "a.csv", totals(Button=120))
    counts, previous = workspace.counts(VIEWER), workspace.saved(VIEWER).ledger.previous
    assert (conversions(counts), conversions(previous)) == ({"Button": 120}, {"Button": 110})
    with workspace.writing() as store:
        store.decide(EDITOR, "Button", "stopped")
    assert workspace.counts(VIEWER) is counts
    assert workspace.saved(VIEWER).ledger.previous is previous
    assert len(workspace.saved(VIEWER).decisions) == 1


def test_a_stranger_can_read_nothing():
    workspace = Workspace()
    readers = [workspace.counts, workspace.store, workspace.files, workspace.saved, workspace.live]
    for reader in [*readers, workspace.updating, lambda who: workspace.refresh(who, "Sheet")]:
        with pytest.raises(TeamError, match="do not have access"):
            reader(STRANGER)


def test_with_no_database_nothing_is_written():
    with pytest.raises(TeamError, match="no database"), Workspace().writing():
        pass


def test_until_something_is_saved_no_file_is_made_and_no_driver_is_loaded(tmp_path):
    arguments = ["-X", "importtime", "-m", "core", "analyze", "--saved"]
    environment = os.environ | {"BETABOARD_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False)
    assert "Nothing is saved yet" in done.stderr
    assert "sqlalchemy" not in done.stderr
    assert not list(tmp_path.iterdir())
