"""Exports as they really follow one another: each day is counted once, or the user is asked or told."""

import numpy as np
import pytest

from core.reading import combine, read
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.workspace.exports import daily, one_variant, table, totals, visitors, weekly, written
from tests.workspace.samples import EDITOR, csv

DEVICES = ("mobile", "desktop")


def days(first, last):
    return range(first, last + 1)


def drop(visit, batch):
    files = batch if isinstance(batch, dict) else {"export.csv": batch}
    return visit.intake.upload([(name, text.encode()) for name, text in files.items()])


def pair(span, mark):
    return {f"{name}{mark}.csv": one_variant(span, variant) for name, variant in (("control", "A"), ("test", "B"))}


ORDINARY = {
    "one day, then a quieter one": ([daily([1]), daily([2], shares={2: 0.5}), daily([2, 3])], days(1, 3)),
    "a window that starts in mid-day": ([daily(days(1, 28)), daily(days(8, 35), shares={8: 0.6})], days(1, 35)),
    "an old export that ends in mid-day": ([daily(days(1, 21)), daily(days(1, 14), shares={14: 0.3})], days(1, 21)),
    "an old running total": ([daily(days(15, 28), running=True), daily([7], running=True)], days(1, 28)),
    "one more running total": ([daily(days(1, 20), running=True), daily([21], running=True)], days(1, 21)),
    "one date, month first": (
        [daily(days(15, 34), spelling="%m/%d/%Y"), daily([35], spelling="%m/%d/%Y")],
        days(15, 35),
    ),
    "one more week": ([weekly([1, 8, 15]), weekly([22])], days(1, 28)),
    "a window that starts in mid-week": ([weekly([1, 8, 15, 22]), weekly([8, 15, 22, 29], since=11)], days(1, 35)),
    "weeks over days": ([daily(days(1, 21)), weekly([1, 8, 15, 22])], days(1, 28)),
    "days over weeks": ([weekly([1, 8, 15]), daily(days(1, 30))], days(1, 30)),
    "a copy listed first": ([{"a (1).csv": totals(days(1, 14)), "a.csv": totals(days(1, 7))}], days(1, 14)),
    "weeks out of order": (
        [{f"hero week {week}.csv": daily(days(7 * week - 6, 7 * week), named=False) for week in (2, 3, 1)}],
        days(1, 21),
    ),
    "a pair whose headings are spelt differently": (
        [pair(days(1, 7), "") | {"test.csv": one_variant(days(1, 7), "B").replace("visitors", "Visitors")}],
        days(1, 7),
    ),
    "a dated pair of files": ([pair(days(1, 7), "_2025-12-07"), pair(days(1, 14), "_2025-12-14")], days(1, 14)),
}


@pytest.mark.parametrize("hosted", [False, True])
@pytest.mark.parametrize(("batches", "span"), ORDINARY.values(), ids=ORDINARY)
def test_each_day_counts_once_and_nothing_is_asked(app, batches, span, hosted):
    private = Visit(Workspace(), EDITOR)
    for batch in batches:
        assert drop(private if hosted else app.visit(), batch)
    assert (private if hosted else app.visit()).board().experiments["sample_size"].tolist() == [visitors(span)]


@pytest.mark.parametrize(
    ("first", "second", "size"),
    [
        (
            daily(days(1, 14)),
            daily(days(15, 21), segments=DEVICES),
            visitors(days(1, 14)) + visitors(days(15, 21), DEVICES),
        ),
        (
            daily(days(1, 7), segments=DEVICES),
            daily(days(8, 28)),
            visitors(days(1, 7), DEVICES) + visitors(days(8, 28)),
        ),
        (
            daily(days(1, 14), running=True, segments=DEVICES),
            daily(days(15, 21), running=True, segments=DEVICES).replace("mobile", "phone"),
            visitors(days(1, 21), DEVICES),
        ),
    ],
    ids=["added", "dropped", "renamed"],
)
def test_segments_can_come_and_go(app, first, second, size):
    app.upload(first)
    app.upload(second)
    assert app.column("sample_size") == {"t": size}


def test_a_day_with_no_revenue_and_a_day_in_segments_join_the_mean_of_all_people():
    random = np.random.default_rng(1)
    spent = {1: random.exponential(9, 80).round(2), 2: np.zeros(80), 3: random.exponential(30, 80).round(2)}

    def people(day):
        rows = (
            {"user": f"{day}-{i}", "date": written(day), "variant": "AB"[i % 2], "revenue": value}
            for i, value in enumerate(spent[day])
        )
        return read(("people.csv", table(rows).encode()))

    slices = {"mobile": slice(0, 20), "desktop": slice(20, 80)}
    rows = (
        {"date": written(3), "metric": "revenue", "variant": variant, "device": device, "visitors": len(own)}
        | {"mean": own.mean(), "sd": own.std(ddof=1)}
        for device, part in slices.items()
        for at, variant in enumerate("AB")
        for own in [spent[3][part][at::2]]
    )
    joined = combine([people(1), people(2), read(("sums.csv", table(rows).encode()))], kinds_are_sure=True).table
    found = joined[joined["segment"].isna() & (joined["variant"] == "A")].sort_values("date")
    expected = [[40, values[::2].mean(), values[::2].std(ddof=1)] for values in spent.values()]
    np.testing.assert_allclose(found[["visitors", "mean", "sd"]], expected)


RAMP = {15: 1, 16: 1.5, 17: 2, 18: 2.5, 19: 3}
ASKED = {
    "weeks that start on another day": (weekly([1, 8, 15]), weekly([4, 11, 18]), "same", "from 4 Dec 2025"),
    "days inside a saved week": (weekly([1, 8, 15]), daily(days(18, 30)), "same", "counted twice"),
    "running totals that start again": (
        daily(days(1, 7), running=True),
        daily(days(1, 20), running=True).replace("2025-12", "2026-03"),
        "same",
        f"{visitors([1]):,} visitors against {visitors(days(1, 7)):,} saved",
    ),
    "an earlier dated total": (daily([28], running=True), daily([21], running=True), "rows", "for 21 Dec 2025"),
    "fewer visitors on the saved days": (
        daily(days(1, 7), shares=dict.fromkeys(days(1, 7), 2)),
        daily(days(1, 7)),
        "same",
        f"{visitors(days(1, 7)):,} visitors against {2 * visitors(days(1, 7)):,} saved",
    ),
    "rising days": (daily(days(1, 14)), daily(RAMP, shares=RAMP), "rows", f"{visitors(days(1, 14)):,} visitors saved"),
    "totals that cannot have grown from the saved ones": (
        "experiment,variant,visitors,conversions\nt,A,1000,300\nt,B,1000,320\n",
        totals(days(1, 3)),
        "same",
        "against 300 in 1,000 visitors",
    ),
    "another test on the same days": (
        daily(days(1, 14), named=False),
        daily(days(1, 14), named=False, variants="BA").replace(",A,", ",x,").replace(",B,", ",A,").replace("x", "B"),
        "same",
        "close to the saved ones",
    ),
}


@pytest.mark.parametrize(("first", "second", "cause", "figures"), ASKED.values(), ids=ASKED)
def test_what_could_lose_or_double_figures_is_asked_with_the_figures(app, first, second, cause, figures):
    app.upload(first)
    before = app.column("sample_size")
    question = app.upload(second)
    assert question.cause == cause and figures in question.detail
    assert app.column("sample_size") == before


TOLD = {
    "an older total": (totals(days(1, 28)), totals(days(1, 27)), f"in place of the {visitors(days(1, 28)):,}"),
    "a week was missed": (daily(days(1, 7)), daily(days(15, 21)), "no figures for 8 Dec 2025 to 14 Dec 2025"),
    "a variant is gone": (daily(days(1, 14), variants="ABC"), daily(days(1, 21)), "none for its variant “C”"),
    "totals over days": (daily(days(1, 14)), totals(days(1, 21)), "replace those from 1 Dec 2025 to 14 Dec 2025"),
    "days over totals": (totals(days(1, 14)), daily(days(15, 30)), "replace its saved totals"),
}


@pytest.mark.parametrize(("first", "second", "words"), TOLD.values(), ids=TOLD)
def test_a_small_loss_or_a_gap_is_told(app, first, second, words):
    assert not app.upload(first).cautions
    [remark] = app.visit().intake.remarks(app.upload(second))
    assert words in remark


def test_totals_of_a_rolling_window_are_asked_about_once(app):
    windows = sorted((days(start, start + 27) for start in (1, 8, 15)), key=visitors, reverse=True)
    app.upload(totals(windows[0], named=False))
    app.upload(totals(windows[1], named=False), answer={"same": True})
    assert str(app.upload(totals(windows[2], named=False))) == "1 updated"


def test_one_answer_settles_the_files_that_came_together(app):
    visit = app.visit()
    assert not drop(visit, {f"hero {written(day)}.csv": daily([day], named=False, running=True) for day in (7, 14, 21)})
    visit.intake.correct(visit.intake.preview().pending[0].upload, {"rows": "cumulative"})
    assert not visit.uploads
    assert list(app.column("sample_size").values()) == [visitors(days(1, 21))]


def test_an_answer_that_was_undone_is_asked_for_again(app):
    app.upload(daily([1, 2], running=True), answer={"rows": "daily"})
    app.write("undo")
    assert app.upload(daily([1, 2], running=True)).cause == "rows"


def test_a_file_whose_only_experiment_is_broken_marks_its_figures_as_old(app):
    app.upload(totals(days(1, 7)))
    assert str(app.upload(totals(days(1, 14)).rpartition(",")[0] + ",#REF!\n")) == "1 left out"
    assert app.column("flags") == {"t": "outdated"}


def test_a_word_that_starts_like_a_month_is_no_date(app):
    app.upload(totals(days(1, 7), named=False), "marketing 1.csv")
    assert str(app.upload(totals(days(20, 40), named=False), "marketing 2.csv")) == "1 new"


def test_the_screener_gets_no_verdict_until_its_denominator_is_chosen_and_the_choice_lasts(app, real):
    content = (real / "screener_results.xlsx").read_bytes()
    question = app.upload(content, "screener_results.xlsx")
    assert app.visit().board().is_sample
    [clicks] = (each for each in question.answers if "Clicks" in each.changes["mapping"]["visitors"])
    app.upload(content, "screener_results.xlsx", answer=clicks.changes)
    assert str(app.upload(content, "screener_results (1).xlsx")) == "1 updated"
    enrolments = app.visit().ledger.counts.table.query("metric == 'Enrollments'").groupby("variant")
    assert enrolments[["conversions", "visitors"]].sum().to_numpy().tolist() == [[3785, 17293], [3423, 17260]]


def test_what_has_changed_covers_all_the_files_that_came_together(app):
    app.upload(csv(Zebra=101, Price=101))
    visit = app.visit()
    visit.intake.upload([("a.csv", csv(Zebra=190, Broken="#REF!")), ("b.csv", csv(Price=190))])
    for each in (visit, app.visit()):
        assert sorted(it.name for it in each.news()) == ["Price", "Zebra"]
        assert each.board().results.problems["experiment"].tolist() == ["Broken"]


def test_the_weeks_of_a_log_of_finished_tests_are_not_taken_for_their_first_days(app):
    rows = (f"{name},{written(day)},{arm}\n" for name, day in (("x", 1), ("y", 8)) for arm in ("A,900,90", "B,900,160"))
    app.upload("experiment,week,variant,visitors,conversions\n" + "".join(rows))
    assert app.column("verdict") == {"x": "ship", "y": "ship"}


def test_an_update_that_only_a_file_name_vouches_for_says_so_and_can_be_split_off(app):
    first, other = totals(days(1, 7), named=False), totals(days(40, 60), named=False)
    app.upload(first)
    assert not app.upload(first).presumed
    [remark] = app.visit().intake.remarks(app.upload(other))
    assert "taken for more of the saved “export”" in remark
    app.write("keep_apart", app.visit().ledger.imports[-1].id)
    assert app.column("sample_size") == {"export": visitors(days(1, 7)), "export (2)": visitors(days(40, 60))}
    assert not app.visit().ledger.imports[-1].report.presumed


@pytest.mark.parametrize("over", ["decided", "archived"])
def test_a_file_name_alone_never_updates_a_test_that_is_over(app, over):
    app.upload(totals(days(1, 7), named=False))
    app.visit().decide("export", "B") if over == "decided" else app.write("archive", app.id_of("export"))
    assert app.upload(totals(days(40, 60), named=False)).cause == "same"


@pytest.mark.parametrize(
    ("history", "day"),
    [(daily(days(1, 3), shares={2: 0.8}), daily([4], shares={4: 2.9})), (daily([7]), daily([14], shares={14: 0.9}))]
    + [
        (daily(days(1, last), running=True), daily([last + 1], running=True, shares={last + 1: share}))
        for last, share in ((9, 1), (9, 0.6))
    ],
)
def test_a_lone_date_is_judged_alike_as_an_import_and_among_files(app, history, day):
    history, day = (text.replace("experiment,", "").replace("\nt,", "\n") for text in (history, day))
    app.upload(history)
    app.upload(day)
    imported = app.visit().ledger.counts.table.groupby("date")["cumulative"].all().iloc[-1]
    among_files = combine([read(("export.csv", text.encode())) for text in (history, day)]).table
    is_one_history = len(app.column("sample_size")) == 1
    assert among_files["cumulative"].iloc[-1] == imported and (among_files["date"].nunique() > 1) == is_one_history
