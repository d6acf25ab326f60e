# ruff: noqa: E501
"""Reconstructions of each tool's export, beyond those among the worked cases."""

import pytest

from core.domain.counts import Counts
from tests.reading.helpers import figures, said, sums, typed


def test_google_ads_by_day_with_fractional_conversions():
    counts = typed("""
        Ad group report
        All time
        Day,Ad group status,Ad group,Campaign,Impr.,Clicks,CTR,Conversions,Conv. rate,Cost / conv.,All conv.
        2026-03-01,Enabled,Old,Spring,"2,000",100,5.00%,15.00,15.00%,1.20,16.00
        2026-03-01,Paused,New,Spring,"1,000",70,7.00%,7.50,10.71%,1.10,9.00
        2026-03-02,Enabled,Old,Spring,"1,500",90,6.00%,12.25,13.61%,1.20,16.00
        2026-03-02,Paused,New,Spring,900,60,6.67%,0.00,0.00%, --,0.00
         --,Total: Ad groups, --, --,"5,400",320,5.93%,34.75,10.86%,1.20,41.00
        2026-03-01,Total: Account, --, --,"9,000",500,5.56%,40.00,8.00%,1.20,50.00
    """)
    assert sums(counts, "Clicks") == {"Old": (3500, 190), "New": (1900, 130)}
    assert sums(counts, "conversions") == {"Old": (3500, 27.25), "New": (1900, 7.5)}
    assert counts.table["metric"].nunique() == 2
    assert counts.table["any_split"].all()
    assert counts.table["status"].isna().all()
    assert counts.problems.empty


def test_google_ads_by_campaign():
    counts = typed(
        'Campaign,Impr.,Interactions\nBase,"1,000",50\nTrial,900,60\nTotal: Campaigns,"1,900",110\nTotal: Performance Max,0,0\nTotal: Search,"1,900",110'
    )
    assert figures(counts) == {"Base": (1000, 50), "Trial": (900, 60)}


def test_ad_groups_of_one_name_in_two_campaigns_are_two_experiments():
    counts = typed(
        "Campaign,Ad group,Headline 1,Impr.,Clicks\nUK,Shoes,a,10,1\nUK,Shoes,b,10,2\nUS,Shoes,c,10,3\nUS,Shoes,d,10,4"
    )
    assert counts.table["experiment"].unique().tolist() == ["Shoes · UK", "Shoes · US"]


def test_ga4_with_stacked_tables_and_unsorted_dates():
    counts = typed("""
        # ----------------------------------------
        # Start date: 20260301
        Nth day,Users
        0000,12
        0001,15

        # Start date: 20260301
        Date,exp_variant_string,Active users,Key events
        ,,1700,96,Grand total
        20260302,VWO-new-hero-0,300,20
        20260301,VWO-new-hero-0,500,25
        20260301,(not set),90,1
        20260302,VWO-new-hero-1,310,21
        20260301,VWO-new-hero-1,500,29
    """)
    assert sums(counts) == {"0": (800, 45), "1": (810, 50)}
    assert set(counts.table["experiment"]) == {"new-hero"}
    assert counts.problems.empty


def test_meta_ads_never_compares_different_results():
    counts = typed("""
        Ad name,Ad Set Name,Results,Result indicator,Reach,Impressions,Amount spent (EUR)
        ,,,,5000,9000,90
        a,Fine,10,actions:lead,1000,1500,15
        b,Fine,12,actions:lead,1100,1500,15
        a,Mixed,10,actions:lead,1000,1500,15
        b,Mixed,300,actions:link_click,1000,1500,15
        a,Blank,10,actions:lead,1000,1500,15
        b,Blank,,,1000,1500,15
    """)
    leads = Counts(counts.table[counts.table["metric"] == "actions:lead"])
    assert figures(leads, "experiment", "variant") == {
        ("Fine", "a"): (1000, 10), ("Fine", "b"): (1100, 12), ("Blank", "a"): (1000, 10), ("Blank", "b"): (1000, 0)
    }  # fmt: skip
    assert set(counts.problems["experiment"]) == {"Mixed · actions:lead", "Mixed · actions:link_click"}
    assert set(counts.table["experiment"]) == {"Fine", "Blank"}


def test_optimizely_counts_total_conversions_as_events():
    counts = typed(
        """
        Variation Name,Is Baseline Variation,Metric Event Name,Metric Numerator Type,Metric Winning Direction,Numerator Value,Denominator Value,Metric Value
        x,false,Click,unique conversions,increasing,40,100,0.4
        y,true,Click,unique conversions,increasing,30,100,0.3
        x,false,Click,total conversions,increasing,140,100,1.4
        y,true,Click,total conversions,increasing,130,100,1.3
        x,false,Buy,revenue,increasing,550,100,5.5
        y,true,Buy,revenue,increasing,450,100,4.5
    """,
        "Checkout.csv",
    )
    assert figures(counts, "model", "variant") == {
        ("conversion", "x"): (100, 40), ("rate", "x"): (100, 140), ("mean", "x"): (100, 5.5),
        ("conversion", "y"): (100, 30), ("rate", "y"): (100, 130), ("mean", "y"): (100, 4.5),
    }  # fmt: skip
    assert counts.table["control"].tolist() == [False, True] * 3
    assert set(counts.table["experiment"]) == {"Checkout"}


@pytest.mark.parametrize("dimension", ["Country", "Loyalty band"])
def test_growthbook_with_a_dimension(dimension):
    counts = typed(f"""
        {dimension},metric,variation,users,totalValue,perUserValue,perUserValueStdDev
        x,Revenue,Control,100,250,2.5,7
        x,Revenue,V1,100,300,3,8
        y,Revenue,Control,50,100,2,6
        y,Revenue,V1,50,150,3,9
    """)
    assert counts.table[["segment", "mean", "sd"]].values.tolist() == [
        ["x", 2.5, 7],
        ["x", 3, 8],
        ["y", 2, 6],
        ["y", 3, 9],
    ]


def test_statsig_experiment():
    table = typed("""
        name,experiment_group,start_date,metric_type,metric_name,metric_dimension,units,total,mean,stderr
        t,Control,2026-03-01,event_count,cart,!statsig_topline,400,800,2,0.1
        t,Test,2026-03-01,event_count,cart,!statsig_topline,900,2700,3,0.2
        t,Control,2026-03-01,event_count,cart,shoes,400,400,1,0.1
        t,Test,2026-03-01,event_count,cart,shoes,900,900,1,0.1
        t,Control,2026-03-01,event_dau,cart,!statsig_topline,400,200,0.5,0.025
        t,Test,2026-03-01,event_dau,cart,!statsig_topline,900,90,0.1,0.01
    """).table
    assert table["sd"][:4].tolist() == pytest.approx([2, 6, 2, 3])
    assert table["segment"].notna().tolist() == [False, False, True, True, False, False]
    assert table["conversions"][4:].tolist() == [200, 90]


def test_statsig_gate():
    table = typed("""
        name,rule,metric_type,metric_name,metric_dimension,test_units,test_mean,test_stderr,ctrl_units,ctrl_mean,ctrl_stderr,rel_delta
        g,everyone,sum,spend,!statsig_topline,900,3,0.2,400,2,0.1,0.5
    """).table
    assert table[["experiment", "variant", "control", "visitors", "mean"]].values.tolist() == [
        ["g", "test", False, 900, 3],
        ["g", "control", True, 400, 2],
    ]
    assert table["sd"].tolist() == pytest.approx([6, 2])


def test_posthog_funnel_with_a_repeated_step():
    counts = typed(
        "name,breakdown_value,count\nview,control,100\nview,control,50\nwaved,control,5\nview,test,90\nview,test,60\nwaved,test,9"
    )
    assert figures(counts, "metric", "variant") == {
        ("view", "control"): (100, 50), ("waved", "control"): (100, 5), ("view", "test"): (90, 60), ("waved", "test"): (90, 9)
    }  # fmt: skip


def test_amplitude_with_leading_tabs():
    counts = typed(
        '"\tFunnel"\n\n"\tSegment","\tCount","\tConverted","\t% Conversion"\n"\toff","1000","50","5%"\n"\ton","990","70","7.07%"'
    )
    assert figures(counts) == {"off": (1000, 50), "on": (990, 70)}
    assert "Amplitude" in said(counts)


def test_mailchimp_with_clicks_and_tables_of_links():
    block = '"Combination {} Stats"\n"Successful Deliveries:","1,742"\n"Recipients Who Opened:","{} (8.1%)"\n"Total Opens:","900"\n"Recipients Who Clicked:","{} (1.1%)"\n\n"Clicks by URL"\n"URL","Total Clicks","Unique Clicks"\n"/a","5","4"\n\n'
    counts = typed('Campaign Report\n"Title:","May"\n\n' + block.format(1, 141, 20) + block.format(2, 125, 27))
    assert list(figures(counts, "metric", "variant").values()) == [(1742, 141), (1742, 20), (1742, 125), (1742, 27)]
    assert set(counts.table["experiment"]) == {"May"}


def test_vwo():
    counts = typed(
        "Variation,Visitors,Conversions (v),Conversion Rate (v)\nControl,100,5,5%\nV1,110,11,10%\nTotal,210,16,7.6%"
    )
    assert figures(counts) == {"Control": (100, 5), "V1": (110, 11)}


def test_adobe_target_takes_the_spread_from_the_sum_of_squares():
    # Sales of 10, 20, 0, 0 and of 30, 0, 0, 0.
    table = typed("Experience,Visitors,Conversions,Sales,Sum Rev Squared\nA,4,2,30,500\nB,4,1,30,900").table
    assert table.loc[table["metric"] == "Sales", "sd"].tolist() == pytest.approx([9.574271077563381, 15])


@pytest.mark.parametrize(
    "experiments",
    [
        {"hero": ["control", "variant-b"]},
        {"hero": ["control", "variant-a", "variant-b"], "hero-2": ["control", "big-red"]},
        {"new-nav": ["dark-red", "dark-blue", "green"], "new-cart": ["x", "y"]},
        {"pay-test": ["variant-a", "variant-b"], "pay": ["control-group", "one-click"]},
        {"new-hero": ["0", "1"], "new-footer": ["0", "1"]},
    ],
)
def test_ga4_names_with_hyphens(experiments):
    rows = (f"AB-{name}-{variant},100,5" for name, variants in experiments.items() for variant in variants)
    table = typed("exp_variant_string,Total users,Key events\n" + "\n".join(rows) + "\n,900,4").table
    assert table.groupby("experiment")["variant"].agg(list).to_dict() == experiments


@pytest.mark.parametrize("outside", ["", "false", "$multiple", "$$_posthog_breakdown_null_$$"])
def test_posthog_leaves_out_people_without_a_variant(outside):
    steps = (
        f"$pageview,{name},{seen}\nbuy,{name},{bought}"
        for name, seen, bought in [("control", 410, 28), (outside, 90, 3), ("test", 406, 38)]
    )
    assert figures(typed("name,breakdown_value,count\n" + "\n".join(steps))) == {
        "control": (410, 28),
        "test": (406, 38),
    }


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_growthbook_with_blank_spreads_and_adjusted_lifts(separator, mark):
    text = """
        metric,variation,users,totalValue,perUserValue,perUserValueStdDev,percentChange
        Adjusted,Control,5000,50000,10,12,
        Adjusted,V1,5000,52100,10.42,12,0.01
        Plain,Control,5000,5000,1,3,
        Plain,V1,5000,5500,1.1,3,0.1
        Shrunk,Control,5000,500,0.1,0.3,
        Shrunk,V1,5000,600,0.12,0.32496,0.15
        None yet,Control,5000,0,0,,
        None yet,V1,5000,40,0.008,0.08908,
    """
    found = figures(typed(text.replace(",", separator).replace(".", mark)), "metric", "variant")
    assert [value for _, value in found.values()] == pytest.approx([10, 10.1, 1, 1.1, 500, 600, 0, 40])
