"""Assignments and events as they reach the app and `betaboard save`, and the caps and windows that need their rows."""

import io
import json
import time

import pandas as pd
import pytest

from core import Settings
from core.cli.main import main
from core.reading import reader
from core.reading.layouts.halves import Half
from core.workspace import defining
from core.workspace.access import OWNER, Visitor
from core.workspace.config import Source
from core.workspace.ratios import removal
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.people.shop import START, as_files, assert_means, per_person, shop

ASSIGNED, ORDERS = shop(400, experiments=["Checkout"])
PEOPLE = per_person(ASSIGNED, ORDERS)
PAIR = as_files(assignments=ASSIGNED, orders=ORDERS)
[SESSIONS] = as_files(sessions=ORDERS[["user_id", "ordered_at"]].set_axis(["user_id", "time"], axis=1))
WEEK = {"metrics": {"revenue": {"window_days": 7}}}
FIRST_WEEK = per_person(ASSIGNED, ORDERS, end=7).loc[
    ASSIGNED["assigned_at"] + pd.Timedelta(days=7) <= ORDERS["ordered_at"].max()
]


def hosted():
    return Visit(Workspace(), Visitor(may_view=True))


def drop(visit, *batches):
    for files in batches:
        visit.intake.upload(files)
    return visit


def assert_revenue(visit, people=PEOPLE):
    results = visit.board().results
    assert_means(results, "revenue", people, "revenue")
    assert "not_as_defined" not in set(results.checks["code"])


def until(days, assigned=ASSIGNED, orders=ORDERS):
    end = START + pd.Timedelta(days=days)
    return assigned[assigned["assigned_at"] < end], orders[orders["ordered_at"] < end]


@pytest.fixture
def parsed(monkeypatch):
    names, grids = [], reader.grids
    monkeypatch.setattr(reader, "grids", lambda source: names.append(source[0]) or grids(source))
    return names


@pytest.mark.parametrize("batches", [[PAIR[::-1]], [PAIR[:1], PAIR[1:]], [PAIR[1:], PAIR[:1]]])
def test_both_files_in_any_order_give_verdicts_and_no_row_is_stored(app, batches):
    assert_revenue(drop(hosted(), *batches))
    visit = drop(app.visit(), *batches)
    [saved] = visit.ledger.imports
    assert (saved.name, saved.has_files, len(visit.uploads)) == ("assignments.csv + orders.csv", False, 0)
    assert_revenue(app.visit())


def test_files_that_come_together_are_parsed_once_and_others_stay_apart(parsed):
    counts = ("button.csv", b"variant,visitors,conversions\na,900,40\nb,900,60")
    visit = drop(hosted(), [PAIR[1], counts, SESSIONS, PAIR[0]])
    assert sorted(parsed) == ["assignments.csv", "button.csv", "orders.csv", "sessions.csv"]
    assert [each.name for each in visit.uploads] == ["assignments.csv + orders.csv + sessions.csv", "button.csv"]


@pytest.mark.parametrize("batches", [[PAIR, [SESSIONS]], [[SESSIONS], PAIR[1:], PAIR[:1]]])
def test_a_third_file_joins_the_same_import(app, batches):
    visit = drop(app.visit(), *batches)
    assert [each.name for each in visit.ledger.imports] == ["assignments.csv + orders.csv + sessions.csv"]
    assert set(visit.board().metrics["metric"]) == {"orders", "revenue", "sessions"}
    assert_revenue(visit)


@pytest.mark.parametrize("step", [1, -1])
def test_orders_and_daily_visitors_one_after_the_other(app, step):
    bought = ORDERS[ORDERS["ordered_at"] >= START].merge(ASSIGNED[["user_id", "variant"]])
    visitors = pd.DataFrame({"variant": ["control", "B"], "visitors": [3000, 3100]})
    visit = drop(app.visit(), *([file] for file in as_files(orders=bought, visitors=visitors)[::step]))
    rows = visit.board().results.variants.query("metric == 'revenue'").set_index("variant")
    expected = bought.groupby("variant")["revenue"].sum() / visitors.set_index("variant")["visitors"]
    assert rows["observed"].to_dict() == pytest.approx(expected.to_dict())
    assert (len(rows), len(visit.ledger.imports)) == (2, 1)


@pytest.mark.parametrize(("file", "half"), [(PAIR[0], Half.ASSIGNMENTS), (PAIR[1], Half.EVENTS)])
def test_a_lone_half_waits_and_says_so(app, file, half, tmp_path, monkeypatch, capsys):
    visit = drop(app.visit(), [file])
    assert visit.intake.preview().waiting == "1 file waiting for its other half."
    assert not visit.ledger.imports
    monkeypatch.setenv("BETABOARD_HOME", str(tmp_path))
    (path := tmp_path / file[0]).write_bytes(file[1])
    for command in ("save", "analyze"):
        assert main([command, str(path)]) == 2
        said = capsys.readouterr().err
        assert half.value in said
        assert "--map" in said


def test_next_week_s_pair_updates_the_same_test_and_can_be_undone(app):
    assigned, orders = until(9)
    visit = drop(app.visit(), as_files(assignments=assigned, orders=orders))
    drop(visit, *([file] for file in as_files(query_a=ASSIGNED, query_b=ORDERS)[::-1]))
    assert visit.ledger.imports[-1].report.updated == ["Checkout"]
    assert_revenue(visit)
    app.write("undo")
    assert_revenue(app.visit(), per_person(assigned, orders))


def test_two_exports_of_the_events_are_not_added_up():
    visit = drop(
        hosted(), as_files(orders=until(9)[1].assign(quantity=2)), as_files(**{"orders (1)": ORDERS}), PAIR[:1]
    )
    assert_revenue(visit)


@pytest.mark.parametrize(("first", "name"), [(PAIR, "control"), (as_files(people=PEOPLE), "red")])
def test_one_variant_s_people_are_not_taken_for_the_events_of_the_last_upload(first, name):
    visit = drop(hosted(), first, as_files(**{name: PEOPLE[["user_id", "orders"]]}))
    assert [each.has_counts for each in visit.uploads] == [True, False]


def test_the_answer_on_ids_is_used_again_next_week(app):
    def padded(assigned, orders):
        return as_files(assignments=assigned, orders=orders.assign(user_id=orders["user_id"].map("{:06}".format)))

    intake = drop(app.visit(), padded(*until(9))).intake
    [pending] = intake.preview().pending
    assert [answer.changes for answer in pending.question.answers] == [{"ids": "loose"}, {"ids": "exact"}]
    intake.correct(pending.upload, {"ids": "loose"})
    assert_revenue(drop(app.visit(), padded(ASSIGNED, ORDERS)))


def test_an_id_that_is_mapped_in_one_half_joins_them_now_and_next_week(app):
    def renamed(assigned, orders):
        return as_files(assignments=assigned, orders=orders.rename(columns={"user_id": "kto"}))

    visit = drop(app.visit(), renamed(*until(9)))
    events = list(visit.uploads)[-1]
    visit.intake.correct(events, {"mapping": events.mapping_with({"kto": "user"})})
    assert_revenue(visit, per_person(*until(9)))
    assert_revenue(drop(app.visit(), renamed(ASSIGNED, ORDERS)))


def test_a_correction_of_one_column_leaves_each_table_s_own_time_in_use(app):
    visit = drop(app.visit(), [*as_files(assignments=ASSIGNED.assign(odd=ASSIGNED["user_id"] % 2)), PAIR[1], SESSIONS])
    upload = visit.intake.reopen(visit.ledger.imports[0])
    assert [upload.role_of(name) for name in ("ordered_at", "time")] == ["event_time"] * 2
    visit.intake.correct(upload, {"mapping": upload.mapping_with({"odd": "segment"})})
    results = visit.board().results
    assert results.has_segments("revenue")
    assert_means(results, "sessions", PEOPLE.assign(any=PEOPLE["orders"] > 0), "any")


def test_a_log_is_whole_and_can_be_corrected():
    log = pd.concat(
        [
            ASSIGNED.rename(columns={"assigned_at": "time"}).assign(event="exposure"),
            ORDERS.rename(columns={"ordered_at": "time"}).assign(event="purchase", experiment="Checkout"),
        ]
    )
    visit = drop(hosted(), as_files(log=log.assign(odd=log["user_id"] % 2)))
    assert_revenue(visit)
    [upload] = visit.uploads
    visit.intake.correct(upload, {"mapping": upload.mapping_with({"odd": "segment"})})
    assert_revenue(visit)


def test_a_window_is_counted_while_the_rows_are_at_hand_and_flagged_after(app, parsed):
    visit = drop(app.visit(), PAIR)
    defining.define(visit, {"metrics": {"Absent": {"cap": 0.9}, "revenue": {"role": "primary"}}})
    assert len(parsed) == 2
    defining.define(visit, WEEK)
    assert_revenue(app.visit(), FIRST_WEEK)
    assert len(visit.ledger.imports) == 1

    defining.define(later := app.visit(), {"metrics": {"revenue": {"window_days": 3}}})
    assert "not_as_defined" in set(later.board().results.checks["code"])
    assert_revenue(drop(later, PAIR), per_person(ASSIGNED, ORDERS, end=3))


def test_a_link_s_window_applies_to_one_s_own_upload(parsed):
    visit = drop(hosted(), PAIR)
    linked = Visit(visit.workspace, visit.who, what_ifs={"metrics": json.dumps(WEEK["metrics"])}, uploads=visit.uploads)
    for _ in range(2):
        assert_revenue(linked, FIRST_WEEK)
        assert_revenue(visit)
    assert len(parsed) == 4


def test_data_files_follow_the_team_s_definitions_also_over_an_older_import(app, tmp_path):
    drop(app.visit(), as_files(**dict(zip(["assignments", "orders"], until(9), strict=True))))
    time.sleep(0.02)  # a file's time is coarser than an import's
    (folder := tmp_path / "data").mkdir()
    for name, content in PAIR:
        (folder / name).write_bytes(content)
    visit = Visit(Workspace([folder], app.database), OWNER)
    assert_revenue(visit)
    defining.define(visit, WEEK)
    assert_revenue(visit, FIRST_WEEK)
    assert_revenue(Visit(Workspace([folder]), OWNER, Settings(**WEEK)), FIRST_WEEK)


def test_a_source_is_read_again_for_a_saved_cap_and_never_for_a_link(app, monkeypatch):
    downloads, content = [], PEOPLE[["user_id", "variant", "revenue"]].to_csv(index=False).encode()
    monkeypatch.setattr("core.workspace.live._download", lambda source: downloads.append(source) or content)
    workspace = Workspace(database=app.database, sources=[Source(name="Shop", csv="https://example.com/a.csv")])
    capped = {"revenue": {"cap": 0.9}}
    linked = Visit(workspace, OWNER, what_ifs={"metrics": json.dumps(capped)})
    assert "not_as_defined" in set(linked.board().results.checks["code"])
    assert len(downloads) == 1

    defining.define(visit := Visit(workspace, OWNER), {"metrics": capped})
    results = visit.board().results
    assert "not_as_defined" not in set(results.checks["code"])
    assert (
        results.variants.set_index("variant")["observed"].sort_index() < PEOPLE.groupby("variant")["revenue"].mean()
    ).all()
    assert len(downloads) == 2


def test_a_ratio_is_saved_for_everybody_and_removed(app):
    visit = drop(app.visit(), PAIR)
    assert defining.define(visit, {"metrics": {"Basket": {"of": "revenue", "per": "orders"}}}) == ({}, True)
    sums = PEOPLE.groupby("variant")[["revenue", "orders"]].sum()
    rows = app.visit().board().results.variants.query("metric == 'Basket'").set_index("variant")
    assert rows["observed"].to_dict() == pytest.approx((sums["revenue"] / sums["orders"]).to_dict())
    assert not defining.unused(visit)
    defining.define(visit, {"experiments": {"Checkout": {"primary": "basket"}}})
    assert defining.define(visit, removal("Basket", visit.layers.current)) == ({}, True)
    assert not visit.layers.saved.as_patch()
    assert "basket" not in app.visit().board().metrics.index


def test_save_joins_counts_with_the_settings_file_and_shows_progress_on_a_terminal(app, tmp_path, monkeypatch, capsys):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    for name, content in [*PAIR, ("settings.toml", Settings(**WEEK).to_toml().encode())]:
        (tmp_path / name).write_bytes(content)
    monkeypatch.setenv("BETABOARD_HOME", str(tmp_path))
    monkeypatch.setenv("BETABOARD_SETTINGS", str(tmp_path / "settings.toml"))
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    assert main(["save", str(tmp_path / "orders.csv"), str(tmp_path / "assignments.csv")]) == 0
    assert f"{len(ORDERS):,} events in “orders”" in capsys.readouterr().out
    assert terminal.getvalue().endswith("50% Reading “assignments.csv”\r\x1b[K")
    assert_revenue(Visit(Workspace(database=app.database), OWNER, Settings(**WEEK)), FIRST_WEEK)
