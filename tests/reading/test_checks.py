import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from core.domain.counts import COLUMNS, conform
from core.reading import Corrections, check, choose_controls, read
from tests.reading.helpers import assert_sound, figures, said, typed

HEAD = "experiment,variant,visitors,conversions"
FINE = "fine,A,400,20\nfine,B,400,31"


@pytest.mark.parametrize(
    ("row", "column", "word"),
    [
        ("bad,B,-5,0", "visitors", "negative"),
        ("bad,B,about 50,1", "visitors", "“about 50” is not a number"),
        ("bad,B,1.2K,1", "visitors", "not a number"),
        ("bad,B,1e308,1", "visitors", "not a number"),
        ("bad,B,inf,1", "visitors", "not a number"),
        ("bad,B,1e30,1", "visitors", "too large"),
        ("bad,B,50.5,1", "visitors", "whole"),
        ("bad,B,50,5%", "conversions", "not a number"),
        ('bad,B,"1,50",1', "visitors", "whole"),
        ("bad,B,50,51", "conversions", "more conversions (51) than visitors (50)"),
        ("bad,B,50,", "conversions", "blank"),
        ("bad,B,50", "conversions", "blank"),
        ("bad,B,#N/A,1", "visitors", "holds “#N/A”"),
        ("bad,,50,1", "variant", "no variant"),
        ("bad,a,50,1", "variant", "twice"),
        ("bad,B,1,250,12", None, "more cells"),
    ],
)
def test_an_impossible_row_costs_only_its_experiment(row, column, word):
    counts = typed(f"{HEAD}\n{FINE}\nbad,A,80,7\n{row}\n")
    assert set(counts.table["experiment"]) == {"fine"}
    [problem] = counts.problems.astype(object).where(counts.problems.notna(), None).to_dict("records")
    assert word in problem["problem"]
    assert [problem[name] for name in ("file", "line", "column", "experiment", "left_out")] == [
        "results.csv",
        5,
        column,
        "bad",
        True,
    ]


def test_lines_count_as_an_editor_shows_them():
    assert typed(f'Title\n\n{HEAD}\n"two\nlines",A,1,0\n\n"two\nlines",B,1,2').problems["line"].tolist() == [7]


def test_one_variant_or_too_many():
    many = "\n".join(f"many,v{n},10,1" for n in range(101))
    counts = typed(f"{HEAD}\n{FINE}\nlone,A,5,1\n{many}")
    assert counts.problems["experiment"].tolist() == ["lone", "many"]
    assert len(counts.table) == 2


def test_a_blank_or_missing_row_costs_only_its_metric():
    counts = typed("metric,variant,visitors,conversions\nx,A,9,1\nx,B,9,2\ny,A,9,1\ny,B,9,\nz,A,9,1")
    assert set(counts.table["metric"]) == {"x"}
    assert counts.problems["left_out"].tolist() == [False, False]


def test_a_variant_without_traffic_stays():
    assert figures(typed("variant,visitors,rate\nA,100,5%\nB,100,6%\nC,0,#DIV/0!"))["C"] == (0, 0)


def test_a_fractional_count_is_pointed_out():
    counts = typed(f"{HEAD}\nt,A,1000,4.9\nt,B,1000,52")
    assert figures(counts)["A"] == (1000, 4.9)
    assert "“4.9” is read as a fractional" in said(counts)


def test_a_fractional_count_is_asked_about_only_when_it_could_be_thousands():
    text = "variant\tvisitors\tconversions\nA\t25881\t1.127\nB\t25640\t1.290"
    assert "“1.127” could mean 1127" in said(typed(text))
    assert figures(typed(text, decimal=","))["A"] == (25881, 1127)
    assert figures(typed(text, decimal="."))["A"] == (25881, 1.127)


@pytest.mark.parametrize(
    ("separator", "visitors", "cells", "means"),
    [
        (";", "8000", ("3,105", "3,552"), [3.105, 3.552]),
        (";", "8000", ("3.105", "3.552"), [3.105, 3.552]),
        (";", "8.000", ("3.105", "3.552"), [3105, 3552]),
        (";", "8 000", ("1 234,5 €", "-7,25 €"), [1234.5, -7.25]),
        (",", "800", ("3.105", "3.552"), [3.105, 3.552]),
        (",", '"8,001"', ('"$1,234"', "($7.25)"), [1234, -7.25]),
        (",", '"1,00,000"', ("−1e3", "4.5%"), [-1000, 0.045]),
    ],
)
def test_the_decimal_mark_is_settled_from_the_whole_table(separator, visitors, cells, means):
    rows = [("variant", "visitors", "mean"), ("A", visitors, cells[0]), ("B", visitors, cells[1])]
    assert typed("\n".join(map(separator.join, rows))).table["mean"].tolist() == means


def test_attributes_given_on_one_row_reach_the_others():
    table = typed("""
        experiment,variant,visitors,conversions,control,goal,status,owner,role
        t,x,10,1,,Decrease,Completed,Growth,Main
        t,y,10,1,Yes,,,,
    """).table
    assert table[["control", "goal", "status", "owner", "role"]].values.tolist() == [
        [flag, "lower", "ended", "Growth", "primary"] for flag in (False, True)
    ]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("control", ("true", "true")),
        ("control", ("true", "perhaps")),
        ("goal", ("higher", "lower")),
        ("goal", ("higher", "lowr")),
        ("allocation", ("50", "")),
        ("allocation", ("50", "0")),
        ("prior_alpha", ("1", "0")),
    ],
)
def test_attributes_that_contradict_or_cannot_be(column, cells):
    counts = typed(f"{HEAD},{column}\nt,A,9,1,{cells[0]}\nt,B,9,1,{cells[1]}")
    assert counts.table.empty
    assert counts.problems[["line", "column"]].values.tolist() == [[3, column]]


@pytest.mark.parametrize("dtype", [object, "str", "category", "Int64", "float32", "int64[pyarrow]"])
def test_a_frame_of_any_types(dtype):
    frame = pd.DataFrame({"variant": [0, 1], "visitors": [100, 110], "conversions": [5, 8]}, index=[7, 7]).astype(dtype)
    before = frame.copy()
    counts = check(frame, "named")
    assert figures(counts, "experiment", "metric", "variant") == {
        ("named", "conversions", "0"): (100, 5),
        ("named", "conversions", "1"): (110, 8),
    }
    assert counts.table.dtypes.equals(conform(counts.table).dtypes)
    assert list(counts.table) == list(COLUMNS)
    pd.testing.assert_frame_equal(frame, before)


def test_a_frame_as_a_database_gives_it():
    days = [datetime.date(2026, 3, day) for day in (1, 1, 2, 2)]
    frame = pd.DataFrame(
        {
            "date": days,
            "variant": list("ABAB"),
            "visitors": [Decimal(n) for n in (9, 9, 5, 5)],
            "mean": Decimal("1.234"),
            "sd": None,
            "control": [True, None] * 2,
        }
    )
    table = check(frame).table
    assert table["date"].dt.date.tolist() == days
    assert table["mean"].tolist() == [1.234] * 4
    assert table["control"].tolist() == [True, False] * 2


def test_the_ways_to_give_a_spread_agree():
    values = np.array([[1, 5, 9, 2.5], [4, 4, 0, 7]])
    base = {"variant": ["A", "B"], "visitors": 4}
    for given in (
        {"mean": values.mean(1), "variance": values.var(1, ddof=1)},
        {"total": values.sum(1), "sum_squares": (values**2).sum(1)},
    ):
        table = check(pd.DataFrame(base | given)).table
        np.testing.assert_allclose(table[["mean", "sd"]], np.c_[values.mean(1), values.std(1, ddof=1)])
    assert "below zero" in said(check(pd.DataFrame(base | {"total": 10, "sum_squares": 1})))


def test_only_a_mean_with_the_spread_of_ones_and_zeros_is_a_conversion():
    frame = pd.DataFrame({"variant": ["A", "B"], "visitors": 100, "mean": [0.1, 0.5], "sd": [0.3, 0.5]})
    assert figures(check(frame)) == {"A": (100, 10), "B": (100, 50)}
    assert set(check(frame.assign(sd=[0.3, 0.7])).table["model"]) == {"mean"}
    assert set(check(frame.assign(visitors=101)).table["model"]) == {"mean"}


@pytest.mark.parametrize(
    "columns", [[], ["variant"], ["variant", "visitors"], ["variant", "visitors", "conversions", "visitors"]]
)
def test_a_frame_without_the_columns_is_a_problem(columns):
    counts = check(pd.DataFrame(1, range(2), columns))
    assert counts.table.empty
    assert_sound(counts)


@pytest.mark.parametrize(
    ("variants", "control", "assumed"),
    [
        (["B", "A", "Control"], "Control", False),
        (["Holdout", "Original", "x"], "Original", False),
        (["1", "0"], "0", False),
        (["variant_b", "variant_a"], "variant_a", False),
        (["Test Campaign", "Control Campaign"], "Control Campaign", False),
        (["non-control", "control group"], "control group", False),
        (["red", "Take control of your own money today", "A new day"], "red", True),
    ],
)
def test_the_control_is_found_by_name(variants, control, assumed):
    table = pd.DataFrame({"experiment": "t", "variant": variants, "control": False})
    is_control, guessed = choose_controls(table)
    assert table["variant"][is_control].tolist() == [control]
    assert set(guessed) == {assumed}
    flagged = choose_controls(table.assign(control=table.index == 1))
    assert flagged[0].tolist() == (table.index == 1).tolist()


def test_corrections_reach_the_table():
    text = f"{HEAD}\nt,x,10,1\nt,y,90,9\nu,x,5,1\nu,y,5,1\nu,z,5,1"
    counts = typed(text, control="Y", split="90/10", goal="lower", ended=True)
    assert counts.table["control"].tolist() == [False, True, False, True, False]
    assert counts.table["allocation"].fillna(0).tolist() == [10, 90, 0, 0, 0]
    assert set(counts.table["goal"]) | set(counts.table["status"]) == {"lower", "ended"}
    assert "not applied to 1 experiment" in said(counts)
    assert typed(text, split="any").table["any_split"].all()
    assert "No variant is named “q”" in said(typed(text, control="q"))
    assert_sound(counts)


@pytest.mark.parametrize(
    "options",
    [
        {"rows": "weekly"},
        {"split": "90"},
        {"split": "100/0"},
        {"split": 50},
        {"goal": "up"},
        {"control": ""},
        {"ended": "yes"},
        {"mapping": {"people": "x"}},
        {"mapping": {"visitors": ["x", "y"]}},
        {"mapping": ["x"]},
        {"mapping": {"variant": 3}},
    ],
)
def test_a_malformed_argument_raises(options):
    with pytest.raises(ValueError, match=r"^[A-Z“][^\n]*\.$"):
        read(**options)


def test_corrections_survive_json():
    stored = (
        '{"control": "A", "dates": null, "decimal": ",", "ended": true, "goal": {"x": "lower"}, '
        '"mapping": {"outcome": ["x", "y"], "variant": ["g"]}, "rows": "daily", "split": "9/1"}'
    )
    corrections = Corrections(mapping={"variant": "g", "outcome": ["x", "y"]}, control="A", rows="daily", split="9/1")
    corrections = corrections.updated({"goal": {"x": "lower"}, "ended": True, "decimal": ","})
    assert {Corrections.from_json(stored)} == {corrections}
    assert corrections.to_json() == stored


@pytest.mark.parametrize(("role", "kept"), [("primary", False), ("guardrail", False), ("secondary", True)])
@pytest.mark.parametrize("last_row", ["t,refund,,B,900,\n", ""])
def test_no_verdict_rests_on_a_lost_primary_metric_or_guardrail(role, kept, last_row):
    text = "experiment,metric,role,variant,visitors,conversions\nt,buy,,A,900,40\nt,buy,,B,900,90\n"
    counts = read(("f.csv", f"{text}t,refund,{role},A,900,5\n{last_row}".encode()))
    assert (len(counts.table), counts.problems["left_out"].any()) == (2 * kept, not kept)
