"""Assignments beside events, against each person's figures worked out with pandas."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import Settings, analyze, progress, read
from core.people import local
from core.reading import Corrections, examine, to_csv
from tests.people.shop import START, analysed, arms, as_files, assert_means, per_person, shop
from tests.workspace.people import assert_same_tables

ASSIGNMENTS, ORDERS = shop()
PEOPLE = per_person(ASSIGNMENTS, ORDERS).assign(bought=lambda people: people["orders"] > 0)
HOURS = st.integers(0, 72)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from("123456"), st.sampled_from("AAB"), HOURS), max_size=12),
    st.lists(st.tuples(st.sampled_from([*"1234567", "guest"]), HOURS, st.sampled_from([2.5, 7, -3])), max_size=15),
)
def test_any_rows_give_what_the_rules_give(assigned, events):
    assigned, events = [("a", "A", 1), ("b", "B", 1), *assigned], [("a", 5, 2.5), ("b", 5, 7), *events]
    values = {"A": [], "B": []}
    for person in {row[0] for row in assigned}:
        _, variants, hours = zip(*(row for row in assigned if row[0] == person), strict=True)
        if len(set(variants)) == 1:
            values[variants[0]].append([amount for who, hour, amount in events if who == person and hour >= min(hours)])

    def frame(rows, columns):
        table = pd.DataFrame(rows, columns=columns)
        return table.assign(time=START + pd.to_timedelta(table["time"], "h") + pd.Timedelta(minutes=1))

    results = analysed(
        {"Count": {"of": "sales"}},
        assignments=frame(assigned, ["user_id", "variant", "time"]),
        sales=frame(events, ["user_id", "time", "revenue"]),
    )
    for metric, value in {"revenue": sum, "sales": bool, "Count": len}.items():
        expected = [(len(people), np.mean([value(own) for own in people])) for people in values.values()]
        np.testing.assert_allclose(arms(results, metric)[["sample_size", "observed"]], expected, atol=1e-12)


def test_either_order_gives_the_same_and_says_what_happened():
    strangers = ORDERS.head(40).assign(user_id=99_999)
    files = as_files(assignments=ASSIGNMENTS, orders=pd.concat([ORDERS, strangers]))
    counts = read(*files)
    assert read(*reversed(files)).digest == counts.digest
    assert_means(analyze(counts), "revenue", PEOPLE, "revenue")
    assert_means(analyze(counts), "orders", PEOPLE, "bought")
    counted = int(PEOPLE["orders"].sum())
    assert "1,200 people were assigned. Those with no event count as zeros." in counts.notes
    assert (
        f"{len(ORDERS) + 40:,} events in “orders”: {counted:,} counted, {len(ORDERS) - counted:,} from before the "
        "person was assigned, 40 of people who were not assigned."
    ) in counts.notes


def parquet(name, table):
    return f"{name}.parquet", table.to_parquet()


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False)
    return [("export.xlsx", file.getvalue())]


def in_zone(table, column, zone):
    return table.assign(**{column: table[column].dt.tz_localize("UTC").dt.tz_convert(zone)})


def spelled(table, column, pattern):
    return table.assign(**{column: table[column].dt.strftime(pattern)})


def with_text_ids(table):
    return table.assign(user_id=table["user_id"].map("u-{:x}".format))


SAVED_AS = {
    "parquet": lambda a, o: [parquet("assignments", a), parquet("orders", o)],
    "parquet in other units": lambda a, o: [
        parquet("assignments", a.astype({"assigned_at": "datetime64[ms]", "user_id": "int32"})),
        parquet("orders", o.astype({"ordered_at": "datetime64[ns]", "user_id": float})),
    ],
    "parquet beside csv": lambda a, o: [parquet("assignments", a), *as_files(orders=o)],
    "two sheets": lambda a, o: workbook(assignments=a, orders=o),
    "text ids": lambda a, o: [parquet("assignments", with_text_ids(a)), *as_files(orders=with_text_ids(o))],
    "other headings": lambda a, o: as_files(
        exposures=a.set_axis(["Visitor ID", "Group", "Timestamp"], axis=1),
        orders=o.set_axis(["customer_id", "created_at", "revenue"], axis=1).assign(id=range(len(o)), currency="EUR"),
    ),
    "a heading that only the two tables share": lambda a, o: as_files(
        assignments=a.rename(columns={"user_id": "entity_id"}), orders=o.rename(columns={"user_id": "Entity ID"})
    ),
    "an email for an id, beside the order's name": lambda a, o: as_files(
        assignments=a.assign(user_id=a["user_id"].map("{}@example.com".format)).rename(columns={"user_id": "email"}),
        orders=o.assign(Name=o.index.map("#{}".format), Email=o["user_id"].map("{}@example.com".format)).drop(
            columns="user_id"
        ),
    ),
    "beside a table of who people are": lambda a, o: as_files(
        users=pd.DataFrame({"id": a["user_id"], "country": "NZ", "tier": a["user_id"] % 5}), assignments=a, orders=o
    ),
    "two zones": lambda a, o: as_files(
        assignments=in_zone(a, "assigned_at", "America/Los_Angeles"), orders=in_zone(o, "ordered_at", "Asia/Tokyo")
    ),
    "two zones in parquet": lambda a, o: [
        parquet("assignments", in_zone(a, "assigned_at", "America/Los_Angeles")),
        parquet("orders", in_zone(o, "ordered_at", "Asia/Tokyo")),
    ],
    "a zone beside seconds since 1970": lambda a, o: as_files(
        assignments=spelled(in_zone(a, "assigned_at", "Asia/Kolkata"), "assigned_at", "%d %b %Y %H:%M:%S %z"),
        orders=o.assign(ordered_at=o["ordered_at"].astype("datetime64[ms]").astype(int)),
    ),
    "day first": lambda a, o: as_files(
        assignments=spelled(a, "assigned_at", "%d.%m.%Y %H:%M:%S"), orders=spelled(o, "ordered_at", "%d.%m.%Y %H:%M:%S")
    ),
    "a file a month": lambda a, o: as_files(
        assignments=a, **{f"orders_{month}": own for month, own in o.groupby(o["ordered_at"].dt.to_period("M"))}
    ),
    "two exports that overlap": lambda a, o: as_files(
        assignments=a,
        orders=o.head(len(o) - 300).assign(revenue=o["revenue"].mask(o.index == 5000, 1)),
        **{"orders (1)": o[2000:]},
    ),
    "parts that overlap, in parquet": lambda a, o: [
        parquet("assignments", a),
        parquet("orders part 1", o[o.index % 3 > 0]),
        parquet("orders part 2", o[o.index % 3 < 2]),
    ],
    "a file a variant": lambda a, o: as_files(orders=o, **dict(list(a.groupby("variant")))),
    "orders that name the variant": lambda a, o: as_files(assignments=a, orders=o.merge(a[["user_id", "variant"]])),
    "every exposure logged": lambda a, o: as_files(
        assignments=pd.concat([a.assign(assigned_at=a["assigned_at"] + pd.Timedelta(hours=30)), a]), orders=o
    ),
    "orders sent twice": lambda a, o: as_files(assignments=a, orders=pd.concat([o.reset_index(names="order_id")] * 2)),
    "a row for each line of an order": lambda a, o: as_files(
        assignments=a,
        orders=pd.concat([o.reset_index(names="order_id").assign(sku=sku, revenue=o["revenue"] / 2) for sku in "xy"]),
    ),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_the_tables_as_people_save_them(saved):
    results = analyze(read(*saved(ASSIGNMENTS, ORDERS)), Settings(metrics={"Count": {"of": "orders"}}))
    assert results.problems.empty
    assert set(results.variants["metric"]) == {"orders", "revenue", "Count"}
    assert_means(results, "revenue", PEOPLE, "revenue")
    assert_means(results, "Count", PEOPLE, "orders")


def test_identical_events_without_an_id_are_separate():
    results = analysed(assignments=ASSIGNMENTS, orders=pd.concat([ORDERS] * 2))
    assert_means(results, "revenue", PEOPLE.assign(revenue=2 * PEOPLE["revenue"]), "revenue")


def test_events_with_dates_alone_count_from_the_day_of_assignment():
    days = ORDERS.assign(ordered_at=ORDERS["ordered_at"].dt.floor("D"))
    expected = per_person(ASSIGNMENTS.assign(assigned_at=ASSIGNMENTS["assigned_at"].dt.floor("D")), days)
    assert expected["orders"].sum() > PEOPLE["orders"].sum()
    assert_means(analysed(assignments=ASSIGNMENTS, orders=days), "revenue", expected, "revenue")


def test_numbers_of_days_serve_as_times():
    assignments, orders = (
        table.assign(day=(table[time] - START).dt.days, **{time: table[time].dt.floor("D")})
        for table, time in ((ASSIGNMENTS, "assigned_at"), (ORDERS, "ordered_at"))
    )
    results = analysed(assignments=assignments.drop(columns="assigned_at"), orders=orders.drop(columns="ordered_at"))
    assert_means(results, "revenue", per_person(assignments, orders), "revenue")


@pytest.mark.parametrize("name", ["signups", "converted_users"])
def test_a_bare_list_of_ids_is_those_who_did_what_the_file_is_named_for(name):
    results = analysed(assignments=ASSIGNMENTS, **{name: PEOPLE.loc[PEOPLE["bought"], ["user_id"]]})
    assert_means(results, name, PEOPLE, "bought")


def test_a_table_of_metrics_and_values_gives_their_sums():
    long = pd.concat([ORDERS.assign(metric="revenue"), ORDERS.assign(metric="clicks", revenue=2)])
    results = analysed(assignments=ASSIGNMENTS, facts=long.rename(columns={"revenue": "value"}))
    assert set(results.variants["metric"]) == {"revenue", "clicks"}
    assert_means(results, "revenue", PEOPLE, "revenue")


def test_without_a_time_of_assignment_everything_counts_and_that_is_said():
    counts = read(*as_files(assignments=ASSIGNMENTS.drop(columns="assigned_at"), orders=ORDERS))
    assert_means(analyze(counts), "revenue", per_person(ASSIGNMENTS, ORDERS, -np.inf), "revenue")
    assert any("even from before the test" in note for note in counts.notes)


def test_each_named_event_is_a_metric_and_amounts_of_different_events_are_not_added():
    refunds = ORDERS.iloc[::5].assign(revenue=4.5)
    kinds = {"purchase": ORDERS, "Refund": refunds, "page_view": ORDERS.assign(revenue=np.nan)}
    log = pd.concat([rows.assign(event=name) for name, rows in kinds.items()]).rename(columns={"revenue": "amount"})
    results = analysed(assignments=ASSIGNMENTS, events=log)
    assert set(results.variants["metric"]) == {*kinds, "purchase: amount", "Refund: amount"}
    assert results.experiments["metric"][0] == "purchase: amount"
    assert_means(results, "purchase: amount", PEOPLE, "revenue")
    assert_means(results, "Refund: amount", per_person(ASSIGNMENTS, refunds), "revenue")


def test_two_tables_of_events_with_the_same_columns_stay_apart():
    results = analysed(assignments=ASSIGNMENTS, orders=ORDERS, refunds=ORDERS.iloc[::5])
    assert set(results.variants["metric"]) == {"orders", "refunds", "orders: revenue", "refunds: revenue"}
    assert_means(results, "refunds: revenue", per_person(ASSIGNMENTS, ORDERS.iloc[::5]), "revenue")


@pytest.mark.parametrize("on_every_row", [True, False])
def test_a_log_that_carries_the_variant(on_every_row):
    exposures = ASSIGNMENTS.rename(columns={"assigned_at": "timestamp"}).assign(event_name="experiment_viewed")
    purchases = ORDERS.rename(columns={"ordered_at": "timestamp", "revenue": "value"}).assign(event_name="purchase")
    if on_every_row:
        purchases = purchases.merge(ASSIGNMENTS).query("timestamp >= assigned_at").drop(columns="assigned_at")
    results = analysed(log=pd.concat([exposures, purchases]))
    assert results.problems.empty
    assert_means(results, "purchase", PEOPLE, "bought")
    assert_means(results, "purchase: value", PEOPLE, "revenue")


def test_events_that_are_repeated_for_each_experiment_count_once_in_each():
    assignments, orders = shop(400, experiments=["One", "Two"])
    repeated = pd.concat([orders.assign(experiment="ONE"), orders.assign(experiment="Two")])
    results = analysed(assignments=assignments, orders=repeated)
    for name, people in per_person(assignments, orders).groupby("experiment"):
        assert_means(results.only(name), "revenue", people, "revenue")


def test_a_table_of_everyone_s_outcomes_is_no_event_of_its_own():
    outcomes = PEOPLE[["user_id", "bought", "revenue"]].rename(columns={"bought": "converted"})
    results = analysed(assignments=ASSIGNMENTS, conversions=outcomes)
    assert set(results.variants["metric"]) == {"converted", "revenue"}
    assert_means(results, "converted", PEOPLE, "bought")


def test_two_complete_files_of_people_are_not_joined():
    one, other = PEOPLE[["user_id", "variant", "revenue"]], PEOPLE[["user_id", "variant", "orders"]]
    assert set(analysed(one=one, other=other).experiments["experiment"]) == {"one", "other"}


def test_a_test_of_its_own_beside_a_pair_of_files_stays_its_own():
    own = PEOPLE[["user_id", "variant", "bought"]]
    results = analysed(assignments=ASSIGNMENTS, orders=ORDERS, own=own)
    assert set(results.only("own").variants["metric"]) == {"bought"}
    assert set(results.only("assignments").variants["metric"]) == {"orders", "revenue"}


def test_a_complete_file_is_not_lost_to_one_that_has_other_people_or_only_visitors():
    own, strangers = PEOPLE[["user_id", "variant", "bought"]], ORDERS.assign(user_id=ORDERS["user_id"] + 10**6)
    for other in (strangers, pd.DataFrame({"variant": ["control", "B"], "visitors": [5000, 5000]})):
        results = analysed(own=own, other=other)
        assert_means(results, "bought", PEOPLE, "bought")
        assert results.problems["file"].tolist() == ["other.csv"]


MISSPELT = {"leading zeros": "{:04}".format, "a decimal zero": "{}.0".format}


@pytest.mark.parametrize("spell", MISSPELT.values(), ids=MISSPELT)
def test_ids_that_nearly_match_are_a_question_even_if_many_match_as_they_are(spell):
    files = as_files(assignments=ASSIGNMENTS, orders=ORDERS.assign(user_id=ORDERS["user_id"].map(spell)))
    reading = examine(files, Corrections())
    assert reading.counts.table.empty
    [question] = reading.questions
    assert question.cause == "ids"
    assert_means(analyze(read(*files, **question.answers[0].changes)), "revenue", PEOPLE, "revenue")


def test_capitals_in_ids_are_a_question_and_the_answer_may_be_that_they_matter():
    assignments, orders = with_text_ids(ASSIGNMENTS), with_text_ids(ORDERS)
    shouted = orders["user_id"].mask(ORDERS["user_id"] % 2 == 0, orders["user_id"].str.upper())
    files = as_files(assignments=assignments, orders=orders.assign(user_id=shouted))
    assert examine(files, Corrections()).asks("ids")
    expected = per_person(ASSIGNMENTS, ORDERS[ORDERS["user_id"] % 2 == 1])
    assert_means(analyze(read(*files, ids="exact")), "revenue", expected, "revenue")


@pytest.mark.parametrize(
    ("orders", "said"),
    [
        (ORDERS.assign(user_id=ORDERS["user_id"] + 10**6), "none can be matched"),
        (ORDERS.assign(user_id=ORDERS["user_id"] + 10**6 * (ORDERS.index > 2)), "only 3 can be matched"),
        (ORDERS[ORDERS["ordered_at"] < START], "after their assignment"),
    ],
)
def test_events_that_do_not_fit_are_never_a_result_of_zeros(orders, said):
    counts = read(*as_files(assignments=ASSIGNMENTS, orders=orders))
    assert counts.table.empty
    assert said in counts.problems["problem"][0]


def test_a_test_on_a_small_part_of_the_traffic_is_asked_nothing():
    few = ASSIGNMENTS.head(8)
    assert_means(analysed(assignments=few, orders=ORDERS), "revenue", per_person(few, ORDERS), "revenue")


@pytest.mark.parametrize(
    ("column", "cell", "said"),
    [("revenue", "n0ne", "not a number"), ("ordered_at", "", "time"), ("ordered_at", "9999-12-31", "time")],
)
def test_a_bad_event_costs_only_the_experiments_of_its_person(column, cell, said):
    assignments = ASSIGNMENTS.assign(experiment=np.where(ASSIGNMENTS["user_id"] % 2, "Odd", "Even"))
    orders, row = ORDERS.astype(object), ORDERS.index[ORDERS["user_id"] % 2 == 1][7]
    orders.loc[row, column] = cell
    results = analysed(assignments=assignments, orders=orders)
    assert results.experiments["experiment"].tolist() == ["Even"]
    [problem] = results.problems.itertuples()
    assert (problem.file, problem.line, problem.column, problem.experiment) == ("orders.csv", row + 2, column, "Odd")
    assert said in problem.problem


def test_a_test_sent_to_everyone_at_once_has_run_until_its_last_event():
    results = analysed(assignments=ASSIGNMENTS.assign(assigned_at=START), orders=ORDERS)
    assert results.experiments["days"][0] == 21


@pytest.mark.parametrize("cumulative", [False, True])
def test_orders_beside_daily_visitors(cumulative):
    orders = ORDERS.merge(ASSIGNMENTS).query("ordered_at >= assigned_at and ordered_at < '2026-03-16'")
    orders = orders.assign(date=orders["ordered_at"].dt.date)[["user_id", "date", "variant", "revenue"]]
    days = pd.MultiIndex.from_product(
        [pd.date_range(START, periods=14).date, ["control", "B"]], names=["date", "variant"]
    )
    visitors = pd.DataFrame({"visitors": 200 + np.arange(28) * 7 % 11}, days).reset_index()
    size = visitors.groupby("variant")["visitors"].sum()
    if cumulative:
        visitors["visitors"] = visitors.groupby("variant")["visitors"].cumsum()
    found = arms(analysed(orders=orders, visitors=visitors), "revenue")
    for variant, spent in orders.groupby(["variant", "user_id"])["revenue"].sum().groupby("variant"):
        everyone = np.r_[spent, np.zeros(size[variant] - len(spent))]
        assert found.loc[variant, ["sample_size", "observed"]].tolist() == pytest.approx(
            [len(everyone), everyone.mean()]
        )
        t_variance = everyone.var(ddof=1) / len(everyone) * (len(everyone) - 1) / (len(everyone) - 3)
        assert found.loc[variant, "estimate_variance"] == pytest.approx(t_variance)


def test_orders_with_no_buyer_s_id_allow_for_repeats():
    orders = ORDERS.merge(ASSIGNMENTS).query("ordered_at >= assigned_at").reset_index(names="order_id")
    visitors = pd.DataFrame({"variant": ["control", "B"], "visitors": [6000, 6000]})
    known, unknown = (
        arms(analysed(orders=orders[["order_id", *ids, "variant", "revenue"]], visitors=visitors), "revenue")
        for ids in (["user_id"], [])
    )
    np.testing.assert_allclose(unknown["observed"], known["observed"])
    assert (unknown["estimate_variance"] > 0.7 * known["estimate_variance"]).all()


def test_more_buyers_than_visitors_is_refused():
    orders = ORDERS.merge(ASSIGNMENTS)[["user_id", "ordered_at", "variant", "revenue"]]
    counts = read(*as_files(orders=orders, visitors=pd.DataFrame({"variant": ["control", "B"], "visitors": [900, 90]})))
    assert counts.problems["problem"].tolist() == ["“B” has more buyers among the orders than it has visitors."]


def test_slices_give_what_the_whole_gives_and_report_their_progress(monkeypatch):
    assignments, orders = shop(600, experiments=["One", "Two", "Three"])
    files, shares = as_files(assignments=with_text_ids(assignments), orders=with_text_ids(orders)), []
    whole = read(*files)
    monkeypatch.setattr(local, "SLICE_ROWS", 1000)
    with progress.watched(lambda work, share: shares.append(share) if "Counting" in work else None):
        sliced = read(*files)
    assert_same_tables(sliced.table, whole.table, rtol=1e-8)
    assert sliced.notes == whole.notes
    assert shares[:6] == [done / 6 for done in range(1, 7)]


def test_the_cleaned_counts_read_back_with_their_history_ratios_and_pairs():
    assignments, orders = shop(experiments=["One", "Two"])
    counts, ratio = read(*as_files(assignments=assignments, orders=orders)), {"of": "revenue", "per": "orders"}
    first, again = (
        analyze(each, Settings(metrics={"Basket": ratio})) for each in (counts, read(("c.csv", to_csv(counts))))
    )
    assert len(first.interactions) == 8
    pd.testing.assert_frame_equal(again.variants, first.variants)
    pd.testing.assert_frame_equal(again.interactions, first.interactions)
