# ruff: noqa: E501
"""Reconstructions of ad platforms' reports."""

import pytest

from core.domain.counts import Counts
from core.models import MODELS
from tests.reading.helpers import assert_sound, said, typed

META = "Reporting starts,Reporting ends,Ad name,Ad Set Name,Results,Result indicator,Reach,Amount spent (EUR)\n"


def totals(counts: Counts, metric):
    """Each variant's size and value, over all days and segments."""
    assert_sound(counts)
    rows = counts.table[counts.table["metric"] == metric]
    assert len(rows), said(counts)
    columns = list(MODELS[rows["model"].iloc[0]].columns)
    return {name: tuple(own[columns].sum()) for name, own in rows.groupby("variant")}


@pytest.mark.parametrize(
    ("text", "metric"),
    [
        ("variant,cost,conversions\nA,500.50,100\nB,510,160", "Cost per conversion"),
        ("Campaign,Spend,Clicks,Conversions\nA,500.50,2000,100\nB,510,2100,160", "Cost per conversion"),
        ("variant,visitors,sign-ups,Ad spend\nA,2000,100,$500.50\nB,2100,160,$510", "Cost per sign up"),
        ("Campaign;Impressionen;Klicks;Kosten;Conversions\nA;30.000;900;500,50;100\nB;31.000;800;510,00;160", "Cost per conversion"),
        ("Ad,Impressions,Clicks,Cost,Avg. CPC\nA,30000,100,500.50,5\nB,30000,160,510,3", "Cost per click"),
        ("Campaign Name,Spend [USD],# of Impressions,# of Purchase,# of Add to Cart,Refunds\nA,500.50,30000,100,300,2\nB,510,30000,160,400,3", "Cost per purchase"),
        ("Ad group name,Cost,Impressions,Clicks (destination),Conversions,Results,Cost per result\nA,500.50,30000,900,100,100,5\nB,510,30000,900,160,160,3\nTotal of 2 results,1010.50,60000,1800,260,260,4", "Cost per conversion"),
        ("Campaign Group Name,Campaign Name,Campaign ID,Total Spent,Impressions,Clicks,Leads\nQ1,A,111,500.50,30000,900,100\nQ1,B,112,510,30000,900,160", "Cost per lead"),
        ("A Campaign,A Views,A Clicks,A Conversions,Cost per A,B Campaign,B Views,B Clicks,B Conversions,Cost per B\nx,30000,900,100,$500.50,y,30000,900,160,$510", "Cost per conversion"),
        ("campaign,group,impressions,clicks,cost\nS,A,30000,100,500.50\nS,B,30000,160,510", "Cost per click"),
        ("Campaign,Landing page,Impr.,Clicks,Cost,Conversions\nS,A,30000,900,500.50,100\nS,B,30000,900,510,160", "Cost per conversion"),
        (META + "2026-03-01,2026-03-28,,,,,52000,1010.50\n2026-03-01,2026-03-28,A,S,100,actions:lead,30050,500.50\n2026-03-01,2026-03-28,B,S,160,actions:lead,30160,510", "Cost per result: actions:lead"),
    ],
)  # fmt: skip
def test_the_cost_is_that_of_the_outcome_nearest_the_money(text, metric):
    counts = typed(text)
    assert totals(counts, metric) == {"A": (500.5, 100), "B": (510, 160)}
    assert set(counts.table.query("model == 'cost'")["metric"]) == {metric}
    assert counts.table["any_split"].all()
    assert counts.problems.empty


def test_what_customers_spend_is_no_cost():
    table = typed("variant,users,orders,total_spend\nA,500,25,1000\nB,500,33,900").table
    assert table.query("metric == 'total_spend'")["mean"].tolist() == [2, 1.8]
    assert table["cost"].isna().all()


def test_a_cost_can_be_named_or_ignored():
    named = typed("variant,visitors,conversions,outlay\nA,500,25,70\nB,500,33,90", mapping={"cost": "outlay"})
    assert totals(named, "Cost per conversion") == {"A": (70, 25), "B": (90, 33)}
    ignored = typed("Campaign,Impr.,Clicks,Cost\nA,500,25,70\nB,500,33,90", mapping={"ignore": "Cost"})
    assert set(ignored.table["metric"]) == {"Clicks"}


def test_return_on_spend_rests_on_purchases_and_not_on_clicks():
    head = "Ad name,Results,Result indicator,Reach,Amount spent (EUR),Purchases conversion value"
    rows = ("A,500,actions:link_click,9000,100,350.5", "B,600,actions:link_click,9000,100,")
    metric = "Return on spend: actions:link_click"
    assert typed("\n".join([head, *rows])).table["order_count"].isna().all()
    counts = typed(f"{head},Purchases\n{rows[0]},7\n{rows[1]},")
    assert totals(counts, metric) == {"A": (100, 350.5), "B": (100, 0)}
    assert counts.table.dropna(subset="order_count")[["metric", "order_count"]].values.tolist() == [
        [metric, 7],
        [metric, 0],
    ]


def test_meta_by_day_with_blanks_late_results_and_namesakes():
    days = ["01,P,L,11,actions:lead,3000,20", "01,P,L,3,actions:lead,1000,10", "01,V,L,,,3100,20", "02,P,L,2,actions:lead,0,0",
            "02,V,L,15,actions:lead,2000,20", "03,P,L,,,500,5", "03,V,L,,,,"]  # fmt: skip
    counts = typed(META + "\n".join(f"2026-03-{day[:2]},2026-03-{day}" for day in days))
    assert totals(counts, "actions:lead") == {"P": (4500, 16), "V": (5100, 15)}
    assert totals(counts, "Cost per result: actions:lead") == {"P": (35, 16), "V": (40, 15)}
    assert counts.table.query("variant == 'P' and model == 'conversion'")["conversions"].tolist() == [16, 0, 0]
    assert counts.problems.empty


@pytest.mark.parametrize(
    ("heading", "cells", "names"),
    [
        ("Last significant edit", ["2026-01-12T10:15:00+0100", "2026-01-19T08:40:00+0100"], ["New", "New (2)"]),
        ("Ad delivery", ["active", "inactive"], ["New", "New (2)"]),
        ("Ad ID", ["71", "72"], ["New · 71", "New · 72"]),
    ],
)
def test_two_ads_of_one_name_stay_two(heading, cells, names):
    counts = typed(
        f"Ad name,{heading},Results,Result indicator,Reach\nOld,,41,x,900\nNew,{cells[0]},52,x,910\nNew,{cells[1]},30,x,700"
    )
    assert totals(counts, "x") == {"Old": (900, 41), names[0]: (910, 52), names[1]: (700, 30)}


def test_text_ads_are_named_by_as_many_headlines_as_it_takes():
    counts = typed("""
        Ad status,Ad,Headline 1,Headline 1 position,Headline 2,Campaign,Ad group,Clicks,Impr.
        Enabled, --,Tools,1,Free returns,T,S,120,3000
        Enabled,,Tools,1,Ships today,T,S,180,3000
        Enabled, --,Spades,1,Ships today,T,S,100,3000
        Paused,Banner.png, --, --, --,T,S,90,3000
        Total: Ads, --, --, --, --, --, --,490,12000
    """)
    assert list(counts.table["variant"]) == ["Tools | Free returns", "Tools | Ships today", "Spades", "Banner.png"]


@pytest.mark.parametrize("sums", [("0.00", "0.00"), ("5.50", "8.00")])
def test_conversion_actions_count_once(sums):
    counts = typed(f"""
        Campaign,Conversion action,Impr.,Clicks,Cost,Conversions
        X, --,1000,50,20,{sums[0]}
        X,Purchase,0,0,0.00,3.50
        X,Lead, --, --, --,2.00
        Y, --,1000,70,25,{sums[1]}
        Y,Purchase,0,0,0.00,8.00
    """)
    assert totals(counts, "Cost per conversion") == {"X": (20, 5.5), "Y": (25, 8)}


def test_ads_add_up_to_the_level_that_the_user_compares():
    text = "Campaign,Ad group,Ad,Impr.,Clicks\nX,g,a,1000,50\nX,h,b,1000,50\nY,g,a,1000,70\nY,h,c,1500,70"
    assert totals(typed(text, mapping={"variant": "Campaign"}), "Clicks") == {"X": (2000, 100), "Y": (2500, 140)}


def test_campaigns_are_compared_with_those_that_have_the_same_kind_of_result():
    rows = ["a,19,lead", "b,190,click", "c,26,lead", "d,230,click"]
    table = typed("Campaign name,Results,Result indicator,Reach\n" + "\n".join(f"{row},3000" for row in rows)).table
    assert table.groupby("experiment")["variant"].agg(list).to_dict() == {
        "results · lead": ["a", "c"],
        "results · click": ["b", "d"],
    }


def test_search_terms_add_up_to_their_ad_groups():
    text = (
        "Search term,Campaign,Ad group,Impr.,Clicks\nred,S,Core,1200,200\nblue,S,Core,1200,200\ntips,S,Generic,500,80"
    )
    assert totals(typed(text), "Clicks") == {"Core": (2400, 400), "Generic": (500, 80)}


def test_a_variant_that_cost_nothing_loses_only_the_cost_metric():
    counts = typed("variant,impressions,conversions,cost\nA,9000,50,0\nB,9000,70,700")
    assert set(counts.table["metric"]) == {"conversions"}
    assert "the cost is zero" in said(counts)


@pytest.mark.parametrize("spent", ["", "#N/A"])
def test_the_unknown_cost_of_an_ad_that_ran_is_not_zero(spent):
    days = ["01,P,L,11,x,3000,20", "01,V,L,9,x,3100,20", f"02,P,L,12,x,2000,{spent}", "02,V,L,15,x,2000,20"]
    counts = typed(META + "\n".join(f"2026-03-{day[:2]},2026-03-{day}" for day in days))
    assert totals(counts, "Cost per result: x") == {"P": (20, 11), "V": (20, 9)}


def test_a_late_result_that_is_no_number_is_reported():
    days = ["01,P,L,11,x,3000,20", "01,V,L,9,x,3100,20", "02,P,L,some,x,0,0", "02,V,L,15,x,2000,20"]
    counts = typed(META + "\n".join(f"2026-03-{day[:2]},2026-03-{day}" for day in days))
    assert counts.problems[["line", "column"]].values.tolist() == [[4, "Results"]]
