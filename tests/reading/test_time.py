"""Dates, daily or cumulative rows, and later files."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from core.reading import check, read
from tests.reading.helpers import said, sums, typed

HEAD = "date;experiment;variant;visitors;conversions\n"


def history(visitors, start=date(2026, 3, 2), experiment="t", spell=str):
    days = (spell(start + timedelta(day)) for day in range(len(visitors)))
    return "".join(
        f"{day};{experiment};{name};{n};{n // 10}\n" for day, n in zip(days, visitors, strict=True) for name in "AB"
    )


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y%m%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%d %B %Y",
        "%b %d, %Y",
        "%A, %B %d, %Y",
        "%Y-%m-%dT23:30:00-08:00",
        "%Y-%m-%d 00:00:00 UTC",
        "%m/%d/%Y 1:05 PM",
        "%Y年%m月%d日",
    ],
)
@pytest.mark.parametrize("start", [date(2026, 3, 2), date(2025, 12, 30)])
def test_date_spellings(spelling, start):
    counts = typed(HEAD + history([100, 90, 110, 80], start, spell=lambda day: day.strftime(spelling)))
    assert counts.table["date"].unique().tolist() == list(pd.date_range(start, periods=4)), said(counts)


@pytest.mark.parametrize(
    "cell", ["46083", "1772409600", "1772409600000", "2. März 2026", "2 de marzo de 2026", "March 2nd, 2026"]
)
def test_other_ways_to_write_one_day(cell):
    assert set(typed(HEAD + history([10], spell=lambda _: cell), rows="daily").table["date"]) == {
        pd.Timestamp(2026, 3, 2)
    }


def test_dates_without_a_year_may_cross_a_new_year():
    days = typed(
        HEAD + history([100, 90, 110, 80], date(2025, 12, 30), spell=lambda day: day.strftime("%a, %b %d"))
    ).table["date"]
    assert days.unique().tolist() == list(pd.date_range(days[0], periods=4))
    assert days[0].strftime("%a %d") == "Tue 30"


def test_dates_that_could_be_either_way_round_are_asked_about():
    text = HEAD + "01/02/2026;t;A;9;1\n01/02/2026;t;B;9;1\n02/03/2026;t;A;5;1\n02/03/2026;t;B;5;1"
    assert "day or the month first" in said(typed(text))
    assert typed(text, dates="month-first").table["date"][0] == pd.Timestamp(2026, 1, 2)


def test_a_bad_date_costs_its_experiment():
    counts = typed(
        HEAD + history([100, 90, 110]) + history([100, 90, 110], experiment="u").replace("03-03", "02-30", 1)
    )
    assert set(counts.table["experiment"]) == {"t"}
    assert "“2026-02-30” is not a date" in said(counts)


@pytest.mark.parametrize(
    ("heading", "cells", "role", "values"),
    [
        ("day", ("Day 1", "Day 2"), "day", [1, 2]),
        ("week", ("1", "2"), "day", [7, 14]),
        ("Week", ("2026-W01", "2026-W02"), "date", [pd.Timestamp(2025, 12, 29), pd.Timestamp(2026, 1, 5)]),
        ("day", ("Mon", "Tue"), "segment", ["Mon", "Tue"]),
    ],
)
def test_periods_that_are_not_dates(heading, cells, role, values):
    rows = [f"{cell},{name},{n},1" for cell, n in zip(cells, (90, 60), strict=True) for name in "AB"]
    assert typed("\n".join([f"{heading},variant,users,orders", *rows])).table[role].unique().tolist() == values


def test_hours_are_kept_apart():
    rows = "".join(
        f"2026-03-02 {hour};t;{name};{n};1\n" for hour, n in (("9:00 AM", 50), ("9:00 PM", 30)) for name in "AB"
    )
    assert typed(HEAD + rows).table["date"].dt.hour.tolist() == [9, 9, 21, 21]


@pytest.mark.parametrize(
    ("visitors", "cumulative"),
    [
        ([1000, 900], False),
        ([1000] * 7, False),
        ([10**6 + step for step in (0, 900, 100, 700, 200)], False),
        ([100, 500, 1000, 2500, 5000, 4800, 5100, 4700], False),
        ([1000, 2000, 3100, 4000], True),
        ([50, 1000, 2000, 3100, 4000], True),
        ([*range(1000, 15000, 1000), 13990, 13990, 13990], True),
        ([1000, 2000], None),
        ([1000, 2000, 3000], None),
        ([1000, 1050, 1100, 1200, 1250], None),
        ([100, 500, 1000, 2500, 5000], None),
    ],
)
def test_daily_or_cumulative_or_a_question(visitors, cumulative):
    counts = typed(HEAD + history(visitors))
    assert set(counts.table["cumulative"]) == {cumulative} - {None}
    assert ("--rows" in said(counts)) == (cumulative is None)
    assert typed(HEAD + history(visitors), rows="cumulative").table["cumulative"].all()


def test_simulated_histories_are_never_taken_for_the_other_kind():
    random = np.random.default_rng(3)
    for _ in range(150):
        days = random.integers(2, 30)
        traffic = 10 ** random.uniform(1, 5) * random.lognormal(0, random.uniform(0, 0.4), (days, 1)) * np.ones(2)
        visitors = random.poisson(traffic)
        both = np.stack([visitors, random.binomial(visitors, 0.05)], -1)
        for cumulative, values in ((False, both), (True, both.cumsum(0))):
            frame = pd.DataFrame(values.reshape(-1, 2), columns=["visitors", "conversions"])
            table = check(frame.assign(day=frame.index // 2, variant=frame.index % 2)).table
            assert set(table["cumulative"]) == {cumulative} or (table.empty and days < 7)


def test_a_short_history_follows_the_rest_of_its_file():
    assert (
        typed(HEAD + history([10, 20, 30, 40, 50]) + history([10, 20], experiment="new")).table["cumulative"].tolist()
        == [True] * 14
    )


def test_a_stated_kind_that_the_data_contradicts_is_reported():
    assert "look daily" in said(typed(HEAD + history([100, 50, 100, 40]), rows="cumulative"))


def test_a_blank_drops_that_day_for_every_variant():
    counts = typed(HEAD + history([100, 90, 110, 80]).replace("B;90;9", "B;90;"))
    assert sums(counts) == {"A": (290, 29), "B": (290, 29)}
    assert counts.problems[["line", "left_out"]].values.tolist() == [[5, False]]


@pytest.mark.parametrize("label", ["Total", ""])
def test_totals_for_each_variant_under_the_days(label):
    counts = typed(HEAD + history([100, 90, 110]) + f"{label};t;A;300;30\n{label};t;B;300;30")
    assert sums(counts) == {"A": (300, 30), "B": (300, 30)}


def test_a_date_given_once_for_its_rows():
    counts = typed("date,variant,users,orders\n2026-03-01,A,9,1\n,B,8,1\n2026-03-02,A,5,1\n,B,4,1")
    assert counts.table["date"].dt.day.tolist() == [1, 1, 2, 2]


def test_a_file_of_one_day_continues_the_history():
    files = [history([100, 90, 110]), history([80], date(2026, 3, 5)), history([70], date(2026, 3, 6))]
    assert sums(read(*((f"{n}.csv", (HEAD + text).encode()) for n, text in enumerate(files)))) == {
        "A": (450, 45),
        "B": (450, 45),
    }


@pytest.mark.parametrize(
    ("heading", "cell", "kept", "cumulative"),
    [
        ("date", "2026-03-02", True, False),
        ("Day", "2026-03-02", True, False),
        ("day", "1", True, False),
        ("day", "14", True, True),
        ("as of date", "2026-03-02", True, True),
        ("report date", "2026-03-02", True, True),
        ("created at", "2026-03-02", False, False),
    ],
)
def test_a_single_date_goes_by_its_heading(heading, cell, kept, cumulative):
    rows = (f"{cell},{name},{variant},500,25" for name in "xy" for variant in "AB")
    table = typed(f"{heading},experiment,variant,visitors,conversions\n" + "\n".join(rows)).table
    assert (table["date"].notna() | table["day"].notna()).tolist() == [kept] * 4
    assert table["cumulative"].tolist() == [cumulative] * 4
