import numpy as np
import pandas as pd
import pytest

from benchmarks.realism import first_calls
from benchmarks.simulated import daily, totals
from core import Plan, Settings, analyze, changes, learn_prior, past_controls, programme, true_lifts, waiting_costs
from core.reading.past import read_numbers
from tests.analysis.tables import counts, days


@pytest.fixture(scope="module")
def world():
    """A simulated portfolio in which 70% of variants are exactly control, and each one's true lift."""
    rng, size = np.random.default_rng(1), 8000
    lifts = np.expm1((rng.random(size) > 0.7) * rng.normal(0, 0.2, size))
    rates = 0.05 * np.column_stack([np.ones(size), 1 + lifts]).ravel()
    table = {"experiment": np.arange(2 * size) // 2, "variant": ["A", "B"] * size, "visitors": 8000}
    return analyze(pd.DataFrame(table | {"conversions": rng.binomial(8000, rates)}), Settings(bar=0.97)), lifts


def test_realistic_lifts_and_false_winners_come_true(world):
    results, lifts = world
    table, summary = results.experiments, programme(results).iloc[0]
    won, true_gain = table["verdict"] == "ship", np.expm1(np.log1p(lifts[table["verdict"] == "ship"]).mean())
    assert summary["claimed"] > 1.2 * true_gain
    assert summary["realistic"] == pytest.approx(true_gain, rel=0.07)
    assert summary["false_winners"] == pytest.approx((lifts[won] <= 0).sum(), rel=0.2)
    assert ((table["realistic_lower"] <= lifts) & (lifts <= table["realistic_upper"])).mean() > 0.94


def test_the_spread_of_true_lifts_is_recovered(world):
    results, lifts = world
    bands = true_lifts(results)
    expected = np.histogram(np.abs(lifts), [*bands["lower"], np.inf])[0] / len(lifts)
    assert bands["true"].to_numpy() == pytest.approx(expected, abs=0.04)
    assert bands["measured"][0] < 0.3


@pytest.mark.parametrize("model", ["conversion", "rate", "wait", "mean"])
def test_realistic_lifts_need_twenty_experiments_and_shrink_towards_zero(model):
    assert analyze(totals(19, model=model, sizes=(4.5, 5))).variants["realistic_lift"].isna().all()
    rows = analyze(totals(40, 2, model, sizes=(4.5, 5))).experiments.query("abs(lift) > 0.01")
    assert (rows["realistic_lift"] / rows["lift"]).between(0, 1.01).all()


def test_record_by_owner_and_month():
    win, loss, open_ = (days(([5000] * 7, 250), ([5000] * 7, hits)) for hits in (350, 150, 255))
    late = win.assign(date=win["date"] + pd.Timedelta(days=31))
    tests = zip([win, loss, open_, late], "xxxy", strict=True)
    results = analyze(pd.concat([table.assign(experiment=i, owner=owner) for i, (table, owner) in enumerate(tests)]))
    assert programme(results, "owner")[["experiments", "open", "win_rate"]].to_numpy().tolist() == [
        [3, 1, 1 / 3],
        [1, 0, 1],
    ]
    assert programme(results, "month")["winners"].tolist() == [1, 1]
    assert programme(results)["realistic"].isna().all()


def test_the_cost_of_waiting_is_the_conversions_lost_to_the_worse_variant():
    big, small = (days(([size] * 7, size // 20), ([size] * 7, size // 10), experiment=size) for size in (5000, 1000))
    queue = waiting_costs(analyze(pd.concat([small, big, big.assign(experiment="over", status="ended")])))
    assert queue["experiment"].tolist() == ["5000", "1000"]
    assert queue[["daily_cost", "cost_per_1000"]].to_numpy().ravel() == pytest.approx([250, 25, 50, 25], rel=1e-3)


def test_changes_between_versions():
    level, win, broken = [(9000, 450), (9000, 470)], [(9000, 450), (9000, 600)], [(9000, 450), (7000, 600)]
    pairs = {"won": (level, win), "lost": (win, level), "broke": (win, broken), "same": (win, win)}
    before, now = (
        analyze(pd.concat([counts(*pair[i], experiment=name) for name, pair in pairs.items()])) for i in (0, 1)
    )
    assert dict(changes(before, now)[["experiment", "change"]].to_numpy()) == {
        "won": "new_winner",
        "lost": "withdrawn",
        "broke": "newly_broken",
    }


def test_a_prior_from_identical_controls_cannot_hide_a_real_lift():
    table = pd.concat([counts((50000, 2500), (50000, 2900), experiment=i, metric="buy") for i in range(8)])
    learned = learn_prior(past_controls(analyze(table)))
    assert learned.setting.typical == pytest.approx(0.05, rel=1e-3)
    assert analyze(table, Settings(priors={"buy": learned.setting})).experiments["verdict"].eq("ship").all()


def test_any_table_of_past_results_is_read():
    text = "Last year\n\nName;Sent;Opened\nMay;1.200;30\nJune;2.500;\nTotal;3.700;30\n"
    table = read_numbers(("past.csv", text.encode("utf-16")))
    pd.testing.assert_frame_equal(
        table, pd.DataFrame({"Sent": [1200.0, 2500], "Opened": [30, np.nan]}, ["May", "June"])
    )
    with pytest.raises(ValueError, match=r"empty|no table"):
        read_numbers(("past.csv", b""))


def test_a_plan_matches_a_simulation_through_analyze():
    simulated = first_calls(daily(4000, [1, 1], each_day=1500, base=0.04, lift=0.15, days=12))
    planned = Plan(base_rate=0.04, daily_visitors=3000).chances(0.15, 12)["decision"]
    assert planned.to_numpy() == pytest.approx(simulated.to_numpy(), abs=0.03)


@pytest.mark.parametrize("goal", ["higher", "lower"])
def test_the_smallest_lift_has_the_chance_asked_for(goal):
    plan = Plan(base_rate=0.05, daily_visitors=3000, variants=3)
    assert plan.chances(plan.smallest_lift(21, goal=goal), 21)["ship"].iloc[-1] == pytest.approx(0.8, abs=0.04)
    assert np.isnan(plan.smallest_lift(6, goal=goal))


def test_a_plan_for_the_usual_lifts_matches_the_portfolio(world):
    results, _ = world
    plan = Plan(base_rate=0.05, daily_visitors=16000, settings=Settings(bar=0.97, min_days=0))
    chance = plan.chances_like(results.spreads["conversions"], 1)["ship"].iloc[0]
    assert chance == pytest.approx(results.experiments["verdict"].eq("ship").mean(), abs=0.02)


def test_a_portfolio_too_small_for_a_fit_has_no_true_lifts():
    assert true_lifts(analyze(totals(3))).empty
