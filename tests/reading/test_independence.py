"""One experiment's reading does not depend on another's presence."""

from datetime import date, timedelta
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.reading import combine
from tests.reading.helpers import assert_sound, sums, typed

START = date(2026, 3, 2)
PACES = {
    "daily": lambda random, days: random.integers(500, 1500, days),
    "cumulative": lambda random, days: random.integers(900, 1100, days).cumsum(),
    "ramping": lambda random, days: np.minimum(200 * 2 ** np.arange(days), 1500) + random.integers(0, 50, days),
}
EXPERIMENTS = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 999),
        "days": st.sampled_from([1, 1, 2, 4, 5, 9]),
        "pace": st.sampled_from(list(PACES)),
        "variants": st.sampled_from([("A", "B"), ("false", "true"), ("control", "B", "false"), ("A", "B", ""), ("A",)]),
        "rate": st.sampled_from([0.05, 0.05, 2.5]),
        "blank_segment": st.sampled_from([None, None, 0.2, 2]),  # its size, where each named one has 1
        "bad_cell": st.sampled_from([None, None, None, "", "-4", "oops"]),
    }
)


def rows(name, heading, *, seed, days, pace, variants, rate, blank_segment, bad_cell):
    random, lines = np.random.default_rng(seed), []
    segments = {"DE": 1, "FR": 1} | ({"": blank_segment} if blank_segment else {})
    for day, size in enumerate(PACES[pace](random, days)):
        when = day + 1 if heading == "day" else START + timedelta(day)
        for variant in variants:
            for segment, share in segments.items():
                users = int(size * share)
                lines.append(f"{name},{when},{variant},{segment},{users},{int(users * rate)},{users // 50}")
    if bad_cell is not None:
        lines[0] = f"{lines[0].rpartition(',')[0]},{bad_cell}"
    return lines


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(["date", "day", "as of date"]),
    EXPERIMENTS,
    st.lists(EXPERIMENTS, min_size=1, max_size=3),
    st.booleans(),
)
def test_others_may_settle_or_raise_a_question_but_never_change_a_reading(heading, own, others, comes_first):
    head = f"experiment,{heading},variant,segment,users,clicks,orders"
    mine = rows("mine", heading, **own)
    theirs = [line for number, other in enumerate(others) for line in rows(f"other {number}", heading, **other)]
    alone, among = (
        typed("\n".join([head, *lines])) for lines in (mine, mine + theirs if comes_first else theirs + mine)
    )
    assert_sound(among)

    def is_asked(counts):
        return counts.problems.query("experiment == 'mine'")["question"].eq("rows").any()

    if not is_asked(alone) and not is_asked(among):
        assert among.table.query("experiment == 'mine'").reset_index(drop=True).equals(alone.table)


def one_day(day, users):
    lines = (f"{START + timedelta(day)},{name},{variant},{users},{users // 10}" for name in "xy" for variant in "AB")
    return typed("date,experiment,variant,visitors,conversions\n" + "\n".join(lines))


@pytest.mark.parametrize(
    ("days", "users", "total"),
    [
        ([0, 1, 2, 3, 4], [100, 120, 90, 110, 100], 520),
        ([0, 1, 2, 3, 4, 5], [100, 210, 300, 410, 500, 600], 600),
        ([0, 7], [700, 1400], 1400),
        ([0, 1, 2, 3, 4, 5], [100, 200, 300, 400, 380, 390], 1770),  # a ramp-up, which only looks like running totals
    ],
)
def test_files_of_one_date_are_added_up_only_if_they_are_days(days, users, total):
    files = [one_day(day, size) for day, size in zip(days, users, strict=True)]
    counts = combine(files)
    assert reduce(lambda earlier, later: combine([earlier, later]), files).table.equals(counts.table)
    table = counts.table.query("experiment == 'x'")
    assert len(table) == 2 * len(days)
    counted = table.tail(2) if table["cumulative"].all() else table
    assert sums(type(counts)(counted))["A"][0] == total
