"""Notes, the search through them, and the decision in every report."""

import io
from dataclasses import replace
from datetime import date, timedelta

import openpyxl
import pandas as pd
import pytest

from core.cli.main import main
from core.cli.output import FORMATS
from core.workspace import portfolio
from core.workspace.access import Visitor
from core.workspace.errors import TeamError
from core.workspace.store import Store
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.workspace.samples import EDITOR, VIEWER, csv, save, totals


def written(visit, experiment=None):
    return visit.notes(experiment)[["text", "by"]].to_numpy().tolist()


def test_notes_before_and_after_a_decision_keep_their_author_and_time(where):
    save(Store(where), "a.csv", totals(Zebra=190))
    visit, other = (Visit(Workspace(database=where), who) for who in (EDITOR, replace(EDITOR, email="b@example.com")))
    visit.add_note("Zebra", " Tracking was down\non Monday ")
    visit.decide("Zebra", "B")
    other.add_note("zebra", "It held up")

    viewer = Visit(Workspace(database=where), VIEWER)
    assert written(viewer, "Zebra") == [["Tracking was down\non Monday", EDITOR.email], ["It held up", "b@example.com"]]
    first, second = viewer.notes().itertuples()
    assert first.at < viewer.decision_on("Zebra").at < second.at
    public = Visit(viewer.workspace, Visitor(may_view=True))
    assert EDITOR.email in viewer.board().experiments.to_csv() and "@" not in public.board().experiments.to_csv()

    for refused in (
        lambda: viewer.add_note("Zebra", "x"),
        lambda: visit.add_note("Zebra", " "),
        lambda: visit.add_note("Okapi", "x"),
    ):
        with pytest.raises(TeamError):
            refused()
    with pytest.raises(TeamError, match="Only its author"):
        Store(where).remove_note(EDITOR, second.id)
    Store(where).remove_note(EDITOR, first.id)
    assert written(Visit(Workspace(database=where), VIEWER)) == [["It held up", "b@example.com"]]


def test_notes_follow_a_rename_and_a_merge_and_come_apart_again(app):
    app.upload(csv(Zebra=190, Price=101))
    for name in ("Zebra", "Price"):
        app.visit().add_note(name, f"On {name}")
    zebra, price = app.id_of("Zebra"), app.id_of("Price")
    app.write("rename", zebra, "Stripes")
    app.write("merge", price, zebra)
    assert [text for text, _ in written(app.visit(), "Stripes")] == ["On Zebra", "On Price"]
    app.write("separate", price)
    assert {name: notes[-8:] for name, notes in app.column("notes").items()} == {
        "Stripes": "On Zebra",
        "Price": "On Price",
    }


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    quarter = pd.Period(date.today(), "Q")
    starts = {
        "Pay": quarter - 1,
        "Old checkout": quarter - 3,
        "Basket": quarter - 1,
        "Menu": quarter - 3,
        "Gone": quarter - 1,
    }
    rows = (
        f"{name},{period.start_time.date() + timedelta(day)},{variant},{1000 + 50 * (day % 2)},100\n"
        for name, period in starts.items()
        for day in range(8)
        for variant in "AB"
    )
    visit = Visit(Workspace(database=tmp_path_factory.mktemp("team") / "b.sqlite"), EDITOR)
    visit.intake.upload([("a.csv", f"experiment,date,variant,visitors,conversions\n{''.join(rows)}".encode())])
    for name, text in (("Basket", "People leave at Checkout"), ("Gone", "Checkout was slow")):
        visit.add_note(name, text)
    visit.decide("Pay", None, "Wallets are rare here")
    with visit.workspace.writing() as store:
        defined = {"Pay": {"hypothesis": "One tap shortens checkout"}, "Menu": {"tags": ["navigation"]}}
        store.define(EDITOR, {"experiments": defined})
        store.archive(EDITOR, visit.ledger.named("Gone").id)
    return visit


@pytest.mark.parametrize(
    ("typed", "quarters_back", "found"),
    [
        ("", None, ["Basket", "Menu", "Old checkout"]),
        ("checkout", None, ["Basket", "Old checkout", "Pay"]),
        ("checkout", 1, ["Basket", "Pay"]),
        ("What did we learn about checkout last quarter?", None, ["Basket", "Pay"]),
        ("navigation", None, ["Menu"]),
        ("wallets", None, ["Pay"]),
        ("", 3, ["Menu", "Old checkout"]),
        ("", 2, []),
        ("", 0, ["Basket", "Pay"]),
        ("what about the", None, []),
    ],
)
def test_one_search_covers_hypotheses_notes_tags_and_decided_tests(team, typed, quarters_back, found):
    period = "" if quarters_back is None else str(pd.Period(date.today(), "Q") - quarters_back)
    search = portfolio.Search(team, team.board(), typed, period)
    assert sorted(portfolio.select(search)["experiment"]) == found
    assert not period or period in search.periods


def test_a_search_shows_what_it_found_and_names_what_is_archived(team):
    search = portfolio.Search(team, team.board(), "checkout")
    records = {it.experiment: search.record_of(it) for it in search.rows.itertuples()}
    assert records["Basket"].endswith("People leave at Checkout") and not records["Old checkout"]
    assert records["Pay"].startswith("Stopped") and records["Pay"].endswith("One tap shortens checkout")
    assert search.archived() == ["Gone"]


@pytest.mark.parametrize("others", [0, 25])
def test_every_report_carries_the_decision_who_made_it_and_why(app, monkeypatch, tmp_path, others):
    app.upload(csv(Zebra=101, **{f"t{number}": 190 for number in range(others)}))
    Visit(Workspace(database=app.database), EDITOR).decide("Zebra", "B", "=Legal <b>asked</b>")
    monkeypatch.setenv("BETABOARD_HOME", str(app.database.parent))
    monkeypatch.setattr("core.present.reports.page.MOST_IN_DETAIL", 1)
    for form in FORMATS:
        assert main(["analyze", "--saved", "--format", form, "--output", str(tmp_path / "report")]) == 0
        content = (tmp_path / "report").read_bytes()
        if form == "xlsx":
            cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content))["Experiments"] for cell in row]
            assert all(cell.data_type != "f" for cell in cells)
            content = " ".join(str(cell.value) for cell in cells).encode()
        text = content.decode().replace("\N{WORD JOINER}", "").lower()
        assert all(words in text for words in ("shipped", EDITOR.email, "=legal")), form
        assert form != "html" or "<b>" not in text


def test_on_ones_own_computer_the_author_is_the_user(app, monkeypatch, tmp_path):
    (tmp_path / "a.csv").write_bytes(csv(Zebra=190))
    monkeypatch.setenv("BETABOARD_HOME", str(app.database.parent))
    monkeypatch.setenv("BETABOARD_USER", "Growth team")
    main(["save", str(tmp_path / "a.csv")])
    assert app.visit().ledger.imports[0].by == "Growth team"
