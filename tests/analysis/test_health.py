import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core import analyze
from core.analysis.traffic import split_p
from core.inference.groups import Groups
from tests.analysis.tables import counts, days, outcome

EVENTS = ("exposure", "events")


def flags(table, **settings):
    return set(outcome(table, **settings)["flags"].split(";")) - {""}


def test_published_split_p_values():  # from GrowthBook's tests
    p = split_p(np.array([1000.0, 1200, 310, 98]), np.array([0.5, 0.5, 0.75, 0.25]), Groups(np.array([0, 0, 1, 1])))
    assert p == pytest.approx([0.000020079, 0.647434186], abs=1e-9)


@pytest.mark.parametrize(
    ("visitors", "hint"),
    [
        ([9020, 980], "90/10"),
        ([4000, 2000], "67/33"),
        ([1000, 4510, 4490], "10/45/45"),
        ([50000, 54000], "no usual plan"),
    ],
)
def test_an_uneven_split_fails_until_it_is_confirmed(visitors, hint):
    table = counts(*((count, count // 20) for count in visitors))
    results = analyze(table)
    assert results.experiments["verdict"][0] == "check_data"
    assert hint in results.checks["message"].iloc[0]
    assert flags(table.assign(allocation=results.splits["suggested"].to_numpy())) == set()
    assert flags(table.assign(any_split=True)) == {"uneven"}


def test_an_even_split_fails_an_uneven_plan_and_a_paused_variant_passes():
    assert flags(counts((5000, 250), (5000, 250), allocation=[9, 1])) == {"srm"}
    assert flags(counts((5000, 250), (5000, 250), (0, 0), allocation=[1, 1, 0])) == set()
    assert flags(pd.DataFrame({"variant": ["A", "B"], "events": [50, 0], "exposure": [10, 0]})) == {"srm"}


def test_the_split_is_judged_on_everyone_not_on_buyers():
    orders = pd.DataFrame(
        {"experiment": "t", "variant": ["A", "B"], "metric": "order", "visitors": [1000, 1400], "mean": 50, "sd": 9}
    )
    assert flags(pd.concat([orders, counts((20000, 1000), (20000, 1400), metric="buy")])) == set()


def ramp(first_rate, lift, order=1):
    rate = np.repeat([first_rate, 0.02], 5)
    control, variant = np.repeat([90000, 50000], 5)[::order], np.repeat([10000, 50000], 5)[::order]
    return days((control, np.round(control * rate)), (variant, np.round(variant * rate * (1 + lift))))


def test_a_ramp_up_is_fine_while_the_comparisons_agree():
    assert outcome(ramp(0.02, 0.1))[["verdict", "flags"]].tolist() == ["ship", "split_changed"]
    assert outcome(ramp(0.021, 0.2))["verdict"] == "ship"
    assert "srm" in flags(ramp(0.02, 0.1, order=-1))  # the latest split is the uneven one


@pytest.mark.parametrize(("first_rate", "lift"), [(0.05, 0.1), (0.008, -0.1), (0.008, 0.005)])
@pytest.mark.parametrize("cumulative", [False, True])
def test_totals_that_the_days_contradict_are_blocked(first_rate, lift, cumulative):
    table = ramp(first_rate, lift)
    if cumulative:
        table = table.assign(**table.groupby("variant")[["visitors", "conversions"]].cumsum(), cumulative=True)
    results = analyze(table)
    assert results.experiments[["verdict", "flags"]].iloc[0].tolist() == ["check_data", "simpson;split_changed"]
    assert results.measured.strata.like_for_like.lift[1] == pytest.approx(lift, abs=0.004)


@pytest.mark.parametrize("lifts", [np.linspace(0.3, 0, 14), 0.4 * np.exp(-np.arange(14) / 3)])
def test_a_lift_that_fades_is_noted_and_changes_no_number(lifts):
    rng = np.random.default_rng(1)
    table = days(*(([20000] * 14, rng.binomial(20000, 0.05 * (1 + lift))) for lift in (0 * lifts, lifts)))
    pooled = table.groupby("variant", as_index=False)[["visitors", "conversions"]].sum()
    assert flags(table) == {"drift"}
    assert (
        outcome(table)[["verdict", "p_beat_control"]].tolist()
        == outcome(pooled)[["verdict", "p_beat_control"]].tolist()
    )


def test_weekday_swings_that_all_variants_share_are_not_drift():
    rng, rates = np.random.default_rng(2), np.tile([0.03, 0.03, 0.04, 0.05, 0.06, 0.12, 0.15], 4)
    tables = [
        days(*(([30000] * 28, rng.binomial(30000, rates * lift)) for lift in (1, 1.15)), experiment=i)
        for i in range(200)
    ]
    assert analyze(pd.concat(tables)).experiments["flags"].ne("").mean() <= 0.01


def test_noisy_days_widen_the_odds_to_those_of_a_paired_test():
    rng = np.random.default_rng(3)
    control, variant = rng.poisson(rng.gamma(50, [[20], [21]], (2, 60)))
    row = outcome(days(([1000] * 60, control), ([1000] * 60, variant), names=EVENTS))
    assert row["flags"] == "overdispersed"
    assert stats.norm.ppf(row["p_beat_control"]) == pytest.approx(stats.ttest_rel(variant, control).statistic, rel=0.05)


def test_daily_revenue_without_an_sd_takes_its_spread_from_the_days():
    control, variant = np.random.default_rng(4).normal([[3], [3.04]], 0.1, (2, 40)) + np.tile([0, 1], 20)
    row = outcome(days(([5000] * 40, control), ([5000] * 40, variant), names=("visitors", "mean")))
    assert stats.norm.ppf(row["p_beat_control"]) == pytest.approx(stats.ttest_rel(variant, control).statistic, rel=0.04)
    assert flags(days(([5000] * 6, control[:6]), ([5000] * 6, variant[:6]), names=("visitors", "mean"))) == {
        "no_spread"
    }


def test_notes_do_not_block():
    whale = pd.DataFrame(
        {"variant": ["A", "B"], "visitors": 10**5, "mean": [5, 6], "sd": [20, 40], "largest": [300, 9000]}
    )
    old, new = (days(([5000] * length, 250), ([5000] * length, 350), experiment=length) for length in (8, 20))
    noted = {
        "outlier": whale,
        "crossover": counts((20000, 1000), (20000, 1200), crossovers=40),
        "large_lift": counts((20000, 100), (20000, 400)),
        "stale": pd.concat([old, new]),
    }
    for code, table in noted.items():
        assert outcome(table)[["verdict", "flags"]].tolist() == ["ship", code]
    assert flags(pd.concat([old.assign(status="ended"), new])) == set()


def test_a_win_that_comes_only_from_a_better_mix_of_segments_is_blocked():
    phone, desk = counts((9000, 270), (1000, 28), segment="phone"), counts((1000, 100), (9000, 850), segment="desk")
    row = outcome(pd.concat([phone, desk]))
    assert row["verdict"] == "check_data"
    assert "+137% in the totals, but −5.8% compared within segments" in row["reason"]  # (25.2 + 85) / (27 + 90) − 1
