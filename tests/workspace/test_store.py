import tempfile
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from core.reading import Corrections, check, read
from core.workspace.errors import TeamError
from core.workspace.ledger import figures
from core.workspace.ledger.outline import ARM, Outline
from core.workspace.store import Store, database, snapshots, tables
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.workspace import exports
from tests.workspace.samples import EDITOR, STRANGER, VIEWER, conversions, daily, save, shown, totals


@pytest.fixture
def store(where):
    return Store(where)


@pytest.mark.parametrize("case", ["odd_names", "one_bad_row", "billion", "cumulative", "revenue", "per_user"])
def test_counts_come_back_exactly_after_a_restart(where, cases, case):
    counts = read(cases / f"{case}.csv")
    made = save(Store(where), "it's ü.csv", counts)
    again = Store(where).counts_of(made.id)
    for table in (again.table, shown(Store(where)).table):
        pd.testing.assert_frame_equal(table, counts.table, check_exact=True)
    pd.testing.assert_frame_equal(again.problems, counts.problems)
    assert again.notes == counts.notes


def test_a_newer_export_replaces_only_the_days_that_overlap(store):
    save(store, "a.csv", daily(range(1, 8), 10))
    save(store, "a.csv", daily(range(6, 13), 20))
    save(store, "a.csv", daily(range(12, 15), 30))
    by_day = shown(store).table.query("variant == 'B'").sort_values("date")["conversions"]
    assert list(by_day) == [10] * 5 + [20] * 6 + [30] * 3


def test_a_long_run_of_imports_is_read_from_a_checkpoint_and_any_can_still_be_undone(where, store, monkeypatch):
    made = [save(store, "a.csv", daily([day, day + 1], day)) for day in range(1, 20)]
    unpacked = []
    monkeypatch.setattr(snapshots, "unpacked", lambda row: unpacked.append(row) or tables.unpacked(row))
    assert conversions(shown(Store(where))) == {"Banner": sum(range(1, 20)) + 19}
    assert len(unpacked) <= 5
    store.undo(EDITOR, made[4].id)
    assert conversions(shown(Store(where))) == {"Banner": sum(range(1, 20)) + 19 - 1}


def test_two_merged_experiments_in_one_file_do_not_add_up(store):
    save(store, "a.csv", totals(Old=110, New=120))
    store.merge(EDITOR, *(store.read().ledger.named(name).id for name in ("New", "Old")))
    assert conversions(shown(store)) == {"Old": 120}


def test_only_an_import_that_is_undone_can_be_erased_and_it_leaves_no_trace(tmp_path):
    store = Store(file := tmp_path / "betaboard.sqlite")
    made = save(store, "merger.csv", totals(Takeover=110))
    with pytest.raises(TeamError, match="not erased"):
        store.erase(EDITOR, made.id)
    store.undo(EDITOR)
    assert b"merger" in file.read_bytes()
    store.erase(EDITOR, made.id)
    assert not [word for word in (b"merger", b"Takeover", b"PAR1") if word in file.read_bytes()]
    with pytest.raises(TeamError, match="erased"):
        store.restore(EDITOR, made.id)
    with pytest.raises(TeamError, match="no import"):
        store.undo(EDITOR)


def test_nothing_about_a_person_is_stored(store):
    rows = "".join(f"person{at}@example.com,{'AB'[at % 2]},{int(at % 3 == 0)}\n" for at in range(500))
    text = f"user_id,variant,converted\n{rows}person0@example.com,B,1\nperson1@example.com,B,0\n"
    counts = store.counts_of(save(store, "people.csv", read(("people.csv", text.encode()))).id)
    assert len(counts.table) == 2
    assert "example.com" not in counts.table.to_csv() + counts.problems.to_csv() + str(counts.notes)


def test_the_latest_decision_stands_until_undone(store):
    store.decide(EDITOR, "Button", "stopped")
    store.decide(EDITOR, "Button", "shipped", "B", "Live since Monday", seen=store.read().decision_on("button").id)
    store.decide(EDITOR, "Price", "stopped")
    store.decide(EDITOR, "Price", None, seen=store.read().decision_on("Price").id)
    standing = store.read().decisions.drop(columns=["id", "at"])
    assert standing.to_numpy().tolist() == [["Button", "shipped", "B", "Live since Monday", EDITOR.email]]
    with pytest.raises(TeamError, match="Choose"):
        store.decide(EDITOR, "Button", "shipped")


@pytest.mark.parametrize("who", [VIEWER, STRANGER])
def test_only_an_editor_can_write(store, who):
    number = save(store, "a.csv", totals(Button=110, Price=120)).id
    before = store.read()
    writes = {store.save: [None], store.rename: [1, "x"], store.merge: [1, 2], store.decide: ["Button", "stopped"]}
    writes |= {write: [number] for write in (store.undo, store.restore, store.erase, store.separate, store.archive)}
    for write, arguments in writes.items():
        with pytest.raises(TeamError, match="Only an editor"):
            write(who, *arguments)
    assert store.read() is before


def test_a_newer_schema_is_refused_untouched(where, store):
    save(store, "a.csv", totals(Button=110))
    engine = sa.create_engine(f"sqlite:///{where}" if isinstance(where, Path) else database.address(where))
    with engine.begin() as connection:
        connection.execute(tables.state.update().values(schema_version=tables.SCHEMA + 1))
        tables.decisions.drop(connection)

    def everything():
        with engine.connect() as connection:
            names = sa.inspect(connection).get_table_names()
            return {name: connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names}

    before = everything()
    for attempt in (Store(where).read, lambda: save(store, "a.csv", totals(Button=120))):
        with pytest.raises(TeamError, match="newer Betaboard"):
            attempt()
    assert everything() == before


class Weeks(RuleBasedStateMachine):
    """The store beside a plain model: a list of imports, each a mapping of (test, day) to its conversions."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.restart()
        self.imports, self.undone, self.names, self.archived = {}, set(), {}, set()

    def teardown(self):
        self.folder.cleanup()

    @rule()
    def restart(self):
        self.store = Store(Path(self.folder.name, "betaboard.sqlite"))

    @rule(
        tests=st.sets(st.sampled_from("abc"), min_size=1),
        days=st.sets(st.integers(1, 6), min_size=1),
        number=st.integers(1, 99),
        shouting=st.booleans(),
    )
    def upload(self, tests, days, number, shouting):
        figures = {(test, day): number for test in sorted(tests) for day in days}
        rows = [(test.upper() if shouting else test, day, variant) for test, day in figures for variant in "AB"]
        table = pd.DataFrame(rows, columns=["experiment", "day", "variant"])
        made = save(self.store, "a.csv", check(table.assign(visitors=1000, conversions=number, cumulative=False)))
        had = {test for test, _ in self.expected()}
        assert (len(made.report.updated), len(made.report.new)) == (len(tests & had), len(tests - had))
        self.imports[made.id] = figures
        self.names = {test: test for test in tests} | self.names

    @precondition(lambda self: self.imports)
    @rule(data=st.data())
    def undo_or_restore(self, data):
        number = data.draw(st.sampled_from(list(self.imports)))
        if number in self.undone:
            self.store.restore(EDITOR, number)
            self.imports[number] = self.imports.pop(number)
        else:
            self.store.undo(EDITOR, number)
        self.undone ^= {number}

    @precondition(lambda self: self.names)
    @rule(data=st.data(), renaming=st.booleans())
    def rename_or_archive(self, data, renaming):
        test = data.draw(st.sampled_from(sorted(self.names)))
        number = self.store.read().ledger.named(self.names[test]).id
        if renaming:
            self.names[test] += " again"
            self.store.rename(EDITOR, number, self.names[test])
        else:
            self.archived ^= {test}
            self.store.archive(EDITOR, number, archived=test in self.archived)

    def expected(self):
        return {key: n for number, each in self.imports.items() if number not in self.undone for key, n in each.items()}

    @invariant()
    def holds_what_the_model_does(self):
        rows = shown(self.store).table.query("variant == 'B'")
        found = sorted(zip(rows["experiment"].str.lower(), rows["day"], rows["conversions"], strict=True))
        wanted = ((self.names[test], day, n) for (test, day), n in self.expected().items() if test not in self.archived)
        assert found == sorted(wanted)


def test_random_runs_of_imports_undos_renames_and_restarts(monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_PAST_CHECKPOINT", 2)
    run_state_machine_as_test(
        Weeks, settings=settings(max_examples=12, stateful_step_count=16, phases=[Phase.generate])
    )


def test_one_more_day_is_saved_without_the_history_and_leaves_the_outline_that_the_history_has(where, monkeypatch):
    def drop(text):
        intake = Visit(Workspace(database=where), EDITOR).intake
        intake.save_all([each.upload for each in intake.prepare([("a.csv", text.encode())], Corrections())])

    drop(exports.daily(range(1, 21)))
    drop(exports.daily(range(1, 21), running=True, segments=["web", "app"]).replace("\nt,", "\nu,"))
    with monkeypatch.context() as patch:
        patch.setattr(figures, "combine", None)
        for text in (
            exports.daily([21]),
            exports.daily([21], running=True, segments=["web", "app"]).replace("\nt,", "\nu,"),
            exports.daily([23, 24], shares={24: 0.5}),
        ):
            drop(text)
    saved = Store(where).read().ledger.figures
    kept, whole = (
        arms.sort_values(ARM, ignore_index=True)
        for arms in (saved.known_arms, Outline(lambda: saved.counts.table).arms)
    )
    pd.testing.assert_frame_equal(kept, whole)
    drop(exports.daily([24, 25], variants="ABC", shares={25: 0.4}))
    assert Store(where).read().ledger.figures.known_arms is None
