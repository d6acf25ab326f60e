"""`Plan`, against simulated tests that go through `analyze`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.realism import first_calls
from benchmarks.simulated import daily
from core import Plan, Settings, analyze
from core.analysis.portfolio.baselines import baselines
from tests.analysis.tables import counts, days
from tests.people.shop import analysed, shop

USUAL = Plan(base_rate=0.05, daily_visitors=2200)
PRIOR = Settings(priors={"Conversions": {"typical": 0.05, "strength": 8000}})


def test_a_plan_matches_a_simulation_through_analyze():
    simulated = first_calls(daily(4000, [1, 1], each_day=1500, base=0.04, lift=0.15, days=12))
    planned = Plan(base_rate=0.04, daily_visitors=3000).chances(0.15, 12)["decision"]
    assert planned.to_numpy() == pytest.approx(simulated.to_numpy(), abs=0.03)


@pytest.mark.parametrize("goal", ["higher", "lower"])
def test_the_smallest_lift_has_the_chance_asked_for(goal):
    plan = Plan(base_rate=0.05, daily_visitors=3000, variants=3)
    assert plan.chances(plan.smallest_lift(21, goal=goal), 21)["ship"].iloc[-1] == pytest.approx(0.8, abs=0.04)
    assert np.isnan(plan.smallest_lift(6, goal=goal))


@pytest.mark.parametrize(
    ("plan", "lift", "world"),
    [
        ({"settings": PRIOR}, 0.2, {}),
        ({"split": "90/10"}, 0.3, {"shares": [9, 1]}),
        ({"margin": 0.15}, 0, {}),
        ({"model": "rate"}, 0.2, {"kind": "rate"}),
        ({"model": "rate", "base_rate": 0.5, "sd": 2}, 0.17, {"kind": "rate", "base": 0.5, "excess": 8}),
        (
            {"model": "ratio", "base_rate": 60, "sd": 79, "daily_visitors": 360},
            0.11,
            {"kind": "ratio", "base": 60, "each_day": 6000},
        ),
        ({"model": "mean", "base_rate": 0.03, "sd": 0.284}, 0.38, {"kind": "revenue", "base": 0.03}),
        ({"model": "mean", "base_rate": 10, "sd": 10}, 0.04, {"kind": "mean", "base": 10}),
        (
            {"model": "wait", "base_rate": 0.5, "daily_visitors": 50},
            -0.17,
            {"kind": "wait", "base": 0.5, "each_day": 54},
        ),
    ],
)
def test_a_planned_test_of_each_kind_ships_as_often_as_its_plan_says(plan, lift, world):
    plan = replace(USUAL, planned_days=8, **plan)
    table = daily(1200, **{"shares": [1, 1]} | world, lift=lift, days=8).drop(columns="truth")
    settings = plan.settings.updated({"min_portfolio": 1e6})
    settings = settings.model_copy(update={"experiments": dict.fromkeys(table["experiment"], plan.definition)})
    ships = [analyze(table[table["day"] <= day], settings).experiments["verdict"].eq("ship") for day in (7, 8)]
    simulated = (ships[0] | ships[1]).mean()
    assert 0.3 < simulated < 0.9
    assert plan.chances(lift, 9).iloc[-1][["ship", "decision"]].tolist() == pytest.approx([simulated, 1], abs=0.04)


def test_the_days_needed_are_the_shortest_plan_that_will_do():
    needed = USUAL.days_needed(0.1)
    found = [
        replace(USUAL, planned_days=length).chances(0.1, length)["ship"].iloc[-1] for length in (needed - 1, needed)
    ]
    assert needed in (27, 28) and found[0] < 0.8 <= found[1]
    assert replace(USUAL, variance_left=0.5).days_needed(0.1) in (13, 14)
    assert replace(USUAL, settings=PRIOR).days_needed(0.1) >= needed + 3
    assert (USUAL.days_needed(2), replace(USUAL, daily_visitors=20).days_needed(0.1)) == (7, None)


def test_a_plan_follows_its_metrics_direction():
    defined = Settings(metrics={"Calls": {"goal": "lower"}})
    for plan in (replace(USUAL, metric="Cancellations"), replace(USUAL, metric="calls", settings=defined)):
        assert plan.days_needed(0.3) is None and plan.days_needed(-0.3) == 7
        assert plan.smallest_lift(7) < 0
    assert replace(USUAL, metric="Calls", goal="lower").definition.metrics["Calls"].goal == "lower"
    assert not replace(USUAL, metric="Calls", goal="higher").definition.metrics


@pytest.mark.parametrize(
    "wrong", [{"model": "mean"}, {"split": "1/1/1"}, {"split": "any"}, {"base_rate": 5}, {"goal": "up"}, {"margin": 2}]
)
def test_an_impossible_plan_is_refused(wrong):
    with pytest.raises(ValueError, match=r"\.$"):
        replace(USUAL, **wrong)


def test_plans_at_the_ends_of_the_ranges_have_answers():
    assert replace(USUAL, model="rate", base_rate=1e12, daily_visitors=1e9).days_needed(0.1) == 7
    assert replace(USUAL, model="cost", base_rate=60).days_needed(-1) == 7
    assert replace(USUAL, base_rate=0.999, daily_visitors=1e9, goal="lower", margin=0.01).smallest_lift(7) > 0


def test_a_past_experiment_gives_its_kind_spread_and_direction_and_no_traffic_without_dates():
    spend = days(([500] * 7, 3.0), ([500] * 7, 3.1), names=("visitors", "mean"), sd=14, metric="Revenue")
    table = pd.concat([spend, counts((9000, 2250), (9000, 2100), experiment="u", metric="Cancellations")])
    past = baselines(analyze(table)).set_index("metric")
    assert past.loc["Revenue", ["base_rate", "sd", "daily_visitors"]].tolist() == pytest.approx([3, 14, 1000], rel=0.01)
    assert past.loc["Cancellations", ["model", "goal", "base_rate"]].tolist() == ["conversion", "lower", 0.25]
    assert past.loc["Cancellations", ["sd", "daily_visitors"]].isna().all()


@pytest.mark.parametrize("metric", ["revenue", "Basket"])
def test_a_past_experiment_gives_the_variance_that_its_history_left(metric):
    assignments, orders = shop(3000)
    results = analysed({"Basket": {"of": "revenue", "per": "orders"}}, assignments=assignments, orders=orders)
    past = baselines(results).set_index("metric").loc[metric]
    control = results.variants.query("is_control").set_index("metric").loc[metric]
    units = control["total"] / control["observed"]
    assert past["variance_left"] == control["variance_left"] < 1
    assert past["sd"] ** 2 * past["variance_left"] / units == pytest.approx(control["estimate_variance"], rel=0.02)
