from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import totals
from core import Plan, Settings, analyze, changes, learn_prior, past_controls, programme, true_lifts, waiting_costs
from core.analysis.portfolio.waiting import uncosted
from core.reading.past import read_numbers
from tests.analysis.tables import counts, days, means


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
    won, true_gain = table["verdict"] == "ship", lifts[table["verdict"] == "ship"].mean()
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


def test_a_plan_for_the_usual_lifts_matches_the_portfolio(world):
    results, _ = world
    plan = Plan(base_rate=0.05, daily_visitors=16000, settings=Settings(bar=0.97, min_days=0))
    chance = plan.chances_like(results.spreads["conversions"], 1)["ship"].iloc[0]
    assert chance == pytest.approx(results.experiments["verdict"].eq("ship").mean(), abs=0.02)


def test_a_portfolio_too_small_for_a_fit_has_no_true_lifts():
    assert true_lifts(analyze(totals(3))).empty


def portfolio(**tests):
    return pd.concat([table.assign(experiment=name) for name, table in tests.items()], ignore_index=True)


def test_gains_are_the_plain_average_of_the_portfolios_winners_on_one_metric():
    table = portfolio(
        doubled=counts((9000, 450), (9000, 900), metric="Purchases"),
        slight=counts((9000, 450), (9000, 585), metric="Purchases"),
        stopped=counts((9000, 450), (9000, 700), metric="Purchases"),
        from_nothing=counts((9000, 1), (9000, 40), metric="Purchases"),
        migrated=counts((900000, 378000), (900000, 377500), metric="Purchases"),
        email=counts((9000, 450), (9000, 800), metric="Opened"),
    )
    results = analyze(
        table, Settings(experiments={"migrated": {"margin": 0.01}}, metrics={"Opened": {"repeats": False}})
    )
    rows = results.experiments
    results = replace(results, experiments=rows.assign(decision=rows["experiment"].map({"stopped": "stopped"})))
    record = programme(results, "metric")
    assert record.loc["Purchases", "claimed"] == pytest.approx((1.0 + 0.3) / 2, abs=0.005)
    assert record.loc["Opened", "claimed"] == pytest.approx(rows["lift"].iloc[-1])
    assert record.loc["Purchases", ["winners", "averaged", "stopped", "in_points", "not_worse"]].tolist() == [
        5,
        2,
        1,
        1,
        1,
    ]
    assert programme(results, metric="Opened")["winners"].tolist() == [1]


def test_the_win_rate_leaves_out_ended_tests_with_no_usable_data_and_every_grouping_adds_up():
    table = portfolio(
        won=days(([5000] * 7, 250), ([5000] * 7, 350), owner="x"),
        flat=counts((9000, 450), (9000, 460), status="ended"),
        empty=counts((12, 0), (11, 1), status="ended"),
        broken=counts((9000, 450), (5000, 460)),
    )
    results = analyze(table)
    columns = ["experiments", "broken", "too_little", "usable", "winners"]
    assert programme(results)[[*columns, "win_rate"]].iloc[0].tolist() == [4, 1, 1, 2, 1, 0.5]
    for by in ("owner", "month", "metric"):
        assert programme(results, by)[columns].sum().tolist() == [4, 1, 1, 2, 1]


def test_waiting_costs_cover_every_model_in_money_and_account_for_every_experiment():
    table = portfolio(
        mean=days(([1000] * 7, 10), ([1000] * 7, 12), names=("visitors", "mean"), sd=8, metric="Revenue"),
        rate=days(([1000] * 7, 100), ([1000] * 7, 200), names=("exposure", "events"), metric="Orders"),
        wait=days(([3000] * 7, 100), ([2000] * 7, 100), names=("total_time", "events"), metric="Wait"),
        undated=means(10, 12, metric="Revenue"),
        ended=means(10, 12, metric="Revenue", status="ended"),
    )
    results = analyze(table, Settings(metrics={"Revenue": {"worth": 1}, "Orders": {"worth": 30}}))
    costs = waiting_costs(results).set_index("experiment")
    assert costs.index.tolist() == ["rate", "mean", "wait", "undated"]
    assert costs["daily_money"].tolist() == pytest.approx([3000, 2000, np.nan, np.nan], rel=0.01, nan_ok=True)
    assert costs.loc["wait", "daily_cost"] == pytest.approx(100 * 10, rel=0.01)
    assert costs.loc["undated", "cost_per_1000"] == pytest.approx(1000, rel=0.01)
    assert uncosted(results).dropna().tolist() == ["ended"]
    assert waiting_costs(analyze(table, Settings(planned_days=7)))["experiment"].tolist() == ["undated"]
