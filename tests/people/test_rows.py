"""What a row is, and what its cells are worth. Expected values are worked out with pandas."""

import numpy as np
import pandas as pd
import pytest

from core import analyze
from tests.people.simulated import ROWS, assert_means, examined, table
from tests.reading.helpers import figures, said, typed


@pytest.mark.parametrize(
    ("layout", "blank"),
    [
        ("revenue:if amount", 0),
        ("donation:if amount", 0),
        ("orders:if one", 0),
        ("converted:if one", 0),
        ("converted:bought, value:if amount", 0),
        ("converted:bought, revenue:if 0/12.5/30", 0),
        ("retained_week2:if flag", np.nan),
        ("revenue_30d:if 0/0/12.5", np.nan),
        ("rating:if 1/3/5", np.nan),
        ("converted:bought, days_to_convert:if 1/4/9", np.nan),
    ],
)
def test_a_blank_is_zero_only_where_the_file_shows_it(layout, blank):
    frame = table(f"user_id:id, variant:arm, {layout}")
    name = frame.columns[-1]
    assert_means(examined(frame).counts, name, frame[name].astype(float).fillna(blank), frame["variant"])


def test_a_blank_under_an_unknown_name_is_a_question():
    frame = table("user_id:id, variant:arm, pledge:if amount")
    [question] = examined(frame).questions
    for answer, blank in zip(question.answers, (0, np.nan), strict=True):
        counts = examined(frame, **answer.changes).counts
        assert_means(counts, "pledge", frame["pledge"].astype(float).fillna(blank), frame["variant"])


@pytest.mark.parametrize(
    "column",
    ["clicked_at:if date", "ad_click_time:if clock", "click_day:if Monday/Friday", "purchased:if x", "order_id:if id"],
)
def test_a_time_or_a_mark_is_a_yes_and_a_blank_a_no(column):
    frame = table(f"user_id:id, variant:arm, {column}")
    name = frame.columns[-1]
    assert_means(examined(frame).counts, name, frame[name].notna(), frame["variant"])


def test_a_length_of_time_is_read_in_seconds():
    frame = table("user_id:id, variant:arm, time_on_site:clock")
    seconds = [60 * int(text[2:4]) + 30 for text in frame["time_on_site"]]
    assert_means(examined(frame).counts, "time_on_site", seconds, frame["variant"])


@pytest.mark.parametrize("person", ["user_id", "fullVisitorId", "driver_id", "username", "ip", "wallet_id"])
def test_a_persons_sessions_are_merged_by_what_each_outcome_is(person):
    outcomes = "converted:flag, orders:flag, rating:1/3/5, cumulative_spend:amount"
    frame = table(f"session_id:id, {person}:thrice, variant:arm of thrice, {outcomes}").astype({"rating": int})
    counts = examined(frame).counts
    ways = {"converted": "max", "orders": "sum", "rating": "mean", "cumulative_spend": "max"}
    people = frame.groupby(person).agg(ways | {"variant": "first"})
    for name in ways:
        assert_means(counts, name, people[name], people["variant"])
    assert counts.table["size_unit"].isna().all()


def test_sessions_that_belong_to_nobody_are_marked_as_sessions():
    counts = examined(table("session_id:id, variant:arm, converted:flag")).counts
    assert set(counts.table["size_unit"]) == {"sessions"}


@pytest.mark.parametrize(
    "layout",
    [
        "time_on_site:amount, pages:count",
        "visits:count, purchases:count",
        "Time:amount",
        "id:id, visits:count, rev:spend",
    ],
)
def test_amounts_of_people_need_no_personal_id(layout):
    frame = table(f"variant:arm, {layout}")
    name = frame.columns[-1]
    assert_means(examined(frame).counts, name, frame[name], frame["variant"])


def test_a_tally_of_many_segments_is_not_people():
    rows = [f"{arm},{country},{yes},{50 + 10 * yes}" for arm in "AB" for country in "abcdefghijkl" for yes in (0, 1)]
    counts = typed("\n".join(["variant,country,converted,count", *rows])).table
    assert counts.groupby("variant")["visitors"].sum().tolist() == [12 * 110] * 2


@pytest.mark.parametrize("shop", ["LocationID", "store", "region", "machine"])
def test_the_weeks_of_a_shop_are_not_more_people(shop):
    frame = table(f"{shop}:shop, week:week, variant:arm of shop, sales:amount")
    shops = frame.groupby(shop).agg({"sales": "sum", "variant": "first"})
    assert_means(examined(frame).counts, "sales", shops["sales"], shops["variant"])


def test_customers_of_assigned_shops_are_a_question():
    frame = table("customer_id:id, store_id:shop, variant:arm of shop, converted:flag")
    [question] = examined(frame).questions
    by_shop, by_person = (examined(frame, **answer.changes).counts for answer in question.answers)
    shops = frame.groupby("store_id").agg({"converted": "mean", "variant": "first"})
    assert_means(by_shop, "converted", shops["converted"], shops["variant"])
    assert_means(by_person, "converted", frame["converted"], frame["variant"])


@pytest.mark.parametrize(
    ("layout", "mapping"),
    [
        ("user_id:id, variant:arm, exposure:amount, events:count", {}),
        ("policy_id:id, variant:arm, exposure:amount, claims:count", {}),
        ("customer:id, variant:arm, days_observed:many, complaints:count", {}),
        ("user_id:id, variant:arm, sessions:many, orders:count", {"visitors": "sessions", "conversions": "orders"}),
        ("store_id:shop, variant:arm of shop, week:week, visitors:many, purchases:count", {}),
    ],
)
def test_a_rate_has_the_variance_seen_between_its_units(layout, mapping):
    frame = table(layout)
    unit, *_, exposure, events = frame.columns
    rows = examined(frame, mapping=mapping).counts.table.set_index("variant")
    for variant, own in frame.groupby("variant"):
        x, y = own.groupby(unit)[[exposure, events]].sum().to_numpy().T
        row = rows.loc[variant]
        assert (row["model"], row["visitors"], row["events"]) == ("rate", len(y), y.sum())
        assert (row["exposure"], row["sd"]) == pytest.approx((x.sum(), np.std(y - y.sum() / x.sum() * x, ddof=1)))


@pytest.mark.parametrize("columns", ["time:many, cens:flag", "time:many, status:flag", "duration:many, event:flag"])
def test_waits_that_may_be_unfinished_are_a_question(columns):
    frame = table(f"account:id, variant:arm, {columns}")
    [question] = examined(frame).questions
    variants = analyze(examined(frame, **question.answers[0].changes).counts).variants.set_index("variant")
    time, ended = (frame.groupby("variant")[name].sum() for name in frame.columns[2:])
    assert variants["observed"].to_dict() == pytest.approx((time / ended).to_dict())


@pytest.mark.parametrize(
    "layout",
    [
        "transactionId:id, visitorId:thrice, variant:arm of thrice, revenue:amount",
        "order_id:id, variant:arm, revenue:" + "/".join(map(str, range(40))),
        "user_id:id, variant:arm, purchase_date:date, amount:amount",
        "user_id:id, variant:arm, converted:one, revenue:amount",
        "user_id:id, variant:arm, order_value:amount",
        "order_no:id, variant:arm, total:amount",
        "order:id, customer:thrice, variant:arm of thrice, revenue:amount",
        "InvoiceNo:id, CustomerID:thrice, variant:arm of thrice, UnitPrice:amount, Quantity:1/2/3",
        "user_id:many, date:date, variant:arm, revenue:amount",
    ],
)
def test_a_file_in_which_everyone_bought_is_a_question(layout):
    reading = examined(frame := table(layout))
    assert reading.counts.table.empty
    assert "Every row is a purchase" in said(reading.counts)
    [answer] = reading.questions[0].answers
    assert set(examined(frame, **answer.changes).counts.table["metric"]) == {frame.columns[-1]}


@pytest.mark.parametrize("layout", ["revenue:amount", "order_id:if id, order_value:if amount"])
def test_other_files_of_money_are_asked_nothing(layout):
    counts = examined(table(f"user_id:id, variant:arm, {layout}")).counts
    assert counts.table["visitors"].sum() == ROWS


@pytest.mark.parametrize("assigned", ["assigned_at", "exposure_time", "experiment_start_date"])
def test_what_came_before_the_assignment_does_not_count(assigned):
    frame = table(f"uid:id, variant:arm, {assigned}:date, purchase_date:if date, converted:bought, revenue:if amount")
    after = pd.to_datetime(frame["purchase_date"]) >= pd.to_datetime(frame[assigned])
    counts = examined(frame).counts
    assert_means(counts, "converted", after, frame["variant"])
    assert_means(counts, "revenue", frame["revenue"].where(after, 0), frame["variant"])


def test_times_of_day_are_compared_where_both_are_given():
    counts = typed("""
        user_id,variant,assigned_at,converted_at
        1,A,2026-03-02 12:00,2026-03-02 11:00
        2,A,2026-03-02 12:00,2026-03-02 13:00
        3,B,2026-03-02 12:00,2026-03-02
        4,B,2026-03-02 12:00,
        5,B,2026-03-02 12:00,2026-03-01
    """)
    assert figures(counts) == {"A": (2, 1), "B": (3, 1)}


@pytest.mark.parametrize("when", ["date", "day"])
def test_an_experiment_is_read_the_same_beside_any_other(when):
    own = table("user_id:thrice, variant:arm of thrice, date:date, booked:flag, revenue:if amount")
    other = table("user_id:thrice, variant:arm of thrice, date:if date, booked:count, revenue:if 0/0/7")
    own, other = own.assign(experiment="own"), other.assign(experiment="other")
    if when == "day":
        own, other = (each.assign(day=each["date"].str[-1]).drop(columns="date") for each in (own, other))
    both = examined(pd.concat([own, other])).counts.table
    assert set(both["experiment"]) == {"own", "other"}
    columns = ["metric", "variant", "model", when, "visitors", "conversions", "mean", "sd"]
    together = both.query("experiment == 'own'").reset_index(drop=True)
    pd.testing.assert_frame_equal(together[columns], examined(own).counts.table[columns])


def test_times_with_zones_are_compared_as_instants():
    counts = typed("""
        user_id,variant,assigned_at,converted_at
        1,A,2026-03-02T12:00:00+02:00,2026-03-02T11:00:00Z
        2,A,2026-03-02T12:00:00+05:30,2026-03-02T06:45:00Z
        3,B,2026-03-02T12:00:00-05:00,2026-03-02T13:00:00Z
        4,B,2026-03-02T12:00:00Z,
    """)
    assert figures(counts) == {"A": (2, 2), "B": (2, 0)}


def test_rows_dated_before_the_assignment_do_not_count():
    frame = table("user_id:thrice, variant:arm of thrice, assigned_at:date, event_time:date, revenue:spend")
    after = frame["event_time"] >= frame.groupby("user_id")["assigned_at"].transform("min")
    people = (
        frame.assign(revenue=frame["revenue"] * after).groupby("user_id").agg({"revenue": "sum", "variant": "first"})
    )
    assert_means(examined(frame).counts, "revenue", people["revenue"], people["variant"])


@pytest.mark.parametrize(
    ("name", "earlier", "later"), [("period", "pre", "post"), ("phase", "Before", "After"), ("post", 0, 1)]
)
def test_rows_of_an_earlier_period_do_not_count(name, earlier, later):
    frame = table("user_id:thrice, variant:arm of thrice, revenue:spend")
    frame[name] = np.where(frame.index % 3, earlier, later)
    counts, during = examined(frame).counts, frame[::3]
    assert set(counts.table["metric"]) == {"revenue"}
    assert_means(counts, "revenue", during["revenue"], during["variant"])
