import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import daily
from core import analyze
from tests.analysis.tables import counts, days, outcome

FIGURES = ["sample_size", "estimate", "estimate_lower", "p_best", "p_beat_control", "lift", "lift_upper"]


@pytest.mark.parametrize("kind", ["conversion", "rate", "wait", "revenue"])
def test_history_is_what_each_day_would_have_shown(kind):
    table = daily(3, [1, 1, 1], kind, days=6, base=0.2).drop(columns="truth").sample(frac=1, random_state=1)
    history = analyze(table).history()
    for day in (1, 4, 6):
        found, then = (
            rows.set_index(["experiment", "variant"])[FIGURES].sort_index()
            for rows in (history[history["day"] == day], analyze(table[table["day"] <= day]).variants)
        )
        pd.testing.assert_frame_equal(found, then, atol=1e-7)


def test_days_and_segments_of_a_mean_pool_to_that_of_the_people():
    rng = np.random.default_rng(1)
    people = pd.DataFrame(
        {"variant": rng.choice(["A", "B"], 900), "day": rng.integers(1, 5, 900), "segment": rng.choice(["x", "y"], 900)}
    )
    people["value"] = rng.lognormal(people["day"] / 3) + 1e7

    def summed(*keys):
        return people.groupby(["variant", *keys])["value"].agg(visitors="size", mean="mean", sd="std").reset_index()

    whole, parts = analyze(summed()).variants, analyze(summed("day", "segment").assign(cumulative=False)).variants
    assert parts["estimate_variance"].to_numpy() == pytest.approx(whole["estimate_variance"], rel=1e-6)
    assert parts["p_best"].to_numpy() == pytest.approx(whole["p_best"], abs=1e-6)


def test_running_totals_give_the_same_history_as_days():
    table = daily(2, [1, 1], days=9).drop(columns="truth")
    running = table.assign(
        **table.groupby(["experiment", "variant"])[["visitors", "conversions"]].cumsum(), cumulative=True
    )
    pd.testing.assert_frame_equal(analyze(running).history(), analyze(table).history())


def test_segments_add_up_and_a_total_row_is_not_counted_twice():
    parts = [counts((6000, 300), (6000, 480), segment="phone"), counts((4000, 200), (4000, 190), segment="desk")]
    whole = counts((10000, 500), (10000, 670))
    for table in (pd.concat(parts), pd.concat([whole.assign(segment="All"), *parts])):
        results = analyze(table)
        pd.testing.assert_frame_equal(results.variants[FIGURES], analyze(whole).variants[FIGURES])
        phone = results.segments().query("segment == 'phone'")
        pd.testing.assert_frame_equal(phone[FIGURES], analyze(parts[0]).variants[FIGURES])
        assert results.segments().query("variant == 'B'")["stands_out"].all()


def test_noise_among_segments_rarely_stands_out():
    table = (
        daily(500, [1, 1], days=12, lift=0.1).drop(columns=["truth", "cumulative"]).rename(columns={"day": "segment"})
    )
    segments = analyze(table).segments()
    assert (segments["lift_upper"] < 0.1).groupby(segments["experiment"]).any().mean() > 0.15  # what a glance would see
    assert segments.groupby("experiment")["stands_out"].any().mean() <= 0.02


def test_days_to_a_decision_match_simulated_futures():
    row = outcome(days(([1000] * 10, 50), ([1000] * 10, 54)))
    rng, runs = np.random.default_rng(1), 2000
    rates = rng.beta([501, 541], [9501, 9461], (runs, 2))
    for column, chance in (("days_left_low", 0.25), ("days_left_high", 0.75)):
        more = int(row[column]) * 1000
        conversions = (rng.binomial(more, rates) + np.array([500, 540])).ravel()
        future = {"experiment": np.arange(2 * runs) // 2, "variant": ["A", "B"] * runs, "visitors": 10000 + more}
        verdicts = analyze(pd.DataFrame(future | {"conversions": conversions})).experiments["verdict"]
        assert verdicts.ne("keep_running").mean() == pytest.approx(chance, abs=0.05)


def test_a_test_whose_traffic_has_dried_up_is_unlikely_ever_to_decide():
    row = outcome(days(([5000] * 7 + [2] * 7, [250] * 7 + [0] * 7), ([5000] * 7 + [2] * 7, [258] * 7 + [0] * 7)))
    assert (row["verdict"], row["days_left_low"]) == ("keep_running", np.inf)
