"""An experiment's plan: what it says, and the bar and the end that follow from it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from scipy import signal, special, stats

from benchmarks.simulated import daily
from core import Settings, analyze
from core.analysis.bar import boundary
from core.domain.experiment import Protocol
from core.present import tables
from tests.analysis.tables import WIN, counts, days, means, outcome


def planned(table, settings=None, **plan):
    return outcome(table, experiments={"T": plan}, **(settings or {}))


def test_a_plan_is_in_the_results_and_outranks_the_files_owner():
    table = days(([1000] * 10, 50), ([1000] * 10, 52), owner="Web")
    plan = {"hypothesis": "Fewer steps", "owner": "Growth", "link": "https://example.com/a?b=1", "planned_days": 21}
    row = planned(table, tags=["checkout", " mobile,checkout"], **plan)
    assert row[list(plan)].to_dict() == plan
    assert (row["tags"], row["planned_end"]) == ("checkout, mobile", pd.Timestamp("2026-03-22"))
    assert planned(table)["owner"] == "Web"


def test_the_usual_length_is_for_experiments_that_state_none():
    table, usual = days(([1000] * 10, 50), ([1000] * 10, 52)), {"planned_days": 28}
    assert planned(table, usual)["planned_end"] == pd.Timestamp("2026-03-29")
    assert planned(table, usual, planned_days=14)["planned_end"] == pd.Timestamp("2026-03-15")
    assert pd.isna(planned(table, usual, planned_days=0)["planned_end"])
    assert pd.isna(planned(counts(*WIN), usual)["planned_end"])


@pytest.mark.parametrize(
    "plan", [{"link": "javascript:alert(1)"}, {"planned_days": -1}, {"bar": 97.5}, {"margin": 1}, {"tags": [1]}]
)
def test_a_wrong_plan_is_refused(plan):
    with pytest.raises(ValueError, match=next(iter(plan))):
        Settings.parse({"experiments": {"t": plan}})


def test_a_plan_and_a_currency_survive_a_link_and_a_file(tmp_path):
    changed = Settings(currency="€", planned_days=14, experiments={"t": {"tags": "a, b"}}, metrics={"m": {"worth": 4}})
    assert Settings().typed(changed.texts_from(Settings())) == changed
    (tmp_path / "s.toml").write_text(changed.to_toml(), encoding="utf-8")
    assert Settings.load(tmp_path / "s.toml") == changed
    assert not changed.typed(Settings().texts_from(changed)).currency


def steady(length, hits, *more):
    """2,000 a day in each arm. Control converts 100, and each other arm its `hits`: a number, or one for each day."""
    return days(*(([2000] * length, each) for each in (100, hits, *more)))


def ever_crosses(scores):
    """The chance that a Gaussian random walk passes these daily scores, by Armitage's recursion."""
    step = 0.05
    grid, kernel = np.arange(-2400, 2401) * step, step * stats.norm.pdf(np.arange(-160, 161) * step)
    density = (grid == 0).astype(float)
    for day, score in enumerate(scores, 1):
        density = signal.fftconvolve(density, kernel, "same") * np.clip((score * day**0.5 - grid) / step + 0.5, 0, 1)
    return 1 - density.sum()


def test_a_year_of_daily_looks_makes_at_most_one_null_test_in_twenty_win():
    day = np.arange(1, 366)
    walks = np.random.default_rng(0).standard_normal((5, 12_000, 365), np.float32).cumsum(axis=2)
    best_of_four = (walks[1:].max(axis=0) - walks[0]) / np.sqrt(2 * day)
    for length in (np.nan, 7, 28, 56, 180, 365):
        of_two, of_five = (
            np.where(day < 7, 99, boundary(Protocol(length, length), variants, Settings()).score(day))
            for variants in (2, 5)
        )
        assert 0.02 < ever_crosses(of_two) <= 0.05
        assert 0.02 < (best_of_four >= of_five).any(axis=1).mean() <= 0.05


def test_the_bar_falls_to_98_on_the_last_day_and_rises_without_a_plan():
    def needed(length, *more, **plan):
        return planned(steady(length, 100, *more), **plan)["needed"]

    assert [needed(day, planned_days=28) for day in (7, 14, 28, 29)] == pytest.approx(
        special.ndtr([2.054 * 4**0.25, 2.054 * 2**0.25, 2.054, 3.205]), abs=2e-5
    )
    assert needed(28, 100, 100, 100, planned_days=28) == pytest.approx(1 - 0.02 / 4)
    assert [needed(28), needed(112)] == pytest.approx([0.995, special.ndtr(2.576 + 0.16 * np.log(4))], abs=1e-5)
    assert needed(21, bar=0.9) == pytest.approx(0.9) == needed(21, bar=0.9, planned_days=21)
    assert planned(counts(*WIN), planned_days=28)["needed"] == pytest.approx(0.995)


def test_two_variants_with_no_control_share_the_one_in_twenty():
    day = np.arange(1, 366)
    for length in (np.nan, 28, 180):
        scores = boundary(Protocol(length, length), 2, Settings(), open_contest=True).score(day)
        assert 2 * ever_crosses(np.where(day < 7, 99, scores)) <= 0.05


def test_a_plan_earns_no_more_than_98_and_half_of_that_gain_without_a_control():
    assert planned(steady(28, 100), {"bar": 0.99}, planned_days=28)["needed"] == pytest.approx(0.98)
    contest = steady(28, 107).replace({"variant": {"A": "red", "B": "blue"}})
    for table in (contest, contest.sort_values("variant")):
        row = planned(table, planned_days=28)
        assert (row["needed"], row["winner"]) == (pytest.approx(0.99), "blue")


def test_a_spread_from_few_days_must_survive_students_t_at_the_days_own_bar():
    swings = np.resize([60, -60], 7)
    table = days(([1000] * 7, 500 + swings), ([1000] * 7, 500 - swings), names=("exposure", "events"))

    def verdict(gain):
        return planned(table.assign(events=table["events"] + gain * table["variant"].eq("B")), planned_days=56)

    # The daily gaps have a standard error of 48.5, and t(6) is 3.7 at 99.5% but 6.7 at that day's 99.975%.
    assert verdict(290)["chance"] > verdict(290)["needed"]
    assert [verdict(gain)["verdict"] for gain in (290, 380)] == ["keep_running", "ship"]


def test_a_long_plan_does_not_delay_a_stop():
    assert planned(steady(3, 70), planned_days=180)["verdict"] == "keep_control"


def test_no_plan_is_shorter_than_the_minimum_days():
    assert planned(steady(4, 116), planned_days=4)[["verdict", "planned_days"]].tolist() == ["keep_running", 7]


def test_whoever_first_looks_on_day_30_sees_the_call_of_day_28():
    won = planned(steady(30, [106] * 28 + [90] * 2), planned_days=28)
    assert (won["verdict"], won["winner"], won["plan_ended"]) == ("ship", "B", True)
    assert won["chance"] < 0.98
    assert "after 28 days, it was 98.8% likely to beat “A”, and needed 98%" in won["reason"]

    late = steady(30, [104] * 28 + [150] * 2)
    assert outcome(late)["verdict"] == "ship"
    assert planned(late, planned_days=28)["verdict"] == "inconclusive"
    assert planned(steady(60, [104] * 28 + [112] * 32), planned_days=28)["verdict"] == "ship"


def test_the_last_days_winner_stands_among_others_until_the_later_days_undo_it():
    overtaken = steady(31, [107] * 28 + [95] * 3, [105] * 28 + [120] * 3)
    assert planned(overtaken, planned_days=28)[["verdict", "winner"]].tolist() == ["ship", "B"]
    assert planned(steady(60, [106] * 28 + [94] * 32), planned_days=28)["verdict"] != "ship"

    refunds = steady(34, [100] * 28 + [140] * 6).assign(metric="Refunds", role="guardrail")
    hurt = pd.concat([steady(34, 106).assign(metric="Purchases", role="primary"), refunds])
    assert planned(hurt[hurt["date"] < "2026-03-30"], planned_days=28)["verdict"] == "ship"
    assert planned(hurt, planned_days=28)["verdict"] != "ship"


def test_the_first_snapshot_after_the_last_day_stands_for_it():
    table = steady(43, [106] * 29 + [100] * 14)
    table[["visitors", "conversions"]] = table.groupby("variant")[["visitors", "conversions"]].cumsum()
    weekly = table[table["date"].dt.day_of_week == 0].assign(cumulative=True)
    for snapshots, verdict in {4: "keep_running", 5: "ship", 7: "ship"}.items():
        assert planned(weekly.groupby("variant").head(snapshots), planned_days=28)["verdict"] == verdict


@examples(max_examples=8, deadline=None, derandomize=True)
@given(
    st.sampled_from(["conversion", "rate", "wait", "mean"]), st.integers(7, 14), st.integers(1, 4), st.integers(2, 3)
)
def test_a_later_look_ships_whatever_the_last_day_shipped(kind, length, more, variants):
    options = {"conversion": {}, "rate": {}, "wait": {"each_day": 60}, "mean": {"base": 10, "each_day": 60}}[kind]
    table = daily(40, [1] * variants, kind, lift=-0.13 if kind == "wait" else 0.15, days=length + more, **options)
    on_the_day, later = (
        analyze(rows.drop(columns="truth"), Settings(planned_days=length)).experiments
        for rows in (table[table["day"] <= length], table)
    )
    assert not on_the_day["verdict"].isin(["keep_running", "too_early"]).any()
    won = on_the_day["verdict"].eq("ship") & later["flags"].eq("")
    assert won.any() and later["winner"][won].equals(on_the_day["winner"][won])


def test_a_variant_or_a_metric_that_starts_after_the_last_day_costs_nothing():
    table = pd.concat([steady(32, 106, 100).assign(metric="Purchases", role="primary"), steady(32, 100, 100)])
    is_new = table["variant"].eq("C") | table["metric"].isna()
    results = analyze(table[~is_new | (table["date"] > "2026-03-30")], Settings(planned_days=28))
    assert results.analysis.decision.final.verdict[0] is not None


def test_a_plan_that_came_late_ends_the_test_and_leaves_the_bar():
    table = steady(28, 106)
    assert planned(table, planned_days=28)["verdict"] == "ship"
    assert planned(table, planned_days=28, first_planned_days=0)["verdict"] == "inconclusive"
    assert planned(table, planned_days=28, first_planned_days=112)["needed"] > 0.998


def test_a_test_that_stopped_on_its_last_day_is_not_stale():
    table = pd.concat([steady(14, 100), steady(40, 100).assign(experiment="u")])
    assert [planned(table, **plan)["flags"] for plan in ({}, {"planned_days": 14})] == ["stale", ""]


def test_every_running_test_has_a_chance_a_bar_and_a_date():
    tests = {"planned": steady(14, 106), "open": steady(14, 106), "new": days(([10], 1), ([10], 1))}
    tests |= {"undated": counts((28000, 1400), (28000, 1484)), "won": steady(14, 130)}
    table = pd.concat([rows.assign(experiment=name) for name, rows in tests.items()])
    results = analyze(table, Settings(experiments={name: {"planned_days": 28} for name in ("planned", "new")}))
    shown = tables.portfolio(results.experiments).set_index("Experiment")[["Has / needs", "Call due"]]
    assert shown.loc["planned"].tolist() == ["94.5% / 99.28%", "By 29 Mar"]
    assert shown.loc["new"].tolist() == ["– / 99.82%", "By 29 Mar"]
    assert shown.loc["undated"].tolist() == ["94.5% / 99.5%", "Needs dates"]
    assert shown.loc["won"].tolist() == ["", ""]
    assert "Call due" not in tables.portfolio(results.experiments.assign(decision="stopped"))
    row = results.experiments.set_index("experiment").loc["open"]
    assert row["days_left_low"] < row["days_to_call"] < row["days_left_high"]
    assert shown.loc["open", "Call due"] == f"~{row['call_date'].day} {row['call_date']:%b}"


def test_a_chance_is_never_rounded_up_to_its_bar():
    row = planned(days(([56000] + [0] * 27, [2800] + [0] * 27), ([56000] + [0] * 27, [2951] + [0] * 27)), bar=0.98)
    assert 0.9795 < row["chance"] < 0.98
    assert "97.9% likely" in row["reason"]


@pytest.mark.parametrize(("goal", "hits"), [("higher", 4150), ("lower", 4250)])
def test_the_chance_of_being_within_a_margin_is_that_of_the_posteriors(goal, hits):
    row = planned(counts((10000, 4200), (10000, hits), goal=goal), margin=0.04)
    control, variant = np.random.default_rng(0).beta([4201, hits + 1], [5801, 10001 - hits], (400_000, 2)).T
    within = variant > 0.96 * control if goal == "higher" else variant < 1.04 * control
    assert row["chance"] == pytest.approx(within.mean(), abs=0.002)
    assert "likely to lose under 4% against “A”" in row["reason"]


def test_harmless_migrations_ship_and_those_at_the_margin_do_not():
    def verdicts(lift, **plan):
        table = daily(1000, [1, 1], base=0.42, each_day=400_000, lift=lift, days=1).drop(columns=["truth", "day"])
        own = dict.fromkeys(table["experiment"], plan)
        return analyze(table, Settings(experiments=own)).experiments["verdict"].value_counts(normalize=True)

    assert "ship" not in verdicts(-0.005) and verdicts(0, margin=0.01)["ship"] > 0.85
    assert not {"keep_control", "no_difference"} & set(verdicts(0, margin=0.01).index)
    assert verdicts(-0.01, margin=0.01).get("ship", 0) < 0.012
    assert verdicts(-0.02, margin=0.01)["keep_control"] > 0.85


def test_a_margin_works_on_a_mean_and_a_wait():
    assert planned(means(100, 99.8), margin=0.01)["verdict"] == "ship"
    assert planned(means(100, 98), margin=0.01)["verdict"] == "keep_control"
    waits = pd.DataFrame({"experiment": "t", "variant": ["A", "B"], "events": 50000, "total_time": [1e6, 1.005e6]})
    assert [planned(waits, margin=margin)["verdict"] for margin in (0.01, 0.03)] == ["keep_running", "ship"]


def test_a_changed_split_cannot_hide_a_loss_beyond_the_margin():
    sizes, rates = np.repeat([90000, 10000], 7), np.repeat([0.1, 0.107], 7)
    table = days((sizes, (sizes * rates).round()), (sizes[::-1], (sizes[::-1] * rates * 0.945).round()))
    row = planned(table, margin=0.03, split="any")
    assert -0.005 < row["lift"] < 0
    assert (row["verdict"], "simpson" in row["flags"]) == ("check_data", True)


def test_a_margin_with_no_control_is_reported_and_not_used():
    table = counts((900000, 378000), (900000, 377500)).assign(variant=["legacy", "migrated"])
    results = analyze(table, Settings(experiments={"t": {"margin": 0.01}}))
    assert results.experiments["verdict"][0] != "ship"
    assert "margin is not used" in results.problems["problem"][0]
