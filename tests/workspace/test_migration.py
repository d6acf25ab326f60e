"""What the released Betaboard stored opens whole."""

import gzip
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from core.reading import Corrections
from core.workspace.errors import TeamError
from core.workspace.store import Store, database, tables
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.workspace import exports
from tests.workspace.samples import EDITOR, conversions, save, shown, totals
from tests.workspace.test_failures import killed_after

HERE = Path(__file__).parent
# Both were written by the released code. The second has 18 versions of 7 data sets, with every kind of change.
PLAIN = (HERE / "schema_1.sqlite").read_bytes()
BUSY = gzip.decompress((HERE / "schema_1_busy.sqlite.gz").read_bytes())


def filled(where, content, script, tmp_path):
    file = where if isinstance(where, Path) else tmp_path / "source.sqlite"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    if file is not where:
        with closing(sqlite3.connect(file)) as source, psycopg.connect(where) as target:
            target.execute((HERE / script).read_text())
            for (table,) in source.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                flags = [kind == "BOOLEAN" for _, _, kind, *_ in source.execute(f"PRAGMA table_info({table})")]
                for row in source.execute(f"SELECT * FROM {table}"):
                    values = [bool(value) if flag else value for value, flag in zip(row, flags, strict=True)]
                    target.execute(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(row))})", values)
    return where


def in_format_1(where, content, tmp_path):
    return filled(where, content, "schema_1.sql", tmp_path)


@pytest.fixture
def old(where, tmp_path):
    return in_format_1(where, PLAIN, tmp_path)


def everything(where):
    url = f"sqlite:///{where}" if isinstance(where, Path) else database.address(where)
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        names = sa.inspect(connection).get_table_names()
        return {name: connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names}


def test_format_1_opens_whole_and_takes_new_imports_and_definitions(old):
    store = Store(old)
    saved = store.read()
    assert conversions(shown(store)) == {"Button": 130, "Price": 120}
    assert conversions(saved.ledger.previous) == {"Button": 110, "Price": 120}
    assert list(shown(store).table["allocation"].dropna()) == [90, 10]
    assert saved.corrections_for(saved.ledger.imports[-1].header)[0].goal == "higher"
    assert saved.decisions[["experiment", "decision", "variant"]].to_numpy().tolist() == [["Price", "shipped", "B"]]
    save(store, "a.csv", totals(Button=140))
    store.define(EDITOR, {"metrics": {"conversions": {"margin": 0.02}}})
    assert conversions(shown(Store(old))) == {"Button": 140, "Price": 120}
    assert Store(old).read().definitions.metrics["conversions"].margin == 0.02


def test_a_busy_one_shows_what_it_showed_and_every_version_can_be_restored(where, tmp_path):
    store = Store(in_format_1(where, BUSY, tmp_path))
    as_released = {"Banner": 35, "Button": 130, "Footer": 140, "Menu": 170, "Price": 125, "Search": 150}
    assert conversions(shown(store)) == as_released
    assert shown(store).table.query("allocation > 0")["allocation"].tolist() == [90, 10]
    assert shown(store).table["goal"].isna().all()
    assert list(store.read().decided) == ["button"]
    assert store.read().corrections_for("h")[0].decimal == "."

    earlier = {each.name: each.id for each in store.read().ledger.imports if ", version " in each.name}
    assert len(earlier) == 18 - 6  # the other data set was removed, so all its versions are earlier ones
    for name in ("gone.csv, version 1", "back.csv, version 2"):
        store.restore(EDITOR, earlier[name])
    assert conversions(shown(store)) == as_released | {"Removed": 160, "Menu": 180, "Extra": 190}


def test_a_local_file_is_copied_first(tmp_path):
    file = in_format_1(tmp_path / "betaboard.sqlite", PLAIN, tmp_path)
    before = everything(file)
    Store(file).read()
    assert everything(tmp_path / "betaboard.format-1.sqlite") == before != everything(file)


def test_a_migration_that_is_killed_part_way_leaves_format_1_as_it_was(old):
    before = everything(old)
    for statement in ("INSERT INTO betaboard_imports", "DROP TABLE"):
        killed_after(statement, old, totals(Button=1))
        assert everything(old) == before
    assert conversions(shown(Store(old))) == {"Button": 130, "Price": 120}


def test_several_apps_can_open_it_at_once(old):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(lambda store: conversions(shown(store)), [Store(old) for _ in range(4)]))
    assert opened == [{"Button": 130, "Price": 120}] * 4
    assert everything(old)["betaboard_state"][0].schema_version == tables.SCHEMA


def test_a_migration_that_fails_leaves_format_1_as_it_was(old, monkeypatch):
    before, migrate = everything(old), database.MIGRATIONS[1]

    def fill_the_disk(connection):
        migrate(connection)
        raise OSError("No space left on device")

    monkeypatch.setitem(database.MIGRATIONS, 1, fill_the_disk)
    with pytest.raises(TeamError):
        Store(old).read()
    assert everything(old) == before


def in_format_2(where, tmp_path):
    """The file was written by the released code, and the script is its tables as that code makes them in PostgreSQL."""
    return filled(where, gzip.decompress((HERE / "schema_2.sqlite.gz").read_bytes()), "schema_2.sql", tmp_path)


def test_format_2_opens_whole_and_takes_more_days(where, tmp_path):
    before = everything(in_format_2(where, tmp_path))
    killed_after("CREATE TABLE betaboard_notes", where, totals(Button=1))
    assert everything(where) == before

    visit = Visit(Workspace(database=where), EDITOR)
    assert visit.board().experiments.set_index("experiment")["sample_size"]["t"] == exports.visitors(range(1, 21))
    assert (visit.decision_on("Price").note, visit.ledger.archived) == ("Paid back in a week", ["Banner"])
    assert visit.layers.current.metrics["conversions"].margin == 0.02
    after = everything(where)
    assert all(after[name] == rows for name, rows in before.items() if name != "betaboard_state")
    assert not isinstance(where, Path) or everything(where.with_name("betaboard.format-2.sqlite")) == before

    [pending] = visit.intake.prepare([("day.csv", exports.daily([21]).encode())], Corrections())
    visit.intake.save_all([pending.upload])
    assert visit.board().experiments.set_index("experiment")["sample_size"]["t"] == exports.visitors(range(1, 22))
