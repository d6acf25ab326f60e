"""What the released Betaboard stored opens whole."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from core.reading import Corrections
from core.workspace import database
from core.workspace.errors import TeamError
from core.workspace.saved import together
from core.workspace.store import Store
from tests.workspace.samples import EDITOR, conversions, save, totals

FORMAT_1 = Path(__file__).with_name("schema_1.sqlite")


@pytest.fixture
def old(where):
    """A database of each kind, in format 1."""
    if isinstance(where, Path):
        where.parent.mkdir()
        return Path(shutil.copy(FORMAT_1, where))
    with closing(sqlite3.connect(FORMAT_1)) as source, psycopg.connect(where) as target:
        target.execute(FORMAT_1.with_suffix(".sql").read_text())
        for table in ("betaboard_state", "betaboard_versions", "betaboard_decisions"):
            for row in source.execute(f"SELECT * FROM {table}"):
                target.execute(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(row))})", row)
    return where


def everything(where):
    url = f"sqlite:///{where}" if isinstance(where, Path) else database.address(where)
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        names = sa.inspect(connection).get_table_names()
        return {name: connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names}


def shown(store):
    return together([data_set.content for data_set in store.read().data_sets.values()])


def test_format_1_opens_whole_and_takes_new_versions_and_definitions(old):
    store = Store(old)
    saved = store.read()
    data_set = saved.data_sets["a.csv"]
    assert [version.action for version in data_set.versions] == ["Split confirmed", "Uploaded", "Uploaded"]
    assert conversions(shown(store)) == {"Button": 130, "Price": 120}
    assert conversions(together([data_set.previous])) == {"Button": 110, "Price": 120}
    assert list(shown(store).table["allocation"].dropna()) == [90, 10]
    assert [Corrections.from_json(text).goal for text in saved.corrections.values()] == ["higher"]
    assert saved.decisions[["experiment", "decision", "variant"]].to_numpy().tolist() == [["Price", "shipped", "B"]]
    save(store, "a.csv", totals(Button=140))
    store.define(EDITOR, {"metrics": {"conversions": {"margin": 0.02}}})
    assert conversions(shown(Store(old))) == {"Button": 140, "Price": 120}
    assert Store(old).read().definitions.metrics["conversions"].margin == 0.02


def test_several_apps_can_open_it_at_once(old):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(lambda store: conversions(shown(store)), [Store(old) for _ in range(4)]))
    assert opened == [{"Button": 130, "Price": 120}] * 4
    assert everything(old)["betaboard_state"][0].schema_version == database.SCHEMA


def test_a_migration_that_fails_leaves_format_1_as_it_was(old, monkeypatch):
    before, migrate = everything(old), database.MIGRATIONS[1]

    def fill_the_disk(connection):
        migrate(connection)
        raise OSError("No space left on device")

    monkeypatch.setitem(database.MIGRATIONS, 1, fill_the_disk)
    with pytest.raises(TeamError):
        Store(old).read()
    assert everything(old) == before
