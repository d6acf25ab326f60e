"""Ads are judged on what a result costs, from the file to the screen's parts and the store."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from core import Counts, analyze, read
from core.models import MODELS
from core.present.reports.page import to_html
from core.present.reports.workbook import to_xlsx
from core.reading import check, combine, to_csv
from core.workspace.workspace import Workspace
from tests.reading.helpers import typed
from tests.workspace.samples import EDITOR, save

HEAD = "Campaign,Ad,Impr.,Clicks,Cost,Conversions,Conv. value\n"
PAIR = HEAD + "C,Original,30000,600,450,100,5000\nC,Video,30000,900,900,130,6000\n"


def variants(counts, model):
    table = analyze(counts).variants
    return table[table["model"] == model].set_index("variant")


def test_cost_decides_and_agrees_with_scipy():
    cost = variants(typed(PAIR), "cost")
    prior_spend = 2 * 1350 / 230
    original, video = (
        stats.invgamma(2 + count, scale=prior_spend + spent) for count, spent in [(100, 450), (130, 900)]
    )
    assert cost[["role", "goal", "verdict"]].values.tolist() == [["primary", "lower", "keep_control"]] * 2
    assert cost["observed"].tolist() == pytest.approx([4.5, 900 / 130])
    assert cost["estimate"].tolist() == pytest.approx([original.mean(), video.mean()])
    assert cost.loc["Video", ["estimate_lower", "estimate_upper"]].tolist() == pytest.approx(video.interval(0.95))
    assert cost.loc["Video", "p_beat_control"] == pytest.approx(original.expect(video.cdf), abs=1e-6)


def test_the_currency_changes_no_odds():
    in_yen = PAIR.replace(",450,", ",67500,").replace(",900,130", ",135000,130")
    odds = [variants(typed(text), "cost")["p_best"].tolist() for text in (PAIR, in_yen)]
    assert odds[0] == pytest.approx(odds[1])


def test_return_on_spend_has_odds_from_the_count_of_conversions():
    returns = variants(typed(PAIR), "return_on_spend")
    assert returns["observed"].tolist() == pytest.approx([5000 / 450, 6000 / 900])
    assert set(returns["goal"]) == {"higher"}
    assert 0.001 < returns.loc["Video", "p_beat_control"] < 0.2


@pytest.mark.parametrize("tiny", ["50,1,0.4,0,0", "150,3,1.5,2,90", "0,0,0,0,0"])
def test_an_ad_with_little_spend_neither_wins_nor_blocks(tiny):
    cost = variants(
        typed(f"{HEAD}C,Original,30000,600,450,100,5000\nC,Video,30000,600,450,190,9900\nC,Tiny,{tiny}"), "cost"
    )
    assert not cost.loc["Tiny", "p_beat_control"] > 0.95
    assert cost.loc["Video", ["verdict", "winner"]].tolist() == ["ship", "Video"]


def test_simulated_equal_ads_seldom_give_a_winner():
    """Budgets differ tenfold, and each ad pays by the click."""
    random, size = np.random.default_rng(3), 2000
    clicks = random.poisson(random.uniform(300, 3000, size))
    frame = pd.DataFrame({"cost": 0.4 * clicks, "conversions": random.binomial(clicks, 0.04)})
    results = analyze(frame.assign(experiment=frame.index // 2, variant=np.tile(["A", "B"], size // 2)))
    assert (results.experiments["verdict"] == "ship").mean() < 0.015
    covered = results.variants.eval("estimate_lower < 10 < estimate_upper")
    assert 0.93 < covered.mean() < 0.98


def test_a_frame_with_visitors_is_not_judged_on_an_unexplained_cost():
    frame = pd.DataFrame({"variant": ["A", "B"], "visitors": 900, "conversions": [40, 50], "cost": [0, 250]})
    assert set(check(frame).table["model"]) == {"conversion"}


@pytest.mark.parametrize(
    ("value", "shown"), [(12.3456, "12.35"), (1234.5, "1,234.50"), (0.04321, "0.0432"), (np.nan, "–")]
)
def test_cost_is_written_as_money(value, shown):
    assert MODELS["cost"].format(value) == shown


def test_a_history_of_cost_is_continued_and_reads_back():
    def days(*numbers):
        rows = (f"2026-03-0{n},C,{ad},3000,60,{40 + n}.5,{n},{50 * n}" for n in numbers for ad in ("Original", "Video"))
        return typed(f"Day,{HEAD}" + "\n".join(rows), rows="daily")

    both = combine([days(1, 2, 3), days(3, 4)])
    assert variants(both, "cost")[["sample_size", "total"]].values.tolist() == [[172, 10]] * 2
    assert variants(both, "return_on_spend")["total"].tolist() == [500, 500]
    assert read(("clean.csv", to_csv(both))).table.equals(both.table)


def test_cost_reaches_the_reports_and_the_store(tmp_path):
    counts = typed(PAIR)
    with Workspace([], tmp_path / "betaboard.sqlite").writing() as store:
        save(store, "ads.csv", counts)
    stored = Workspace([], tmp_path / "betaboard.sqlite").counts(EDITOR)
    assert stored.table.equals(counts.table)

    results = analyze(stored)
    page = to_html(results).decode()
    assert all(words in page for words in ("Cost per conversion", "Spent", "4.50", "6.92"))
    header, *rows = openpyxl.load_workbook(io.BytesIO(to_xlsx(results)))["Variants"].iter_rows(
        min_row=2, values_only=True
    )
    observed = {
        (row[header.index("Metric")], row[header.index("Variant")]): row[header.index("Observed")] for row in rows
    }
    assert observed["Cost per conversion", "Original"] == pytest.approx(4.5)
    assert observed["Return on spend", "Video"] == pytest.approx(6000 / 900)


def test_the_cheaper_ad_ships_unasked_though_fewer_click_on_it(cases):
    assert analyze(read(cases / "gads_frac.csv")).experiments["winner"].tolist() == ["Brand"]


def test_return_on_spend_is_as_sure_in_any_currency(cases):
    counts = read(cases / "ads_cost.csv")
    money = {name: counts.table[name] / 1000 for name in ("cost", "conversion_value")}
    before, after = (analyze(each).variants for each in (counts, Counts(counts.table.assign(**money))))
    assert after["lift_lower"].dropna().tolist() == pytest.approx(before["lift_lower"].dropna().tolist(), rel=1e-6)


@pytest.mark.parametrize(("clicks", "verdict"), [(1130, "needs_answer"), (1250, "ship")])
def test_a_cost_per_click_must_survive_repeated_clicks(clicks, verdict):
    text = f"ad,impressions,clicks,cost\nA,50000,1000,500\nB,50000,{clicks},500"
    assert analyze(read(("ads.csv", text.encode()))).experiments["verdict"].tolist() == [verdict]
