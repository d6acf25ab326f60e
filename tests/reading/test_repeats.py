# ruff: noqa: E501
"""What the reader records of people who may count more than once."""

import pytest

from core.reading import combine, read, to_csv
from tests.reading.helpers import figures, typed


def marks(counts):
    table = counts.table.fillna({"size_unit": ""})
    return {row.metric: (row.size_unit, row.may_repeat) for row in table.itertuples()}


@pytest.mark.parametrize(
    ("headings", "unit", "repeats"),
    [
        ("visitors,conversions", "", False),
        ("exposure,events", "", False),
        ("user days,crashes", "", False),
        ("users,conversions", "people", False),
        ("users,sign-ups", "people", False),
        ("users,buyers", "people", False),
        ("users,clicked", "people", False),
        ("delivered,Unique Clicks", "people", False),
        ("users,users with orders", "people", False),
        ("unique impressions,conversions", "people", False),
        ("users,events", "people", False),
        ("visitors,clicks", "people", True),
        ("Users,Orders", "people", True),
        ("n,# of Purchase", "people", True),
        ("delivered,opens", "people", True),
        ("Total users,Key events", "people", True),
        ("sessions,conversions", "sessions", False),
        ("Page views,Sign ups", "sessions", False),
        ("visits,sessions with a purchase", "sessions", False),
        ("clicks,conversions", "sessions", False),
        ("impressions,clicks", "sessions", True),
    ],
)
def test_headings_say_what_may_repeat(headings, unit, repeats):
    counts = typed(f"variant,{headings}\nA,1200,60\nB,1250,75")
    assert list(marks(counts).values()) == [(unit, repeats)]
    assert read(("clean.csv", to_csv(counts))).table.equals(counts.table)


@pytest.mark.parametrize(
    ("text", "unit", "repeats"),
    [
        ("A sessions,A orders,B sessions,B orders\n1200,60,1250,75", "sessions", True),
        (",A,B\nUsers,1200,1250\nClicks,60,75", "people", True),
        ("variant,metric,value\nA,visits,1200\nA,orders,60\nB,visits,1250\nB,orders,75", "sessions", True),
        ("variant,step,users\nA,Landing,1200\nA,Orders,60\nB,Landing,1250\nB,Orders,75", "people", False),
        ("variant,step,sessions\nA,Landing,1200\nA,Orders,60\nB,Landing,1250\nB,Orders,75", "sessions", False),
        ("variant,click,count\nA,no,1140\nA,yes,60\nB,yes,75\nB,no,1175", "people", False),
        ("metric,variant,visitors,conversions\nClicks,A,1200,60\nClicks,B,1250,75", "", False),
        ("Ad name,Results,Result indicator,Reach\nA,60,actions:link_click,1200\nB,75,actions:link_click,1250", "people", True),
        ("Ad name,Results,Result indicator,Reach\nA,60,actions:lead,1200\nB,75,actions:lead,1250", "people", False),
        ("exp_variant_string,Total users,Conversions\nT-x-A,1200,60\nT-x-B,1250,75", "people", True),
        ("Variation Name,Metric Numerator Type,Numerator Value,Denominator Value\nA,total conversions,60,1200\nB,total conversions,75,1250", "people", False),
        ("Variation Name,Metric Event Name,Metric Numerator Type,Numerator Value,Denominator Value\nA,Click,unique conversions,60,1200\nB,Click,unique conversions,75,1250", "people", False),
        ("variant,visitors,conversions,size_unit,may_repeat\nA,1200,60,Sessions,yes\nB,1250,75,,", "sessions", True),
    ],
)  # fmt: skip
def test_every_layout_says_what_may_repeat(text, unit, repeats):
    counts = typed(text)
    assert figures(counts) == {"A": (1200, 60), "B": (1250, 75)}
    assert list(marks(counts).values()) == [(unit, repeats)]


def test_more_than_one_a_visitor_is_a_rate_in_that_experiment_only():
    counts = typed("test,variant,users,clicks\nx,A,100,250\nx,B,100,95\ny,A,100,5\ny,B,100,8\nz,A,100,5\nz,B,100,800")
    assert figures(counts, "experiment", "model", "variant") == {
        ("x", "rate", "A"): (100, 250), ("x", "rate", "B"): (100, 95),
        ("y", "conversion", "A"): (100, 5), ("y", "conversion", "B"): (100, 8),
    }  # fmt: skip
    assert set(counts.table["size_unit"]) == {"people"}
    assert counts.problems["experiment"].tolist() == ["z"]


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("variant,visitors,conversions,revenue\nA,900,40,800\nB,900,52,520", [40, 52]),
        ("variant,sent,clicks,refunded orders,orders,sales\nA,900,90,3,40,800.5\nB,900,95,2,52,520", [40, 52]),
        ("variant,users,conversions,transactions,revenue\nA,900,70,40,800\nB,900,75,52,520", [40, 52]),
        ("metric,variant,visitors,conversions,total\nRevenue,A,900,,800\nRevenue,B,900,,520\nOrders,B,900,52,\nOrders,A,900,40,", [40, 52]),
        ("variant,users,clicks,revenue\nA,900,40,800\nB,900,52,520", []),
        ("variant,users,orders,revenue,revenue sd\nA,900,40,800,5\nB,900,52,520,4", []),
    ],
)  # fmt: skip
def test_money_without_a_spread_gets_its_count_of_orders(text, orders):
    table = typed(text).table
    assert table["order_count"].dropna().tolist() == orders
    assert set(table.loc[table["order_count"].notna(), "model"]) <= {"mean"}


def test_a_continued_history_keeps_its_marks():
    head = "experiment,date,variant,sessions,orders,revenue\n"
    days = [typed(f"{head}t,2026-03-0{day},A,90,4,80\nt,2026-03-0{day},B,90,5,52") for day in (1, 2)]
    both = combine(days)
    assert marks(both) == {"orders": ("sessions", True), "revenue": ("sessions", False)}
    assert both.table["order_count"].sum() == 18
