"""Files that hold other weeks or other people of one test add up, as imports and when they are read together."""

from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import analyze
from core.reading import combine, read, to_csv
from tests.reading.helpers import assert_sound, said
from tests.workspace.exports import VARIANTS, counted, daily, table, visitors, written


def days(first, last):
    return range(first, last + 1)


def totals(span, segment="", **columns):
    figures = (dict(zip(("visitors", "conversions"), counted(span, each, segment), strict=True)) for each in VARIANTS)
    return table({"variant": variant, **columns, **own} for variant, own in zip(VARIANTS, figures, strict=True))


def meta(first, last):
    head = "Reporting starts,Reporting ends,Ad name,Ad Set Name,Results,Result indicator,Reach,Starts,Ends\n"
    figures = {variant: counted(days(first, last), variant) for variant in VARIANTS}
    return head + "".join(
        f"{written(first)},{written(last)},{variant},t,{results},actions:lead,{reach},2025-11-01,2026-06-01\n"
        for variant, (reach, results) in figures.items()
    )


PERIODS = {
    "meta": meta,
    "two columns": lambda a, b: totals(days(a, b), start_date=written(a, "%d/%m/%Y"), end_date=written(b, "%d/%m/%Y")),
    "one column": lambda a, b: totals(days(a, b), Period=f"{written(a)} - {written(b)}"),
    "a range as the date": lambda a, b: totals(days(a, b), date=f"{written(a)} to {written(b)}"),
    "a title": lambda a, b: f'Report\n"{written(a, "%B %d, %Y")} - {written(b, "%B %d, %Y")}"\n{totals(days(a, b))}',
    "comments": lambda a, b: (
        f"# Start date: {written(a, '%Y%m%d')}\n# End date: {written(b, '%Y%m%d')}\n{totals(days(a, b))}"
    ),
}


def together(*texts):
    return read(*((f"{number}.csv", text.encode()) for number, text in enumerate(texts)))


def size_of(counts):
    assert_sound(counts)
    return analyze(counts).experiments["sample_size"].item()


def assert_they_come_to(app, texts, size):
    for text in texts:
        assert app.upload(text).left_out == []
    assert app.column("sample_size") == {"t": size}
    counts = together(*texts)
    assert size_of(counts) == size and counts.problems.empty


@pytest.mark.parametrize("export", PERIODS.values(), ids=PERIODS)
def test_separate_weeks_add_up_however_the_file_gives_its_period(app, export):
    assert_they_come_to(app, [export(1, 7), export(8, 14)], visitors(days(1, 14)))


RUNS = {
    "a longer period from the same start": ([meta(1, 7), meta(1, 14)], 14),
    "a week again, and out of order": ([meta(8, 14), meta(1, 7), meta(15, 24), meta(8, 14)], 24),
    "two weeks in place of one": ([meta(1, 7), meta(8, 14), meta(15, 21), meta(8, 28)], 28),
    "the whole in place of its weeks": ([meta(1, 7), meta(8, 14), meta(1, 21)], 21),
    "single days after a total": ([meta(1, 28), meta(29, 29), meta(30, 30)], 30),
    "a total after days": ([daily(days(1, 10)), PERIODS["a title"](11, 20)], 20),
    "days in place of a total": ([PERIODS["a title"](1, 7), daily(days(1, 20))], 20),
}


@pytest.mark.parametrize(("texts", "last"), RUNS.values(), ids=RUNS)
def test_each_day_of_the_periods_counts_once(app, texts, last):
    assert_they_come_to(app, texts, visitors(days(1, last)))


def test_one_period_is_a_total_and_not_a_first_day():
    for counts in (together(meta(1, 14)), together(meta(1, 7), meta(1, 14)), together(meta(1, 14), meta(1, 7))):
        assert counts.table["date"].isna().all() and size_of(counts) == visitors(days(1, 14))


def test_the_reading_names_its_period_and_does_not_call_its_columns_unused():
    counts = together(totals(days(1, 7), device="mobile", start_date=written(1), end_date=written(7)))
    assert "totals are for 1 Dec 2025 to 7 Dec 2025" in said(counts) and "Not used" not in said(counts)


def test_periods_that_partly_overlap_are_asked_about_once_and_never_added(app):
    app.upload(meta(1, 14))
    detail = app.upload(meta(8, 21)).detail
    assert "8 Dec 2025 to 21 Dec 2025" in detail and "1 Dec 2025 to 14 Dec 2025" in detail
    app.upload(meta(8, 21), answer={"same": True})
    assert "8 Dec 2025 to 21 Dec 2025" in app.upload(meta(15, 28)).cautions[0]
    assert app.column("sample_size") == {"t": visitors(days(15, 28))}

    counts = together(meta(1, 14), meta(8, 21))
    [problem] = counts.problems.itertuples()
    assert (problem.file, problem.experiment) == ("0.csv", "t") and "1 Dec 2025 to 14 Dec 2025" in problem.problem
    assert size_of(counts) == visitors(days(8, 21))


def test_totals_so_far_under_each_weeks_dates_are_asked_about_once(app):
    def so_far(last):
        return f"Report: {written(last - 6)} - {written(last)}\n{totals(days(1, last))}"

    app.upload(so_far(7))
    assert app.upload(so_far(14)).cause == "rows"
    app.upload(so_far(14), answer={"rows": "cumulative"})
    for last in (21, 28):
        assert not app.upload(so_far(last)).cautions
    assert app.column("sample_size") == {"t": visitors(days(1, 28))}


@pytest.mark.parametrize("cut", [3, 15, 28])
def test_the_last_period_counts_in_full_towards_the_days_and_the_pace(cut):
    results = analyze(together(meta(1, cut), meta(cut + 1, 30)))
    assert results.experiments[["days", "last_date"]].astype(str).to_numpy().tolist() == [["30.0", written(30)]]
    assert results.measured.strata.calendar.pace == pytest.approx(1000, rel=0.03)


def test_a_missing_week_is_told(app):
    app.upload(meta(1, 7))
    assert "no figures for 8 Dec 2025 to 14 Dec 2025" in app.upload(meta(15, 21)).cautions[0]


def test_a_test_that_ends_before_its_planned_day_is_an_ordinary_update(app):
    for last, end in ((7, 28), (14, 14)):
        report = app.upload(totals(days(1, last), start_date=written(1), end_date=written(end)))
    assert not report.cautions and app.column("sample_size") == {"t": visitors(days(1, 14))}


@pytest.mark.parametrize("label", [written, lambda day: f"Week {day // 7 + 1}"], ids=["dated", "numbered"])
def test_files_that_each_name_one_week_are_read_as_those_weeks(label):
    texts = [totals(days(first, first + 6), week=label(first)).encode() for first in (1, 8)]
    assert size_of(read(*(("export.csv", text) for text in texts), rows="daily")) == visitors(days(1, 14))


def on(device, last=7):
    return totals(days(1, last), device, device=device)


def by_country(device):
    parts = {"US": [1, 2], "UK": [3], "All": [1, 2, 3]}
    first, *others = (totals(span, device, country=country, device=device) for country, span in parts.items())
    return first + "".join(text.partition("\n")[2] for text in others)


def size(**last):
    return sum(visitors(days(1, day), [device]) for device, day in last.items())


SLICES = {
    "totals": ([on("mobile"), on("desktop")], size(mobile=7, desktop=7)),
    "next week's": ([on("mobile"), on("desktop"), on("Mobile", 14).lower()], size(Mobile=14, desktop=7)),
    "one of a saved pair": (
        [on("mobile") + on("desktop").partition("\n")[2], on("mobile", 14)],
        size(mobile=14, desktop=7),
    ),
    "days": (
        [daily(span, segments=[device]) for span in (days(1, 7), [8], [9]) for device in ("mobile", "desktop")],
        size(mobile=9, desktop=9),
    ),
    "running totals": (
        [daily(days(1, last), running=True, segments=[device]) for device, last in (("desktop", 10), ("mobile", 14))],
        size(mobile=14, desktop=10),
    ),
    "periods": (
        [
            totals(days(1, last), device, device=device, start_date=written(1), end_date=written(last))
            for device, last in (("mobile", 7), ("desktop", 7), ("mobile", 14))
        ],
        size(mobile=14, desktop=7),
    ),
    "with segments inside": ([by_country("mobile"), by_country("desktop")], size(mobile=3, desktop=3)),
    "a column that is no segment": (
        [totals(days(1, 7), data_source="old"), totals(days(1, 14), data_source="new")],
        visitors(days(1, 14)),
    ),
}


@pytest.mark.parametrize(("texts", "total"), SLICES.values(), ids=SLICES)
def test_each_slice_of_the_people_counts_once(app, texts, total):
    assert_they_come_to(app, texts, total)


def test_slices_become_segments_and_the_import_says_so(app):
    app.upload(on("mobile"))
    assert app.visit().ledger.counts.table["segment"].isna().all()
    assert "“desktop” is added to the saved “mobile”" in app.upload(on("desktop")).cautions[0]
    assert set(app.visit().ledger.counts.table["segment"]) == {"mobile", "desktop"}
    assert f"against {size(mobile=7):,} saved" in app.upload(on("mobile", 2)).detail


def test_files_of_people_on_one_device_each_add_up():
    def people(device):
        rows = (
            {"user": f"{device}{i}", "variant": "AB"[i % 2], "device": device, "bought": i % 3 // 2} for i in range(60)
        )
        return table(rows)

    assert size_of(together(people("mobile"), people("desktop"))) == 120


def two(*countries):
    first, second = (totals(days(1, 7), country, country=country) for country in countries)
    return first + second.partition("\n")[2]


@pytest.mark.parametrize(
    ("first", "second", "lost"),
    [
        (on("mobile"), totals(days(1, 8), country="US"), "mobile"),
        (two("US", "UK"), two("DE", "FR"), "UK"),
        (on("mobile"), daily(days(1, 14), segments=["desktop"]), "mobile"),
    ],
    ids=["another column", "several of each", "another kind"],
)
def test_slices_that_cannot_be_added_are_asked_about_or_named(app, first, second, lost):
    app.upload(first)
    assert f"“{lost.lower()}”" in app.upload(second).detail
    assert f"“{lost}”" in " ".join(together(first, second).problems["problem"])


def test_a_heading_that_does_not_say_whether_the_people_differ_is_asked_about(app):
    app.upload(totals(days(1, 7), Segment="mobile"))
    assert "only if nobody is in both" in app.upload(totals(days(1, 7), Segment="US")).detail


def test_the_cleaned_csv_keeps_periods_and_slices():
    for first, second, total in (
        (meta(1, 7), meta(8, 14), visitors(days(1, 14))),
        (*SLICES["totals"][0], SLICES["totals"][1]),
    ):
        again = read(("clean.csv", to_csv(together(first))))
        assert again.table.equals(together(first).table), said(again)
        assert size_of(combine([again, together(second)])) == total


EXPORTS = st.tuples(st.sampled_from(["mobile", "desktop"]), st.integers(1, 20), st.sampled_from([1, 2, 7, 14]))


@settings(max_examples=8)
@given(st.lists(EXPORTS, min_size=2, max_size=5))
def test_what_stands_is_each_period_that_no_later_one_of_its_slice_overlaps(exports):
    standing, parts = [], []
    for device, first, length in exports:
        span = days(first, first + length - 1)
        standing = [each for each in standing if each[0] != device or set(each[1]).isdisjoint(span)] + [(device, span)]
        parts.append(
            together(totals(span, device, device=device, start_date=written(first), end_date=written(span[-1])))
        )
    expected = sum(visitors(span, [device]) for device, span in standing)
    assert size_of(combine(parts)) == size_of(reduce(lambda *pair: combine(pair), parts)) == expected
