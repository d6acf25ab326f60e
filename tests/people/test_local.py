import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from core.people import local
from core.reading import read
from tests.workspace.people import MAPPING, assert_same_tables, awkward_people


def test_duckdb_reaches_no_extension_and_no_file(tmp_path):
    (tmp_path / "other.csv").write_text("a,b\n1,2")
    with local.connected() as connection:
        names = ("autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access")
        assert not any(connection.execute("SELECT current_setting(?)", [name]).fetchone()[0] for name in names)
        with pytest.raises(duckdb.PermissionException):
            connection.cursor().execute("SELECT * FROM read_csv(?)", [str(tmp_path / "other.csv")])


def test_what_is_spilled_is_private_and_is_deleted_even_after_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ZeroDivisionError), local.connected() as connection:
        connection.execute("SET memory_limit = '16MiB'")
        connection.execute("CREATE TEMP TABLE ids AS SELECT hash(n) AS id FROM range(4000000) AS numbers(n)")
        [folder] = Path(tmp_path).iterdir()
        assert list(folder.iterdir())
        assert not folder.stat().st_mode & 0o077
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_too_little_memory_is_a_refusal(monkeypatch):
    monkeypatch.setitem(local.SETTINGS, "memory_limit", "200KiB")
    counts = read(("people.csv", awkward_people(3000, seed=1).to_csv(index=False).encode()), mapping=MAPPING)
    assert counts.table.empty
    assert "more memory" in counts.problems["problem"][0]


@pytest.mark.parametrize(
    ("dropped", "roles"),
    [
        ([], {"date": "seen", "segment": "device"}),
        (["user_id"], {"date": "seen"}),
        (["test"], {"metric": "device"}),
        ([], {"events": "basket", "exposure": "hours"}),
    ],
)
def test_slices_give_what_the_whole_table_gives_and_the_same_digits_each_time(monkeypatch, dropped, roles):
    people = awkward_people(3000, seed=2).drop(columns=dropped).assign(owner="Growth")
    people["hours"] = 1 + people.index % 7
    people["revenue"] += 1e6
    source = ("people.csv", people.to_csv(index=False).encode())
    mapping = {role: column for role, column in (MAPPING | roles).items() if column not in dropped}
    whole = read(source, mapping=mapping)
    monkeypatch.setattr(local, "SLICE_ROWS", 500)
    sliced = read(source, mapping=mapping)
    assert len(whole.table)
    assert_same_tables(sliced.table, whole.table, rtol=1e-9)
    pd.testing.assert_frame_equal(sliced.problems, whole.problems)
    assert sliced.notes == whole.notes
    assert read(source, mapping=mapping).digest == sliced.digest
