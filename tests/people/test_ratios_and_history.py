"""Ratios, history, caps and windows, against tea-tasting, least squares and pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tea_tasting

from benchmarks import purchases
from core import Settings, analyze, read
from tests.people.shop import analysed, arms, as_files, assert_means, per_person, shop

ASSIGNMENTS, ORDERS = shop(3000, lift=0.1)
PEOPLE = per_person(ASSIGNMENTS, ORDERS).assign(before=per_person(ASSIGNMENTS, ORDERS, -np.inf, 0)["revenue"])
BASKET = {"of": "revenue", "per": "orders"}
COUNTS = read(*as_files(assignments=ASSIGNMENTS, orders=ORDERS))


def defined(counts=COUNTS, **metrics):
    return analyze(counts, Settings(metrics=metrics))


def assert_agrees(ours, theirs):
    assert ours["estimate"].tolist() == pytest.approx([theirs.treatment, theirs.control], rel=2e-4)
    lifts = ours.loc["B", ["lift", "lift_lower", "lift_upper"]].tolist()
    expected = theirs.rel_effect_size, theirs.rel_effect_size_ci_lower, theirs.rel_effect_size_ci_upper
    assert lifts == pytest.approx(expected, abs=0.002)
    assert ours.loc["B", "p_beat_control"] == pytest.approx(1 - theirs.pvalue / 2, abs=0.002)


def tasted(metric, people=PEOPLE):
    return tea_tasting.Experiment(it=metric).analyze(people.drop(columns="assigned_at"), control="control")["it"]


def test_a_ratio_defined_after_the_reading_agrees_with_tea_tasting():
    ours = arms(defined(replace(COUNTS, recount=None), Basket=BASKET | {"adjust": False}), "Basket")
    assert_agrees(ours, tasted(tea_tasting.RatioOfMeans("revenue", "orders")))
    assert ours["sample_size"].sum() == len(PEOPLE)


def test_a_ratio_of_two_columns_of_one_table_agrees_with_tea_tasting():
    results = analysed({"Basket": BASKET}, people=PEOPLE[["user_id", "variant", "orders", "revenue"]])
    assert_agrees(arms(results, "Basket"), tasted(tea_tasting.RatioOfMeans("revenue", "orders")))


def test_one_column_of_history_agrees_with_tea_tasting():
    people = PEOPLE[["user_id", "variant", "revenue", "before"]].rename(columns={"before": "revenue_before"})
    assert_agrees(arms(analysed(people=people), "revenue"), tasted(tea_tasting.Mean("revenue", "before")))


@pytest.mark.parametrize("metric", ["revenue", "orders", "Basket"])
def test_earlier_events_adjust_every_metric_as_least_squares_does(metric):
    periods = [per_person(ASSIGNMENTS, ORDERS, *days) for days in ((-14, 0), (-56, -14), (-np.inf, -56))]
    history = np.column_stack([each[column] for each in periods for column in ("orders", "revenue")])
    history, variant = history - history.mean(axis=0), PEOPLE["variant"]

    def adjusted(values):
        design = np.c_[pd.get_dummies(variant), history].astype(float)
        return values - history @ np.linalg.lstsq(design, values)[0][2:]

    raw = {"revenue": PEOPLE["revenue"], "orders": (PEOPLE["orders"] > 0) * 1.0}.get(metric)
    if metric == "Basket":  # its linear form, by the delta method
        base, top = (PEOPLE[name].groupby(variant).transform("mean") for name in ("orders", "revenue"))
        raw = top / base + (PEOPLE["revenue"] - top / base * PEOPLE["orders"]) / base
        left = top / base + (adjusted(PEOPLE["revenue"]) - top / base * adjusted(PEOPLE["orders"])) / base
    else:
        left = adjusted(raw)

    ours = arms(defined(Basket=BASKET), metric)
    np.testing.assert_allclose(ours["observed"], raw.groupby(variant).mean())
    np.testing.assert_allclose(ours["estimate"], left.groupby(variant).mean(), rtol=1e-3)
    np.testing.assert_allclose(
        ours["variance_left"], left.groupby(variant).var() / raw.groupby(variant).var(), rtol=0.01
    )


def test_history_can_be_turned_off_without_reading_again():
    ours = arms(defined(replace(COUNTS, recount=None), revenue={"adjust": False}), "revenue")
    assert_agrees(ours, tasted(tea_tasting.Mean("revenue")))
    assert (ours["variance_left"] == 1).all()


def test_history_that_says_nothing_leaves_the_exact_posterior():
    noise = np.random.default_rng(1).normal(size=len(PEOPLE))
    people = PEOPLE[["user_id", "variant"]].assign(converted=(PEOPLE["orders"] > 0) * 1)
    plain, beside_noise = (analysed(people=each).variants for each in (people, people.assign(pre_score=noise)))
    pd.testing.assert_frame_equal(beside_noise, plain)


def test_few_buyers_get_few_columns_and_so_no_flattering_fit():
    random = np.random.default_rng(2)
    people = pd.DataFrame({f"pre_{name}": random.lognormal(0, 2, 400) for name in "abcdefgh"})
    people = people.assign(
        user_id=range(400), variant=["A", "B"] * 200, revenue=(np.arange(400) < 15) * people["pre_a"]
    )
    assert (analysed(people=people).variants["variance_left"] == 1).all()


def test_a_column_measured_after_assignment_is_flagged_and_not_used():
    people = PEOPLE[["user_id", "variant", "revenue"]]
    bent = people.assign(pre_revenue=PEOPLE["before"] + 60 * PEOPLE["variant"].eq("B"))
    results = analysed(people=bent)
    assert results.checks["code"].tolist() == ["imbalance"]
    assert "“pre_revenue”" in results.checks["message"].iloc[0]
    pd.testing.assert_series_equal(results.variants["lift"], analysed(people=people).variants["lift"])


def test_history_in_a_table_of_orders_is_not_used_since_only_buyers_have_it():
    orders = ORDERS.merge(ASSIGNMENTS).query("ordered_at >= assigned_at")[["user_id", "revenue"]]
    results = analysed(assignments=ASSIGNMENTS, orders=orders.assign(previous_orders=3 + orders["user_id"] % 2))
    assert (results.variants["variance_left"] == 1).all()


def test_history_in_a_table_of_customers_is_used():
    orders = ORDERS.merge(ASSIGNMENTS).query("ordered_at >= assigned_at")[["user_id", "revenue"]]
    customers = PEOPLE[["user_id", "before"]].rename(columns={"before": "spend_last_year"})
    results = analysed(assignments=ASSIGNMENTS, orders=orders, customers=customers)
    assert set(results.variants["metric"]) == {"orders", "revenue"}
    assert_agrees(arms(results, "revenue"), tasted(tea_tasting.Mean("revenue", "before")))


def test_a_rate_over_each_person_s_exposure_is_adjusted_too():
    random = np.random.default_rng(3)
    habit, hours = random.gamma(1, 1, 2000), random.integers(5, 15, 2000)
    people = pd.DataFrame({"user_id": range(2000), "variant": ["A", "B"] * 1000, "exposure": hours})
    people = people.assign(events=random.poisson(habit * hours), pre_events=random.poisson(habit * 30))
    plain, adjusted = (arms(analysed(people=each), "events") for each in (people.drop(columns="pre_events"), people))
    assert (adjusted["variance_left"] < 0.3).all()
    np.testing.assert_allclose(
        adjusted["estimate_variance"] / plain["estimate_variance"], adjusted["variance_left"], 0.05
    )


def test_segments_keep_their_own_level_and_each_has_its_own_ratio():
    is_heavy = PEOPLE["before"] > 100
    assignments = ASSIGNMENTS.assign(device=np.where(is_heavy, "desktop", "mobile"))
    orders = ORDERS.assign(revenue=ORDERS["revenue"] * (1 + 2 * ORDERS["user_id"].isin(PEOPLE["user_id"][is_heavy])))
    counts, people = read(*as_files(assignments=assignments, orders=orders)), per_person(assignments, orders)
    adjusted, plain = (defined(counts, Basket=BASKET | {"adjust": adjust}) for adjust in (True, False))
    assert_agrees(arms(plain, "Basket"), tasted(tea_tasting.RatioOfMeans("revenue", "orders"), people))
    for device, own in people.groupby("device"):
        ours = plain.segments("Basket").set_index(["segment", "variant"]).loc[device].sort_index()
        assert_agrees(ours, tasted(tea_tasting.RatioOfMeans("revenue", "orders"), own))
        rows = adjusted.segments("revenue").query("segment == @device")
        assert np.average(rows["estimate"], weights=rows["sample_size"]) == pytest.approx(own["revenue"].mean())


def test_a_ratio_has_days_and_densities_and_can_stop_a_winner():
    results = defined(orders={"role": "primary"}, Basket=BASKET | {"role": "guardrail", "goal": "lower"})
    assert results.experiments[["verdict", "guardrail"]].iloc[0].tolist() == ["keep_control", "Basket"]
    last_day = results.history("Basket").tail(2).set_index("variant").sort_index()
    pd.testing.assert_frame_equal(last_day[["lift", "p_best"]], arms(results, "Basket")[["lift", "p_best"]])
    assert set(results.posteriors("assignments", "Basket")) == {"B", "control"}


def test_a_ratio_does_not_decide_unless_it_is_told_to():
    assert defined(**{"Order value": BASKET, "revenue": {"role": "secondary"}}).experiments["metric"][0] == "orders"


def test_totals_cannot_give_a_ratio_and_say_so():
    totals = pd.DataFrame({"metric": ["orders"] * 2 + ["revenue"] * 2, "variant": ["A", "B"] * 2, "visitors": 900})
    results = defined(totals.assign(mean=[0.5, 0.6, 20, 22], sd=[1, 1, 50, 50]), Basket=BASKET)
    assert set(results.variants["metric"]) == {"orders", "revenue"}
    [problem] = results.problems["problem"]
    assert "go together in the same people" in problem


def test_a_window_counts_its_days_and_leaves_out_those_whose_window_is_open():
    people = per_person(ASSIGNMENTS, ORDERS, 0, 10)
    closed = people[people["assigned_at"] + pd.Timedelta(days=10) <= ORDERS["ordered_at"].max()]
    assert len(closed) < 0.9 * len(people)
    results = defined(
        revenue={"window_days": 10, "adjust": False}, Basket=BASKET | {"window_days": 10, "adjust": False}
    )
    assert_means(results, "revenue", closed, "revenue")
    assert_agrees(arms(results, "Basket"), tasted(tea_tasting.RatioOfMeans("revenue", "orders"), closed))
    assert arms(results, "orders")["sample_size"].sum() == len(people)
    assert results.checks.empty


def test_while_every_window_is_open_it_is_too_early():
    assert defined(revenue={"window_days": 60, "role": "primary"}).experiments["verdict"][0] == "too_early"


def test_a_window_in_one_table_goes_by_its_own_times():
    first = ORDERS.merge(ASSIGNMENTS).query("ordered_at >= assigned_at").groupby("user_id")["ordered_at"].min()
    people = ASSIGNMENTS.assign(converted_at=ASSIGNMENTS["user_id"].map(first))
    people["converted"] = people["converted_at"].notna() * 1
    closed = people[people["assigned_at"] + pd.Timedelta(days=9) <= first.max()]
    closed = closed.assign(soon=closed["converted_at"] < closed["assigned_at"] + pd.Timedelta(days=9))
    assert_means(analysed({"converted": {"window_days": 9}}, people=people), "converted", closed, "soon")


def test_a_cap_is_one_quantile_of_the_people_above_zero_in_each_experiment():
    assignments, orders = shop(experiments=["One", "Two"])
    results = analysed({"revenue": {"cap": 0.9}}, assignments=assignments, orders=orders)
    for name, people in per_person(assignments, orders).groupby("experiment"):
        cap = people["revenue"][people["revenue"] > 0].quantile(0.9, "lower")
        expected = people["revenue"].clip(upper=cap).groupby(people["variant"]).mean()
        np.testing.assert_allclose(arms(results.only(name), "revenue")["observed"], expected, rtol=1e-3)


def test_an_experiment_s_own_definition_holds_for_it_alone():
    assignments, orders = shop(experiments=["One", "Two"])
    own = Settings(metrics={"Basket": BASKET}, experiments={"two": {"metrics": {"basket": {"window_days": 3}}}})
    results = analyze(read(*as_files(assignments=assignments, orders=orders)), own)
    for name, end in (("One", np.inf), ("Two", 3)):
        sums = (
            per_person(assignments, orders, 0, end)
            .query("experiment == @name")
            .groupby("variant")[["revenue", "orders"]]
            .sum()
        )
        found = results.only(name).variants.query("model == 'ratio'").sort_values("variant")
        np.testing.assert_allclose(found["observed"], sums["revenue"] / sums["orders"])


def test_a_cap_or_window_that_the_counts_lack_is_flagged_beside_the_plain_figures():
    results = defined(replace(COUNTS, recount=None), revenue={"cap": 0.95, "window_days": 7})
    assert_means(results, "revenue", PEOPLE, "revenue")
    assert results.checks["code"].tolist() == ["not_as_defined"]
    assert "a window of 7 days and a cap at 95%" in results.checks["message"].iloc[0]


@pytest.mark.parametrize("variant", ["control", "B"])
def test_one_vast_order_in_any_variant_that_hides_a_win_is_a_question_that_needs_no_new_reading(variant):
    assignments, orders = shop(3000, lift=0.4)
    whale = orders.tail(1).assign(user_id=assignments.query("variant == @variant")["user_id"].iloc[0], revenue=90_000)
    counts = replace(read(*as_files(assignments=assignments, orders=pd.concat([orders, whale]))), recount=None)
    asked = defined(counts)
    assert asked.experiments["verdict"][0] == "needs_answer"
    assert asked.questions["option"].tolist() == ["--define=revenue:cap=0.99", "--define=revenue:cap=1.0"]
    for cap, verdict in zip((0.99, 1), asked.questions["verdict"], strict=True):
        answered = defined(counts, revenue={"cap": cap})
        assert answered.experiments["verdict"][0] == verdict
        assert "not_as_defined" not in answered.experiments["flags"][0]
    assert asked.questions["verdict"].iloc[0] == "ship"


def test_a_vast_order_that_changes_no_call_is_not_asked_about():
    assignments, orders = shop(3000, seed=4)
    whale = orders.tail(1).assign(revenue=9_000)
    results = analysed(assignments=assignments, orders=pd.concat([orders, whale]))
    assert "outlier" in results.experiments["flags"][0]
    assert results.questions.empty


def test_on_real_purchases_history_leaves_far_less_than_two_weeks_of_cuped_do(real):
    orders = purchases.purchases(real)
    left = purchases.coverage_and_variance([purchases.look(purchases.assigned(orders, 2, seed=1), orders)])[
        "variance_left"
    ]
    assert left["revenue"] <= 0.72 < 0.89 < purchases.cuped_share(orders, 14)
