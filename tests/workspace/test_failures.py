"""Nothing is lost or half-written when writers collide, a process dies or the database goes away."""

import multiprocessing
import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Barrier

import pytest
import sqlalchemy as sa

from core.domain.counts import Counts
from core.workspace.errors import TeamError
from core.workspace.store import Store, database
from core.workspace.workspace import Workspace
from tests.workspace.samples import EDITOR, conversions, save, shown, totals


def test_editors_saving_at_once_all_get_their_import(where):
    editors, saves = 4, 5
    start = Barrier(editors)

    def edit(editor):
        store = Store(where)  # its own connections, as in another process; the tables do not exist yet
        files = [totals(**{f"Test {editor}.{turn}": 100 + turn}) for turn in range(saves)]
        start.wait()
        for counts in files:
            save(store, "a.csv", counts)

    with ThreadPoolExecutor(editors) as pool:
        list(pool.map(edit, range(editors)))
    assert len(Store(where).read().ledger.imports) == editors * saves
    assert conversions(shown(Store(where))) == {
        f"Test {editor}.{turn}": 100 + turn for editor in range(editors) for turn in range(saves)
    }


def save_and_die(where, counts, statement):
    def die(connection, cursor, sql, *_):
        if sql.strip().startswith(statement):
            os.kill(os.getpid(), signal.SIGKILL)

    sa.event.listen(sa.Engine, "after_cursor_execute", die)
    save(Store(where), "a.csv", counts)


def killed_after(statement, where, counts):
    process = multiprocessing.get_context("spawn").Process(target=save_and_die, args=(where, counts, statement))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def test_a_process_killed_during_a_save_leaves_what_was_there(where):
    store = Store(where)
    killed_after("CREATE TABLE betaboard_imports", where, totals(Button=100))
    save(store, "a.csv", totals(Button=110))
    before = store.read()
    # Too large for SQLite's cache, so that part of the save reaches the file.
    large = Counts(totals(Button=120).table, notes=("x" * 5_000_000,))
    killed_after("INSERT INTO betaboard_imports", where, large)
    assert store.read() is before
    save(store, "a.csv", totals(Button=130))
    ledger = Store(where).read().ledger
    assert (conversions(ledger.previous), conversions(ledger.counts)) == ({"Button": 110}, {"Button": 130})


def test_postgresql_crashing_during_a_save_loses_nothing(postgres):
    workspace = Workspace(database=postgres.new_database())
    with workspace.writing() as store:
        save(store, "a.csv", totals(Button=110))
    before = workspace.counts(EDITOR)

    with ExitStack() as outage:

        def crash(connection, cursor, sql, *_):
            if sql.startswith("INSERT INTO betaboard_imports"):
                outage.enter_context(postgres.down())

        sa.event.listen(sa.Engine, "after_cursor_execute", crash)
        outage.callback(sa.event.remove, sa.Engine, "after_cursor_execute", crash)
        with pytest.raises(TeamError, match="cannot be reached"), workspace.writing() as store:
            save(store, "a.csv", totals(Button=120))
        assert workspace.store_status(EDITOR).error == "The database cannot be reached."
        assert workspace.counts(EDITOR) is before

    assert len(store.read().ledger.imports) == 1
    with workspace.writing() as store:
        save(store, "a.csv", totals(Button=130))
    assert conversions(workspace.counts(EDITOR)) == {"Button": 130}
    assert not workspace.store_status(EDITOR).error


def test_a_sqlite_file_that_is_out_of_reach_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "SECONDS", 0.05)
    store = Store(file := tmp_path / "betaboard.sqlite")
    save(store, "a.csv", totals(Button=110))
    before = store.read()
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(TeamError):
            save(store, "a.csv", totals(Button=120))
    assert store.read() is before


def test_a_full_disk_loses_nothing(tmp_path):
    store = Store(file := tmp_path / "betaboard.sqlite")
    save(store, "a.csv", totals(Button=110))

    def leave_no_room(connection, _):
        connection.execute("PRAGMA max_page_count = 1")  # which SQLite raises to the present size

    sa.event.listen(sa.Engine, "connect", leave_no_room)
    try:
        with pytest.raises(TeamError):
            save(store, "a.csv", Counts(totals(Button=120).table, notes=("x" * 100_000,)))
    finally:
        sa.event.remove(sa.Engine, "connect", leave_no_room)
    assert conversions(shown(Store(file))) == {"Button": 110}


def test_a_damaged_file_is_reported_and_left_alone(tmp_path):
    (file := tmp_path / "betaboard.sqlite").write_bytes(b"not a database" * 100)
    workspace = Workspace(database=file)
    assert workspace.store_status(EDITOR).error
    with pytest.raises(TeamError), workspace.writing() as store:
        save(store, "a.csv", totals(Button=110))
    assert file.read_bytes() == b"not a database" * 100
