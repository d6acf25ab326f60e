"""Yearly values, and the ledger that adds them up."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from benchmarks.simulated import daily
from core import Settings, analyze, ledger, ledger_totals
from core.present.money import money
from core.present.reports import text
from core.present.reports.page import to_html
from core.present.reports.workbook import ledger_to_xlsx, to_xlsx
from tests.analysis.tables import WIN, counts, days, outcome

BUYS = days(([5000] * 10, 250), ([5000] * 10, 300), metric="Purchases")
RATIO = days(([200] * 10, 12000), ([200] * 10, 13000), names=("ratio_base", "ratio_total"))
YEARLY = ["yearly_value", "yearly_lower", "yearly_upper"]
WORTH = {"Purchases": {"worth": 40}}
A_YEAR = 0.01 * 10_000 * 365 * 40


@pytest.mark.parametrize(
    ("table", "change_a_day"),
    [
        (BUYS, 0.01 * 10_000),
        (BUYS.assign(goal="lower"), -0.01 * 10_000),
        (days(([500] * 10, 20), ([500] * 10, 22), names=("visitors", "mean"), sd=9), 2 * 1000),
        (days(([500] * 10, -1), ([500] * 10, 1), names=("visitors", "mean"), sd=9), 2 * 1000),
        (days(([500] * 10, 200), ([500] * 10, 250), names=("exposure", "events")), 0.1 * 1000),
        (days(([6000] * 10, 200), ([5000] * 10, 200), names=("total_time", "events")), 5 * 400),
        (RATIO.assign(visitors=4000, nonzero=180, sd=4), 5 * 400),
    ],
)
def test_a_yearly_value_is_the_change_on_all_the_traffic_times_the_worth(table, change_a_day):
    value, lower, upper = outcome(table.assign(metric="Purchases"), metrics=WORTH)[YEARLY]
    assert value == pytest.approx(change_a_day * 365 * 40, rel=0.005)
    assert lower < value < upper and np.sign(lower) == np.sign(upper)


def test_values_go_by_the_lift_to_expect_and_their_ranges_hold_the_truth():
    lifts = np.random.default_rng(0).normal(0, 0.08, 12)
    parts = [daily(50, [1, 1], lift=lift, days=7, seed=seed) for seed, lift in enumerate(lifts)]
    table = pd.concat([part.assign(experiment=part["experiment"] + f" {i}") for i, part in enumerate(parts)])
    results = analyze(table.drop(columns="truth"), Settings(metrics={"conversions": {"worth": 1}}))
    rows, truth = results.variants.query("~is_control"), np.repeat(lifts, 50) * 0.05 * 2200 * 365
    assert (rows["yearly_value"] / rows["yearly_claimed"]).tolist() == pytest.approx(
        (rows["realistic_lift"] / rows["lift"]).tolist(), nan_ok=True
    )
    assert 0.92 < ((rows["yearly_lower"] <= truth) & (truth <= rows["yearly_upper"])).mean() < 0.99


def test_one_metric_values_an_experiment():
    revenue = days(([5000] * 10, 2.0), ([5000] * 10, 2.5), names=("visitors", "mean"), sd=9, metric="Revenue")
    table = pd.concat([BUYS.assign(role="primary"), revenue, BUYS.assign(metric="Upgrades", role="guardrail")])
    others = {"Revenue": {"worth": 1}, "Upgrades": {"worth": 9}}
    assert outcome(table, metrics=WORTH | others)["yearly_value"] == pytest.approx(A_YEAR, rel=0.005)
    assert outcome(table, metrics=others)["yearly_value"] == pytest.approx(0.5 * 10_000 * 365, rel=0.005)
    assert pd.isna(outcome(table, metrics={"Upgrades": {"worth": 9}})["valued_metric"])


@pytest.fixture(scope="module")
def results():
    tests = {
        "a": BUYS.assign(owner="Web"),
        "b": BUYS,
        "three": days(([5000] * 10, 250), ([5000] * 10, 300), ([5000] * 10, 275), metric="Purchases", owner="Web"),
        "undated": counts(*WIN, metric="Purchases"),
        "opens": BUYS.assign(metric="Signed up"),
        "broken": days(([5000] * 10, 250), ([3000] * 10, 300), metric="Purchases"),
        "tiny": days(([5] * 2, 1), ([5] * 2, 1), metric="Purchases"),
    }
    table = pd.concat([rows.assign(experiment=name) for name, rows in tests.items()])
    plan = {"hypothesis": "=1+1 <b>sells</b>", "tags": ["checkout"], "planned_days": 28, "link": "https://example.com"}
    return analyze(table, Settings(currency="EUR", metrics=WORTH, experiments={"a": plan}))


def test_the_ledger_values_what_was_shipped_and_says_what_it_leaves_out(results):
    shipped = {"A": "B", "b": "A", "three": "C", "undated": "B", "opens": "B", "broken": "B", "tiny": "B", "gone": "B"}
    at = pd.to_datetime(["2026-03-31", *["2026-04-01"] * 7], utc=True)
    entries = ledger(results, pd.DataFrame({"experiment": list(shipped), "variant": list(shipped.values()), "at": at}))
    assert entries.set_index("experiment")["unvalued"].dropna().to_dict() == {
        "b": "control",
        "undated": "no_days",
        "opens": "no_worth",
        "broken": "broken",
        "tiny": "too_little",
        "gone": "absent",
    }
    quarters = ledger_totals(entries, "quarter")
    assert quarters["yearly_value"].tolist() == pytest.approx([A_YEAR, 0.75 * A_YEAR], rel=0.005)
    assert ledger_totals(entries, "owner")[["entries", "valued"]].to_numpy().tolist() == [[2, 2], [6, 0]]

    sheet = openpyxl.load_workbook(io.BytesIO(ledger_to_xlsx(results, entries, "Shipped")))["Shipped"]
    header, *rows = sheet.iter_rows(min_row=2, values_only=True)
    assert sum(row[header.index("Value a year")] or 0 for row in rows) == pytest.approx(1.75 * A_YEAR, rel=0.005)


def test_the_winners_ledger_adds_up_from_the_portfolio(results):
    entries, winners = ledger(results), results.experiments.query("verdict == 'ship'")
    assert sorted(entries["experiment"]) == sorted(winners["experiment"])
    assert ledger_totals(entries)["yearly_value"].iloc[0] == pytest.approx(winners["yearly_value"].sum())
    twins, one = ledger_totals(entries[entries["experiment"].isin(["a", "b"])]).iloc[0], winners.iloc[0]
    reach = one["yearly_upper"] - one["yearly_value"]
    assert twins["yearly_upper"] - twins["yearly_value"] == pytest.approx(2**0.5 * reach)


def test_every_report_carries_the_plan_the_value_and_its_assumption(results):
    one = results.only("a")
    for report in (to_html(one).decode(), text.to_table(one).decode(), text.to_chat(one).replace("\u2060", "")):
        assert "is worth about EUR\u00a01,460,000 a year" in report and "=1+1" in report
        assert "the measured +20.0% on “Purchases” holds for a year at 10,000 visitors a day" in report
    assert "<b>" not in to_html(one).decode()
    assert "holds for a year" in text.to_table(results).decode()

    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(one)))["Experiments"]
    intro, header, cells = sheet.iter_rows(values_only=True)
    row = dict(zip(header, cells, strict=True))
    assert "Money is in EUR" in intro[0]
    assert (row["Hypothesis"], row["Planned end"]) == ("=1+1 <b>sells</b>", pd.Timestamp("2026-03-29"))
    assert row["Value a year"] == pytest.approx(A_YEAR, rel=0.005)


def test_money_is_written_to_three_figures():
    written = [money(460942.9, "€"), money(-1234, "USD"), money(0.456, None), money(np.nan, "$")]
    assert written == ["€461,000", "−USD\u00a01,230", "0.46", "–"]
