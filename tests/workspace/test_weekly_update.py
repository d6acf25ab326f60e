"""The weekly update cannot lose, add or mix up data. Each step is a new visit to a restarted app."""

import io

import pandas as pd
import pytest

from core.workspace.access import OWNER
from core.workspace.config import Source
from core.workspace.errors import TeamError
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.reading.helpers import workbook
from tests.workspace.samples import EDITOR, VIEWER, csv

HEAD = "experiment,date,variant,visitors,conversions\n"


def history(days, names="xy", *, cumulative=False, heading="date"):
    def row(name, day, variant):
        visitors = sum(1000 + 10 * (each % 3) for each in (range(1, day + 1) if cumulative else [day]))
        return f"{name},2026-12-{day:02},{variant},{visitors},{visitors // 20}\n"

    rows = (row(name, day, variant) for name in names for day in days for variant in "AB")
    return HEAD.replace("date", heading) + "".join(rows)


def unnamed(visitors, a, b, variants="AB"):
    return f"variant,visitors,conversions\n{variants[0]},{visitors},{a}\n{variants[1]},{visitors},{b}\n"


@pytest.mark.parametrize("cumulative", [False, True])
@pytest.mark.parametrize("heading", ["date", "Day", "Report date"])
@pytest.mark.parametrize("new_days", [[21], [20, 21], [18, 19, 20, 21]])
def test_a_few_new_days_join_the_saved_ones(app, cumulative, heading, new_days):
    app.upload(history(range(1, 21), cumulative=cumulative, heading=heading))
    assert str(app.upload(history(new_days, cumulative=cumulative, heading=heading), "today.csv")) == "2 updated"
    assert app.column("days") == {"x": 21, "y": 21}
    assert app.column("sample_size") == {"x": 42_420, "y": 42_420}


def test_a_guardrail_that_the_new_days_lack_keeps_its_history(app):
    def days(numbers, refunds):
        figures = {"Purchases,primary": (250, 320)} | ({"Refunds,guardrail": (20, 40)} if refunds else {})
        rows = (
            f"t,2026-12-{day:02},{metric},{variant},{5000 - day % 2},{counts['AB'.index(variant)]}\n"
            for day in numbers
            for metric, counts in figures.items()
            for variant in "AB"
        )
        return "experiment,date,metric,role,variant,visitors,conversions\n" + "".join(rows)

    app.upload(days(range(1, 18), refunds=True))
    app.upload(days(range(18, 22), refunds=False))
    assert (app.column("verdict"), app.column("days")) == ({"t": "keep_control"}, {"t": 21})


@pytest.mark.parametrize(("answer", "third", "visitors"), [("cumulative", 30_000, 30_000), ("daily", 35_000, 65_000)])
def test_dated_totals_are_asked_about_once(app, answer, third, visitors):
    def totals(day, size):
        return HEAD + "".join(f"t,{day},{variant},{size},{size // 20}\n" for variant in "AB")

    app.upload(totals("2026-12-21", 10_000))
    assert app.upload(totals("2026-12-28", 20_000)).cause == "rows"
    assert app.column("sample_size") == {"t": 20_000}
    app.upload(totals("2026-12-28", 20_000), answer={"rows": answer})
    assert str(app.upload(totals("2027-01-04", third))) == "1 updated"
    assert app.column("sample_size") == {"t": 2 * visitors}


def test_undo_brings_back_the_earlier_figures_and_restore_the_later(app):
    app.upload(csv(Zebra=190))
    app.upload(csv(Zebra=20), "export (1).csv")
    assert [(it.change, "no longer holds" in it.text) for it in app.visit().news()] == [("harming", True)]
    [undone] = app.write("undo")
    assert app.column("verdict") == {"Zebra": "ship"}
    app.write("restore", undone.id)
    assert app.column("verdict") == {"Zebra": "keep_control"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("export.csv", "export (1).csv"),
        ("Hero test.csv", "Hero test - Copy.csv"),
        ("results_2026-12-21.csv", "results_2026-12-28.csv"),
        ("Hero 21 Dec.csv", "Hero 4 Jan.csv"),
        ("hero week 1.csv", "hero week 2.csv"),
    ],
)
@pytest.mark.parametrize("later", [(10_000, 500, 560), (10_000, 510, 571), (21_000, 1100, 1130)])
def test_a_file_that_names_no_experiment_is_followed_by_its_copy(app, first, second, later):
    app.upload(unnamed(10_000, 500, 560), first)
    assert str(app.upload(unnamed(*later), second)) == "1 updated"
    assert list(app.column("sample_size").values()) == [2 * later[0]]


def test_a_pair_of_files_is_one_experiment_in_either_order(app):
    def days(clicks):
        return (
            "date,visitors,conversions\n" + "".join(f"2026-12-0{d},{900 - d},{clicks}\n" for d in range(1, 9))
        ).encode()

    pair = [("control_group.csv", days(40)), ("test_group.csv", days(60))]
    assert app.visit().intake.upload(pair) and app.visit().intake.upload(pair[::-1])
    assert list(app.column("winner").values()) == ["test_group"]


@pytest.mark.parametrize("pasted", [False, True])
@pytest.mark.parametrize(
    "other",
    [
        unnamed(12_000, 600, 610, ["old", "new"]),
        unnamed(4000, 200, 210),
        unnamed(15_000, 2000, 2100),
        unnamed(10_000, 300, 310),
    ],
)
def test_a_different_test_under_the_same_file_name_is_kept_apart(app, other, pasted):
    app.upload(unnamed(10_000, 500, 620), pasted=pasted)
    app.visit().decide("export", "B")
    assert app.upload(other, pasted=pasted).namesakes == ["export (2)"]
    assert app.column("sample_size")["export"] == 20_000
    assert [name for name, made in app.column("decision").items() if pd.notna(made)] == ["export"]


def test_each_of_two_namesakes_goes_on_being_updated(app):
    for figures in [(10_000, 500, 520), (3000, 900, 950), (12_000, 600, 630), (4000, 1200, 1260)]:
        app.upload(unnamed(*figures))
    assert app.column("sample_size") == {"export": 24_000, "export (2)": 8000}


def test_pasted_cells_that_could_be_an_update_are_asked_about(app):
    app.upload(unnamed(10_000, 500, 520), pasted=True)
    assert app.upload(unnamed(12_000, 610, 640), pasted=True).cause == "same"


@pytest.mark.parametrize(("same", "sizes"), [(True, {"t": 800}), (False, {"t": 2000, "t (2)": 800})])
def test_a_named_test_that_has_shrunk_is_asked_about(app, same, sizes):
    app.upload(csv(t=110))
    smaller = csv(t=40).replace(b"1000", b"400")
    assert "800 visitors against 2,000 saved" in app.upload(smaller).detail
    assert app.column("sample_size") == {"t": 2000}
    app.upload(smaller, answer={"same": same})
    assert app.column("sample_size") == sizes


@pytest.mark.parametrize(
    "other", [history(range(1, 9), "x").replace("2026-12", "2027-03"), history(range(1, 9), "x").replace(",10", ",30")]
)
def test_days_that_do_not_fit_the_saved_ones_are_asked_about(app, other):
    app.upload(history(range(1, 9), "x"))
    assert app.upload(other).cause == "same"


def test_what_an_experiment_means_stays_with_it_and_reaches_no_other(app):
    uneven = "experiment,variant,visitors,conversions\n{0},A,9000,900\n{0},B,1000,{1}\n"
    intake = app.visit().intake
    intake.upload([("first.csv", uneven.format("First", 50).encode())])
    first = intake.reopen(app.visit().ledger.imports[0])
    intake.correct(first, {"goal": "lower", "split": "90/10"})
    intake.upload([("other.csv", uneven.format("Other", 50).encode())])
    app.upload(uneven.format("First", 52), "next week.csv")
    assert app.column("verdict") == {"First": "ship", "Other": "check_data"}
    assert app.column("goal") == {"First": "lower", "Other": "higher"}


def test_figures_that_could_not_be_renewed_are_marked_as_old(app):
    app.upload(csv(Zebra=190, Price=101))
    report = app.upload(csv(Zebra="#REF!", Price=103, Banner=99))
    assert str(report) == "1 updated, 1 new, 1 left out"
    assert app.column("flags") == {"Zebra": "outdated", "Price": "", "Banner": ""}
    assert app.visit().intake.remarks(report) == ["The earlier figures of “Zebra” stay, marked as old."]
    app.upload(csv(Zebra=191))
    assert set(app.column("flags").values()) == {""} and app.visit().board().results.problems.empty


def test_undoing_a_mistake_takes_that_upload_alone(app):
    for content in (csv(Zebra=190), csv(Zebra=20, Mistake=1), csv(Price=101)):
        app.upload(content)
    app.write("undo", app.visit().ledger.imports[1].id)
    assert app.column("verdict") == {"Zebra": "ship", "Price": "keep_running"}


def test_a_new_spelling_keeps_the_decision(app):
    app.upload(csv(**{"Pricing page": 190}))
    app.visit().decide("Pricing page", "B")
    app.upload(csv(**{"Pricing Page": 195}))
    assert app.column("decision") == {"Pricing Page": "shipped"}


def test_an_upload_that_a_live_source_overrides_says_so(app, tmp_path):
    pd.read_csv(io.BytesIO(csv(Zebra=20))).to_sql("results", address := f"sqlite:///{tmp_path / 'warehouse.sqlite'}")
    source = Source(name="Warehouse", database=address, table="results")
    visit = Visit(Workspace(database=app.database, sources=[source]), OWNER)
    visit.intake.upload([("a.csv", csv(Zebra=190, Price=101))])
    [remark] = visit.intake.remarks(visit.ledger.imports[0].report)
    assert remark == "The live source “Warehouse” overrides the saved figures of “Zebra”."


def test_the_second_of_two_editors_to_decide_is_told(app):
    app.upload(csv(Zebra=190))
    first, second = app.visit(), app.visit()
    first.decide("Zebra", "B", "Live")
    with pytest.raises(TeamError, match="Someone else"):
        second.decide("Zebra", None, "Too risky")
    assert app.column("decision_note") == {"Zebra": "Live"}
    second.decide("Zebra", None, "Too risky", seen=second.decision_on("Zebra").id)
    assert app.column("decision_note") == {"Zebra": "Too risky"}


def test_a_renamed_experiment_keeps_all_that_it_had_and_is_updated_under_either_name(app):
    app.upload(csv(exp_42=190, Price=101))
    app.visit().decide("exp_42", "B")
    app.write("define", {"experiments": {"exp_42": {"control": "B"}}})
    with pytest.raises(TeamError, match="Another experiment"):
        app.write("rename", app.id_of("exp_42"), "price")
    app.write("rename", app.id_of("exp_42"), "Checkout")
    for name in ("exp_42", "Checkout"):
        assert app.upload(csv(**{name: 191})).updated == ["Checkout"]
    assert (app.column("decision")["Checkout"], app.column("control")) == ("shipped", {"Checkout": "B", "Price": "A"})


def test_merged_experiments_share_one_history_and_can_be_separated(app):
    app.upload(history(range(1, 9), ["Hero"]))
    app.upload(history(range(9, 17), ["Hero v2"]))
    app.visit().decide("Hero v2", "B")
    app.write("merge", part := app.id_of("Hero v2"), app.id_of("Hero"))
    assert app.upload(history(range(15, 21), ["Hero v2"])).updated == ["Hero"]
    assert (app.column("days"), app.column("decision")) == ({"Hero": 20}, {"Hero": "shipped"})
    app.write("separate", part)
    assert app.column("days") == {"Hero": 8, "Hero v2": 12}


def test_an_archived_experiment_is_hidden_but_still_updated(app):
    app.upload(csv(Zebra=190, Price=101))
    app.write("archive", app.id_of("Zebra"))
    assert app.visit().intake.remarks(app.upload(csv(Zebra=20)))[-1] == "Archived, and so not shown: “Zebra”."
    assert list(app.column("verdict")) == ["Price"]
    app.write("archive", app.id_of("Zebra"), archived=False)
    assert app.column("verdict")["Zebra"] == "keep_control"


def test_a_saved_table_is_corrected_later_in_its_own_place(app):
    funnel = "experiment,variant,visitors,clicks,conversions\n{0},A,9000,1000,100\n{0},B,9000,1000,150\n"
    app.upload(funnel.format("Ad") + funnel.format("Old").partition("\n")[2])
    app.upload(csv(Ad=500).replace(b"1000", b"9500"), "newer.csv")
    visit = app.visit()
    mapping = {"visitors": ["clicks"], "conversions": ["conversions"], "ignore": ["visitors"]}
    visit.intake.correct(visit.intake.reopen(visit.ledger.imports[0]), {"mapping": mapping})
    assert app.column("sample_size") == {"Old": 2000, "Ad": 19_000}
    assert len(app.visit().ledger.imports) == 2
    app.upload(funnel.format("Next"))
    assert app.column("sample_size")["Next"] == 2000


PEOPLE = [["email", "variant", "converted"], *([f"p{i}@example.com", "AB"[i % 2], int(i % 3 == 0)] for i in range(90))]
TOTALS = [["variant", "visitors", "conversions"], ["A", 45, 15], ["B", 45, 15]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("people.csv", "\n".join(",".join(map(str, row)) for row in PEOPLE).encode()),
        ("both.xlsx", workbook(Totals=TOTALS, Raw=[row[:1] for row in PEOPLE])),
    ],
)
def test_a_file_with_people_in_it_is_not_kept_and_says_so(app, name, content):
    visit = app.visit()
    visit.intake.upload([(name, content)])
    [saved] = visit.ledger.imports
    assert visit.intake.reopen(saved).has_counts
    with pytest.raises(TeamError, match="never people's rows"):
        app.visit().intake.reopen(saved)
    assert not visit.workspace.store(OWNER).files_of(saved.id)


def test_a_private_upload_shows_what_saving_would_give_and_only_to_its_owner(tmp_path):
    team = Workspace(database=f"sqlite:///{tmp_path / 'team.sqlite'}")
    editor = Visit(team, EDITOR)
    editor.intake.upload([("a.csv", history(range(1, 21)).encode())])
    editor.intake.save(*editor.uploads)
    editor.intake.upload([("b.csv", history([21], "x").encode())])
    [pending] = editor.intake.preview().pending
    before_saving = editor.board().experiments["days"].tolist()
    assert (str(pending.report), sorted(before_saving)) == ("1 updated", [20, 21])
    assert Visit(team, VIEWER).board().experiments["days"].tolist() == [20, 20]
    editor.intake.save(pending.upload)
    assert sorted(Visit(team, VIEWER).board().experiments["days"]) == [20, 21]
