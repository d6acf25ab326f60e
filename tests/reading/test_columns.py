# ruff: noqa: E501
"""Which columns of a table of counts are outcomes, what they are measured against, and when that is asked."""

import shlex

import numpy as np
import pytest

from core.reading import Corrections, examine
from tests.reading.helpers import figures, said, sums, typed


def asked(text, corrections=None):
    return examine([("results.csv", text.encode())], corrections or Corrections())


@pytest.mark.parametrize(
    "heading",
    ["share_clicks", "clicks on share", "plan_changes", "pre_orders", "max plan signups", "price change clicks", "rate app clicks",
     "target page clicks", "value prop clicks", "sales calls booked", "trials", "paying customers", "quotes", "demos requested", "clicked share"],
)  # fmt: skip
def test_an_outcome_is_not_dropped_for_a_word_in_its_name(heading):
    found = figures(typed(f"variant,visitors,clicks,{heading}\nA,900,90,12\nB,950,80,17"), "metric", "variant")
    assert found == {
        ("clicks", "A"): (900, 90),
        ("clicks", "B"): (950, 80),
        (heading, "A"): (900, 12),
        (heading, "B"): (950, 17),
    }


def test_page_views_are_an_outcome_only_for_want_of_another():
    assert figures(typed("variant,users,page views\nA,40,120\nB,40,126"), "model", "variant") == {
        ("rate", "A"): (40, 120),
        ("rate", "B"): (40, 126),
    }
    assert set(typed("variant,users,page views,orders\nA,40,120,1\nB,40,126,2").table["metric"]) == {"orders"}


VALUES = {"A": [0, 0, 1, 4, 0, 2], "B": [0, 9, 1, 0, 0, 0]}


@pytest.mark.parametrize(
    ("headings", "second"),
    [
        ("bookings,bookings_squared", "squares"), ("sum_revenue,sum_revenue_sq", "squares"), ("sum_x,sum_x2", "squares"),
        ("orders,orders_sd", "sd"), ("clicks,sd", "sd"), ("total_minutes,sd", "sd"), ("sum,std", "sd"),
    ],
)  # fmt: skip
def test_a_sum_with_its_spread_is_a_mean(headings, second):
    rows = (
        f"{name},6,{sum(values)},{np.square(values).sum() if second == 'squares' else np.std(values, ddof=1)}"
        for name, values in VALUES.items()
    )
    table = typed(f"variant,users,{headings}\n" + "\n".join(rows)).table
    assert table["mean"].tolist() == pytest.approx([np.mean(values) for values in VALUES.values()])
    assert table["sd"].tolist() == pytest.approx([np.std(values, ddof=1) for values in VALUES.values()])


def test_the_quartiles_of_a_summary_are_no_rates():
    table = typed(
        "group,count,mean,std,min,25%,50%,75%,max\nA,400,10.1,3,0,8,10,12,30\nB,400,10.4,3.1,0,8,10,12,31"
    ).table
    assert table[["visitors", "mean", "sd"]].values.tolist() == [[400, 10.1, 3], [400, 10.4, 3.1]]


@pytest.mark.parametrize("headings", ["orders,avg_order_amount,sd", "buyers,arppu,arppu_std", "transactions,AOV,AOV sd", "conversions,Average order value,order value sd"])  # fmt: skip
def test_a_mean_per_order_rests_on_the_orders(headings):
    table = typed(f"variant,users,{headings}\nA,20000,400,50,30\nB,20000,520,25,20").table.query("model == 'mean'")
    assert table[["visitors", "mean", "sd", "order_count"]].fillna(0).values.tolist() == [
        [400, 50, 30, 0], [20000, 1, 0, 400], [520, 25, 20, 0], [20000, 0.65, 0, 520]
    ]  # fmt: skip


@pytest.mark.parametrize("money", ["AOV\nA,20000,400,50\nB,20000,520,25", "RPV\nA,20000,400,1\nB,20000,520,0.65"])
def test_money_given_only_as_an_average_is_kept(money):
    table = typed(f"variant,users,orders,{money}").table.dropna(subset="order_count")
    assert table[["visitors", "mean", "order_count"]].values.tolist() == [[20000, 1, 400], [20000, 0.65, 520]]


def test_whole_sales_are_asked_about_and_each_answer_is_obeyed():
    text = "arm name,visitors,sales\nA,1200,60\nB,1250,75"
    so_far = Corrections(mapping={"variant": "arm name"})
    [question] = asked(text, so_far).questions
    count, money = (asked(text, so_far.updated(answer.changes)) for answer in question.answers)
    assert figures(count.counts) == {"A": (1200, 60), "B": (1250, 75)}
    assert figures(money.counts) == {"A": (1200, 0.05), "B": (1250, 0.06)}
    assert all(answer.changes["mapping"]["variant"] == ("arm name",) for answer in question.answers)
    assert shlex.join(["--map", "conversions=sales"]) in said(typed(text))


@pytest.mark.parametrize("text", ["sales\nA,1200,60.50\nB,1250,75", "sales\nA,1200,$60\nB,1250,$75", "orders,sales\nA,1200,3,60\nB,1250,4,75", "sales\nA,1200,6000\nB,1250,7500"])  # fmt: skip
def test_sales_that_are_plainly_money_are_not_asked_about(text):
    assert set(typed(f"variant,visitors,{text}").table.query("metric == 'sales'")["model"]) == {"mean"}


@pytest.mark.parametrize("rows", ["device,mobile,desktop", "customer type,new,existing", "group,male,female", "kind,iOS,Android", "group,18-24,25-34", "plan,default,pro"])  # fmt: skip
def test_two_kinds_of_people_are_not_a_test(rows):
    heading, first, second = rows.split(",")
    text = f"{heading},visitors,conversions\n{first},4000,100\n{second},4000,200"
    assert asked(text).counts.table.empty
    assert asked(text).asks("mapping")
    assert figures(typed(text, mapping={"variant": heading})) == {first: (4000, 100), second: (4000, 200)}


@pytest.mark.parametrize("rows", ["segment,A,B", "audience,control,exposed", "variant,mobile,desktop", "group,old,new", "colour,red,green"])  # fmt: skip
def test_arms_are_not_asked_about(rows):
    heading, first, second = rows.split(",")
    assert len(typed(f"{heading},visitors,conversions\n{first},4000,100\n{second},4000,200").table) == 2


@pytest.mark.parametrize("names", [("Marketing 1", "Marketing 2"), ("Set 1", "Set 2"), ("Decor 1", "Decor 2"), ("1 Junior", "2 Junior"), ("Gen 3", "Gen 4")])  # fmt: skip
def test_names_that_start_like_months_are_experiments(names):
    rows = (f"{name},{variant},{size},45" for name, size in zip(names, (900, 500), strict=True) for variant in "AB")
    table = typed("initiative,variant,visitors,conversions\n" + "\n".join(rows)).table
    assert tuple(table["experiment"].unique()) == names


def test_users_who_did_an_event_are_not_its_visitors():
    text = "variant,Event name,Event count,Total users\nA,cart,900,500\nA,purchase,260,250\nB,cart,900,510\nB,purchase,350,330"
    assert typed(text).table.empty
    assert "session_start" in said(typed(text))


@pytest.mark.parametrize(
    ("text", "mapping", "expected"),
    [
        ("users,hours,bugs\nA,100,500.5,20\nB,100,400,30", {"exposure": "hours", "conversions": "bugs"}, [(500.5, 20), (400, 30)]),
        ("users,sessions,errors\nA,100,500,20\nB,100,400,30", {"exposure": "sessions"}, [(500, 20), (400, 30)]),
        ("sessions,won,lost\nA,900,5,20\nB,900,9,20", {"failures": "lost"}, [(25, 5), (29, 9)]),
        ("users,orders,cr\nA,1000,5,0.052\nB,1000,9,0.061", {"rate": "cr"}, [(1000, 52), (1000, 61)]),
        ("users,revenue,clicks\nA,100,550,50\nB,100,40,50", {"outcome": "revenue"}, [(100, 5.5), (100, 0.4)]),
        ("device,users,orders\nA,m,100,5\nB,m,100,5\nA,d,100,5\nB,d,90,7", {"ignore": "device"}, [(200, 10), (190, 12)]),
        ("impressions,clicks,cost,orders\nA,1000,50,9,5\nB,1000,70,9,8", {"conversions": "clicks"}, [(1000, 50), (1000, 70)]),
    ],
)  # fmt: skip
def test_a_mapping_is_obeyed(text, mapping, expected):
    assert list(figures(typed(f"variant,{text}", mapping=mapping)).values()) == expected


def test_a_mapped_spread_or_day_is_used_whatever_else_there_is():
    spread = typed("variant,users,x,wobble of y\nA,100,5,2\nB,100,4,3", mapping={"mean": "x", "sd": "wobble of y"})
    assert spread.table["sd"].tolist() == [2, 3]
    text = "variant,date,k,users,orders\nA,2026-03-01,1,100,5\nB,2026-03-01,1,100,5\nA,2026-03-01,2,90,5\nB,2026-03-01,2,90,5"
    assert typed(text, mapping={"day": "k"}).table["day"].tolist() == [1, 1, 2, 2]


def with_blank(heading, control, other, **options):
    named = "control,DE,3000,240\nB,DE,3000,120\ncontrol,FR,2000,160\nB,FR,2000,80"
    return typed(f"variant,{heading},users,conversions\n{named}\ncontrol,,{control}\nB,,{other}", **options)


def overall(counts):
    table = counts.table
    blank = table["segment"].isna()
    return sums(type(counts)(table[blank] if blank.any() else table))


@pytest.mark.parametrize(
    ("heading", "control", "other", "expected"),
    [
        ("country", "5000,400", "5000,200", [(5000, 200), (5000, 400)]),
        ("country", "4900,398", "4910,199", [(4910, 199), (4900, 398)]),  # some people are in both countries
        ("country", "5600,224", "5600,308", [(10600, 508), (10600, 624)]),
        ("segment", "5600,224", "5600,308", [(10600, 508), (10600, 624)]),
        ("country", "3200,250", "3200,130", [(8200, 330), (8200, 650)]),
        ("segment", "9000,700", "9000,500", [(9000, 500), (9000, 700)]),
    ],
)
def test_a_blank_segment_is_the_total_only_if_it_can_be(heading, control, other, expected):
    assert list(overall(with_blank(heading, control, other)).values()) == expected


def test_a_blank_segment_that_could_be_either_is_asked_about():
    assert with_blank("country", "9000,700", "9000,500").problems["question"].tolist() == ["blank_segment"]
    assert overall(with_blank("country", "9000,700", "9000,500", blank_segment="total"))["B"] == (9000, 500)
    assert overall(with_blank("country", "9000,700", "9000,500", blank_segment="unknown"))["B"] == (14000, 700)


def test_page_views_or_clicks_as_the_size_is_asked_about():
    text = "variant,Pageviews,Clicks,Enrollments\nA,9000,700,140\nB,9100,710,120"
    [question] = asked(text).questions
    before, after = (asked(text, Corrections.parse(answer.changes)).counts for answer in question.answers)
    assert sums(before, "Enrollments") == {"A": (9000, 140), "B": (9100, 120)}
    assert sums(after) == {"A": (700, 140), "B": (710, 120)}


@pytest.mark.parametrize("name", ["Control (8 min)", "Lower price", "10% off", "Flat rate", "Price change"])
def test_a_variant_in_a_column_is_not_dropped_for_a_word_in_its_name(name):
    text = f"Metric,Old,{name},Change,Lift vs old,% of total\nVisitors,1200,1250,50,50,49%\nConversions,60,75,15,15,44%"
    assert figures(typed(text)) == {"Old": (1200, 60), name: (1250, 75)}
