from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa

from core.domain.counts import Counts
from core.reading import read
from core.workspace import database
from core.workspace.errors import TeamError
from core.workspace.saved import together
from core.workspace.store import MOST_LAYERS, Store
from tests.workspace.samples import EDITOR, STRANGER, VIEWER, conversions, daily, save, totals


@pytest.fixture
def store(where):
    return Store(where)


def shown(store):
    return together([data_set.content for data_set in store.read().data_sets.values()])


def history(store, name="a.csv"):
    return [version.action for version in reversed(store.read().data_sets[name].versions)]


@pytest.mark.parametrize("case", ["odd_names", "one_bad_row", "billion", "cumulative", "revenue", "per_user"])
def test_counts_come_back_exactly_after_a_restart(where, cases, case):
    counts = read(cases / f"{case}.csv")
    save(Store(where), "it's ü.csv", counts)
    [again] = Store(where).read().data_sets["it's ü.csv"].content.layers.values()
    pd.testing.assert_frame_equal(again.table, counts.table, check_exact=True)
    pd.testing.assert_frame_equal(again.problems, counts.problems)
    assert again.notes == counts.notes


def test_each_save_is_a_version_and_any_can_be_restored(store):
    save(store, "a.csv", totals(Button=110))
    save(store, "a.csv", totals(Button=150))
    assert conversions(shown(store)) == {"Button": 150}
    assert conversions(together([store.read().data_sets["a.csv"].previous])) == {"Button": 110}
    store.restore(EDITOR, "a.csv", 1)
    assert conversions(shown(store)) == {"Button": 110}
    store.restore(EDITOR, "a.csv", 2)
    assert conversions(shown(store)) == {"Button": 150}
    assert history(store) == ["Uploaded", "Uploaded", "Restored version 1", "Restored version 2"]


def test_saving_the_same_file_twice_changes_nothing(store):
    save(store, "a.csv", totals(Button=110))
    before = store.read()
    save(store, "a.csv", totals(Button=110))
    assert store.read() is before


def test_a_file_saved_again_wins_back_its_experiments(store):
    for name, number in [("a.csv", 110), ("b.csv", 120), ("a.csv", 110)]:
        save(store, name, totals(Button=number))
    assert conversions(shown(store)) == {"Button": 110}


def test_a_newer_export_replaces_only_the_days_that_overlap(store):
    save(store, "a.csv", daily(range(1, 8), 10))
    save(store, "a.csv", daily(range(6, 13), 20))
    save(store, "a.csv", daily(range(12, 15), 30))
    by_day = shown(store).table.query("variant == 'B'").sort_values("date")["conversions"]
    assert list(by_day) == [10] * 5 + [20] * 6 + [30] * 3


def test_experiments_missing_from_a_newer_file_stay_until_dropped(store):
    save(store, "a.csv", totals(Button=110, Price=120))
    save(store, "a.csv", totals(Button=130))
    assert conversions(shown(store)) == {"Button": 130, "Price": 120}
    store.keep_newest(EDITOR, "a.csv")
    assert conversions(shown(store)) == {"Button": 130}


def test_old_rows_never_overtake_newer_ones_in_another_data_set(store):
    save(store, "a.csv", totals(Button=110))
    save(store, "b.csv", totals(Button=120))
    save(store, "a.csv", totals(Price=130))
    store.confirm_split(EDITOR, [("Price", "A", 1), ("Price", "B", 1)])
    assert conversions(shown(store)) == {"Button": 120, "Price": 130}


def test_a_long_run_of_exports_is_merged_without_changing_a_figure(store):
    save(store, "a.csv", totals(Button=110, Price=120))
    save(store, "b.csv", totals(Button=130))
    for day in range(1, 10):
        save(store, "a.csv", daily([day, day + 1], day))
    assert len(store.read().data_sets["a.csv"].content.layers) <= MOST_LAYERS + 1
    assert conversions(shown(store)) == {"Button": 130, "Price": 120, "Banner": sum(range(1, 10)) + 9}


def test_a_correction_leaves_nothing_of_the_misreading(store):
    save(store, "a.csv", totals(Price=120))
    save(store, "a.csv", totals(Misread=1), source="file", header="columns")
    save(store, "a.csv", totals(Button=110), source="file", header="columns", corrections='{"goal": "lower"}')
    assert conversions(shown(store)) == {"Price": 120, "Button": 110}
    assert conversions(together([store.read().data_sets["a.csv"].previous])) == {"Price": 120}
    assert store.read().corrections == {"columns": '{"goal": "lower"}'}
    assert history(store) == ["Uploaded", "Uploaded", "Corrected"]


def test_a_confirmed_split_carries_on_while_it_covers_the_variants(store):
    save(store, "a.csv", totals(Button=110, Price=120))
    store.confirm_split(EDITOR, [("Button", "A", 90), ("Button", "B", 10), ("Unsaved", "A", 1)])
    save(store, "a.csv", totals(Button=130))
    save(store, "later.csv", totals(Button=140))
    planned = shown(store).table.dropna(subset="allocation")
    assert planned[["experiment", "variant", "allocation"]].to_numpy().tolist() == [
        ["Button", "A", 90],
        ["Button", "B", 10],
    ]
    save(store, "later.csv", Counts(totals(Button=150).table.assign(allocation=[30.0, 70.0])))
    assert list(shown(store).table["allocation"].dropna()) == [30, 70]
    save(store, "later.csv", Counts(totals(Button=150).table.replace({"variant": {"B": "C"}})))
    assert shown(store).table["allocation"].isna().all()


def test_a_removed_data_set_leaves_the_dashboard_and_can_come_back(store):
    save(store, "a.csv", totals(Button=110))
    save(store, "a.csv", totals(Price=120))
    store.withdraw(EDITOR, "a.csv")
    assert shown(store).table.empty
    assert store.read().data_sets["a.csv"].previous is None
    store.restore(EDITOR, "a.csv", 2)
    assert conversions(shown(store)) == {"Button": 110, "Price": 120}


def test_delete_erases_every_version_but_none_that_was_not_seen(store):
    save(store, "other.csv", totals(Price=120))
    save(store, "a.csv", totals(Button=110), header="columns")
    seen = store.read().data_sets["a.csv"].latest.id
    save(store, "a.csv", totals(Button=130))
    with pytest.raises(TeamError, match="nothing was deleted"):
        store.delete(EDITOR, "a.csv", seen=seen)
    store.delete(EDITOR, "a.csv", seen=store.read().data_sets["a.csv"].latest.id)
    assert list(store.read().data_sets) == ["other.csv"]
    assert not store.read().corrections
    with pytest.raises(TeamError, match="deleted"):
        store.restore(EDITOR, "a.csv", 1)


def test_deleted_data_leaves_no_trace_in_the_file(tmp_path):
    store = Store(file := tmp_path / "betaboard.sqlite")
    save(store, "merger.csv", totals(Button=110))
    assert b"merger" in file.read_bytes()
    store.delete(EDITOR, "merger.csv", seen=store.read().data_sets["merger.csv"].latest.id)
    assert b"merger" not in file.read_bytes()
    assert b"PAR1" not in file.read_bytes()


def test_nothing_about_a_person_is_stored(store):
    rows = "".join(f"person{at}@example.com,{'AB'[at % 2]},{int(at % 3 == 0)}\n" for at in range(500))
    text = f"user_id,variant,converted\n{rows}person0@example.com,B,1\nperson1@example.com,B,0\n"
    save(store, "people.csv", read(("people.csv", text.encode())))
    [counts] = store.read().data_sets["people.csv"].content.layers.values()
    assert len(counts.table) == 2
    assert "example.com" not in counts.table.to_csv() + counts.problems.to_csv() + str(counts.notes)


def test_the_latest_decision_stands_until_undone(store):
    store.decide(EDITOR, "Button", "stopped")
    store.decide(EDITOR, "Button", "shipped", "B", "Live since Monday")
    store.decide(EDITOR, "Price", "stopped")
    store.decide(EDITOR, "Price", None)
    standing = store.read().decisions.drop(columns="at")
    assert standing.to_numpy().tolist() == [["Button", "shipped", "B", "Live since Monday", EDITOR.email]]
    with pytest.raises(TeamError, match="Choose"):
        store.decide(EDITOR, "Button", "shipped")


@pytest.mark.parametrize("who", [VIEWER, STRANGER])
def test_only_an_editor_can_write(store, who):
    save(store, "a.csv", totals(Button=110))
    before = store.read()
    for write in [
        lambda: store.save(who, "a.csv", totals(Button=1), source="other"),
        lambda: store.keep_newest(who, "a.csv"),
        lambda: store.withdraw(who, "a.csv"),
        lambda: store.restore(who, "a.csv", 1),
        lambda: store.delete(who, "a.csv", seen=before.data_sets["a.csv"].latest.id),
        lambda: store.confirm_split(who, [("Button", "A", 9), ("Button", "B", 1)]),
        lambda: store.decide(who, "Button", "stopped"),
        lambda: store.define(who, {"metrics": {"conversions": {"goal": "lower"}}}),
    ]:
        with pytest.raises(TeamError, match="Only an editor"):
            write()
    assert store.read() is before


def test_a_newer_schema_is_refused_untouched(where, store):
    save(store, "a.csv", totals(Button=110))
    engine = sa.create_engine(f"sqlite:///{where}" if isinstance(where, Path) else database.address(where))
    with engine.begin() as connection:
        connection.execute(database.state.update().values(schema_version=database.SCHEMA + 1))
        database.decisions.drop(connection)

    def everything():
        with engine.connect() as connection:
            names = sa.inspect(connection).get_table_names()
            return {name: connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names}

    before = everything()
    for attempt in (Store(where).read, lambda: save(store, "a.csv", totals(Button=120))):
        with pytest.raises(TeamError, match="newer Betaboard"):
            attempt()
    assert everything() == before
