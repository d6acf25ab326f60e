"""Faults that only the days show, and a history that later days do not rewrite."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import daily
from core import analyze
from tests.analysis.tables import days, outcome


def silent(control, variant, **columns):
    """Two weeks of a clear win, with nothing recorded on these days."""
    day = np.arange(14)
    arms = (([20000] * 14, np.where(np.isin(day, lost), 0, usual)) for lost, usual in ((control, 900), (variant, 1100)))
    return days(*arms, **columns)


@pytest.mark.parametrize(("control", "variant"), [([], [13]), ([], [5, 6]), ([0], [])])
@pytest.mark.parametrize("names", [("visitors", "conversions"), ("exposure", "events")])
def test_one_silent_variant_blocks_the_verdict(control, variant, names):
    row = outcome(silent(control, variant, names=names))
    assert row[["verdict", "flags"]].tolist() == ["check_data", "outage"]
    assert "0 from 20,000" in row["reason"]
    assert "outage" not in outcome(silent(control, variant, names=names), outage_events=1e9)["flags"]


def test_an_outage_shows_in_running_totals_and_in_revenue():
    table = silent([], [9])
    running = table.assign(**table.groupby("variant")[["visitors", "conversions"]].cumsum(), cumulative=True)
    revenue = table.assign(mean=table["conversions"] / 500, sd=12 * table["conversions"].gt(0)).drop(
        columns="conversions"
    )
    assert all("outage" in outcome(each)["flags"] for each in (running, revenue))


def test_days_that_all_variants_lost_are_flagged_and_bias_nothing():
    row = outcome(silent([11, 12, 13], [11, 12, 13]))
    assert row[["verdict", "flags"]].tolist() == ["ship", "outage"]
    assert "13 Mar 2026 and 2 later days" in row["reason"]


def test_a_quiet_day_of_a_rare_outcome_is_no_outage():
    table = daily(300, [1, 1], base=0.003).drop(columns="truth")
    assert table["conversions"].eq(0).sum() > 300
    assert not analyze(table).experiments["flags"].str.contains("outage").any()


@pytest.mark.parametrize(
    ("early", "late", "verdict"),
    [(1400, 900, "keep_control"), (1400, 975, "keep_running"), (800, 1200, "keep_running")],
)
def test_a_lift_that_has_changed_sign_does_not_ship(early, late, verdict):
    table = days(([20000] * 20, 1000), ([20000] * 20, np.repeat([early, late], [8, 12])))
    assert outcome(table.groupby("variant", as_index=False)[["visitors", "conversions"]].sum())["verdict"] == "ship"
    assert outcome(table)[["verdict", "flags"]].tolist() == [verdict, "reversed"]


@pytest.mark.parametrize(
    "options", [{}, {"kind": "rate", "excess": 6, "give_sd": False}, {"kind": "revenue", "give_sd": False}]
)
def test_each_day_of_the_history_is_what_was_known_on_that_day(options):
    table = daily(3, [1, 1, 1], days=16, **options).drop(columns="truth")
    if "conversions" in table:  # calm days, and then wild ones
        wild = table["day"].gt(9) * np.random.default_rng(0).integers(-30, 30, len(table))
        table["conversions"] += wild
    history, figures = analyze(table).history(), ["p_best", "p_beat_control", "lift_lower", "estimate_upper"]
    for day in (1, 7, 9, 12, 16):
        then = analyze(table[table["day"] <= day]).variants[figures]
        pd.testing.assert_frame_equal(history.loc[history["day"] == day, figures].reset_index(drop=True), then)
