import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulated import daily, totals
from benchmarks.trust import watch
from core import Prior, Settings, analyze, read
from tests.analysis.tables import WIN, counts, days, outcome


@pytest.mark.parametrize(
    ("arms", "running", "ended"),
    [
        (WIN, "ship", "ship"),
        (WIN[::-1], "keep_control", "keep_control"),
        ([(1000, 100), (1000, 110)], "keep_running", "inconclusive"),
        ([(1000, 4), (1000, 5)], "too_early", "inconclusive"),
        ([(29, 2), (31, 25)], "too_early", "inconclusive"),
        ([(0, 0), (0, 0)], "too_early", "inconclusive"),
        ([(10**6, 10**5), (10**6, 10**5)], "no_difference", "no_difference"),
        ([(1000, 100), (1300, 200)], "check_data", "check_data"),
    ],
)
def test_each_verdict(arms, running, ended):
    assert outcome(counts(*arms))["verdict"] == running
    assert outcome(counts(*arms, status="ended"))["verdict"] == ended


def test_more_variants_raise_the_bar():
    pair = [(10000, 500), (10000, 585)]  # about 99.6%
    assert outcome(counts(*pair))["verdict"] == "ship"
    assert outcome(counts(*pair, (10000, 500)))["verdict"] == "keep_running"
    assert outcome(counts(*pair, (10000, 500)), bar=0.99)["verdict"] == "ship"


def test_reasons_say_what_matters():
    assert outcome(counts(*WIN, (20000, 1190)))["reason"].endswith("“C” is about as good.")
    assert "is worse" in outcome(counts(*WIN[::-1]))["reason"]
    assert "unlikely to win" in outcome(counts((2100, 98), (2100, 68)))["reason"]
    assert (
        "“B” is 79.7% likely to be best, and choosing it now risks 4.7%"
        in outcome(counts((100, 5), (100, 8)))["reason"]
    )
    assert "best bet, “B”" in outcome(counts((100, 5), (100, 8), status="ended"))["reason"]
    both = pd.concat([counts(*WIN, metric="buy"), counts(*WIN[::-1], metric="stay")])
    assert "stop a winner? It goes from 6.00% to 5.00% with “B”." in outcome(both)["reason"]
    assert outcome(both, metrics={"stay": {"role": "secondary"}})["reason"].endswith("“B” is clearly lower on stay.")


def test_a_tiny_arm_without_a_conversion_never_wins_on_its_prior():
    row = outcome(counts((10**6, 12), (40, 0), allocation=[10**6, 40]))
    assert row["p_beat_control"] > 0.995
    assert row["verdict"] == "keep_running"


def test_the_primary_metric_can_be_switched():
    both = pd.concat([counts(*WIN, metric="buy"), counts(*WIN[::-1], metric="stay", role="secondary")])
    assert outcome(both)[["metric", "metric_assumed", "verdict"]].tolist() == ["buy", True, "ship"]
    assert outcome(both, primary="stay")[["metric_assumed", "verdict"]].tolist() == [False, "keep_control"]
    assert outcome(both, primary="stay", primary_of={"t": "buy"})["verdict"] == "ship"


def test_a_week_is_needed_for_any_call_but_worse():
    def after(length, better, **columns):
        return outcome(days(([5000] * length, 250), ([5000] * length, better), **columns))["verdict"]

    assert [after(6, 350), after(7, 350), after(6, 350, status="ended")] == ["keep_running", "ship", "ship"]
    assert after(3, 150) == "keep_control"


def test_a_mean_waits_for_enough_buyers_and_for_its_spread():
    def revenue(**columns):
        return pd.DataFrame({"experiment": "t", "variant": ["A", "B"], "metric": "revenue"} | columns)

    assert outcome(revenue(visitors=500, mean=[0.3, 2.0], sd=[3, 10]))["verdict"] == "too_early"
    assert outcome(revenue(visitors=50000, mean=[0.3, 2.0], sd=[3, 10]))["verdict"] == "ship"
    losses = outcome(revenue(visitors=500, mean=[-0.3, 2.0], sd=[3, 10]))
    assert (losses["verdict"], np.isnan(losses["lift"]), losses["difference"]) == ("ship", True, pytest.approx(2.3))
    results = analyze(revenue(visitors=50000, mean=[0.3, 2.0]))
    assert results.variants["observed"].tolist() == [0.3, 2.0]
    assert results.variants["p_best"].isna().all()
    assert "sd" in results.problems["column"].tolist()


@pytest.mark.parametrize(
    ("columns", "prior", "expected"),
    [
        ({"visitors": 100, "conversions": 20}, Prior(0.1, 300), 50 / 400),
        ({"exposure": 100, "events": 20}, Prior(0.1, 30), 50 / 400),
        ({"total_time": 100, "events": 20}, Prior(10, 30), 400 / 50),
        ({"visitors": 100, "mean": 6, "sd": 2}, Prior(2, 300), 3),
        ({"visitors": 100, "conversions": 20, "prior_alpha": 5, "prior_beta": 5}, Prior(0.1, 300), 25 / 110),
    ],
)
def test_a_prior_is_a_typical_value_and_a_strength(columns, prior, expected):
    results = analyze(pd.DataFrame({"variant": ["A", "B"], "metric": "m"} | columns), Settings(priors={"m": prior}))
    assert results.variants["estimate"].tolist() == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    ("columns", "typical"), [({"visitors": 100, "conversions": 20}, 5), ({"exposure": 100, "events": 20}, -1)]
)
def test_an_impossible_prior_is_refused(columns, typical):
    with pytest.raises(ValueError, match=f"The prior for “m” cannot be {typical}"):
        analyze(
            pd.DataFrame({"variant": ["A", "B"], "metric": "m"} | columns), Settings(priors={"m": Prior(typical, 9)})
        )


@pytest.mark.parametrize(
    ("model", "columns"), [("rate", ["exposure"]), ("wait", ["total_time"]), ("mean", ["mean", "sd"])]
)
@pytest.mark.parametrize("unit", [1e-9, 3600])
def test_no_answer_depends_on_the_unit(model, columns, unit):
    table = totals(30, model=model, sizes=(1.5, 5))
    before, after = (
        analyze(table).variants,
        analyze(table.assign(**{name: table[name] * unit for name in columns})).variants,
    )
    same = ["p_best", "p_beat_control", "lift", "lift_lower", "realistic_lift", "verdict"]
    pd.testing.assert_frame_equal(before[same], after[same], atol=1e-6, rtol=1e-5)


def test_a_verdict_never_depends_on_other_experiments():
    together = analyze(sample := read("data/sample")).experiments
    for it in together.itertuples():
        assert outcome(sample.table[sample.table["experiment"] == it.experiment])["reason"] == it.reason


def test_the_stated_spread_of_events_is_used():
    table = pd.DataFrame({"variant": ["A", "B"], "events": [5000, 5300], "exposure": 10000, "sd": np.sqrt([5, 5.3])})
    expected = stats.betaprime(531, 501).sf(1)  # a tenth of the events, over a tenth of the exposure
    assert analyze(table).variants["p_best"][1] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("shares", "options"),
    [
        ([1, 1], {}),
        ([1] * 5, {"kind": "rate", "base": 0.5, "excess": 10.7, "give_sd": False}),
        ([1, 9], {"kind": "revenue", "base": 0.03}),
    ],
)
def test_daily_looks_at_no_difference_rarely_ship(shares, options):
    told = watch(daily(300, shares, **options))
    assert told["ship"] <= 0.05 < 0.15 < told["usual 95% rule"]
    assert told["check_data, worst day"] < 0.02


def test_real_portfolios(real):
    upworthy = analyze(read(real / "upworthy.csv")).experiments
    assert (len(upworthy), upworthy["verdict"].eq("check_data").sum()) == (2433, 383)
    asos = analyze(read(real / "asos.csv"))
    assert (len(asos.experiments), asos.variants["metric"].nunique(), asos.history()["experiment"].nunique()) == (
        78,
        4,
        78,
    )
    cats = analyze(read(real / "cookie_cats.csv"))
    assert cats.variants.set_index(["metric", "variant"]).loc[("retention_7", "gate_30"), "p_best"] == pytest.approx(
        0.999223, abs=1e-6
    )
    assert "49,854" in cats.checks.set_index("code").loc["outlier", "message"]


@pytest.mark.parametrize(
    ("metric", "verdict"),
    [(name, "keep_control") for name in ("churn", "Bounced", "error_rate", "pageLoadTime", "Refunds")]
    + [
        (name, "ship")
        for name in ("buys", "crash-free users", "waitlist", "abandoned carts recovered", "days to churn")
    ],
)
def test_without_a_goal_the_name_says_which_way_is_better(metric, verdict):
    table = counts(*WIN, metric=metric)
    assert outcome(table)[["verdict", "goal_assumed"]].tolist() == [verdict, True]
    assert outcome(table.assign(goal="higher"))["verdict"] == "ship"
    assert (
        outcome(table.assign(goal="higher"), goal_of={"t": {metric: "lower"}, "u": {metric: "higher"}})["verdict"]
        == "keep_control"
    )


def test_a_sure_loss_keeps_control_however_small():
    assert outcome(counts((10**7, 10**6), (10**7, 990_000)))["verdict"] == "keep_control"


def test_a_reason_owns_up_to_a_doubtful_win():
    assert "Take care:" in outcome(counts((20000, 100), (20000, 400)))["reason"]


def test_one_day_of_data_is_not_shipped_but_totals_with_a_start_date_are():
    rows = "variant,visitors,conversions\n2026-03-01,A,5000,250\n2026-03-01,B,5000,350\n"
    for heading, verdict in {"Date": "keep_running", "Start date": "ship"}.items():
        assert outcome(read(("f.csv", f"{heading},{rows}".encode())))["verdict"] == verdict


def test_a_wait_that_never_ended_still_has_a_lift_to_tell():
    row = outcome(pd.DataFrame({"variant": ["A", "B"], "events": [0, 30], "total_time": 500}))
    assert f"{-100 * (stats.betaprime(1, 31).median() - 1):.1f}%" in row["reason"]
