import statistics

import numpy as np
import pandas as pd
import pytest

from core.reading import read
from tests.reading.helpers import assert_sound, figures, said, sums, typed


@pytest.mark.parametrize("words", ["TRUE FALSE", "yes no", "1 0", "Y N", "1.0 0.0", "WAHR FALSCH", "t f", "sí no"])
@pytest.mark.parametrize("ids", [True, False])
def test_spellings_of_yes_and_no(words, ids):
    yes, no = words.split()
    rows = [("A", yes), ("A", no), ("A", no), ("B", yes), ("B", yes), ("B", no), ("B", no)]
    text = "\n".join(f"u{n if ids else ''},{variant},{answer}" for n, (variant, answer) in enumerate(rows))
    assert figures(typed(f"{'user_id' if ids else 'site'},group,bought\n{text}")) == {"A": (3, 1), "B": (4, 2)}


def test_numeric_outcomes_keep_what_the_health_checks_need():
    values = {"A": [0, 0, 12.5, 3, 0], "B": [1e9 + 1, 1e9 + 2, 1e9 + 4]}
    rows = [f"{name}{n},{name},{value},{n}" for name, each in values.items() for n, value in enumerate(each)]
    table = typed("visitor,variant,revenue,hour\n" + "\n".join(rows)).table
    for row, each in zip(table.itertuples(), values.values(), strict=True):
        assert (row.visitors, row.nonzero, row.largest) == (len(each), sum(map(bool, each)), max(each))
        assert (row.mean, row.sd) == pytest.approx((statistics.mean(each), statistics.stdev(each)))


def test_repeats_count_once_and_crossovers_not_at_all():
    counts = typed("""
        user_id,experiment,variant,converted,revenue
        1,t,A,0,0
        1,t,A,1,10
        1,t,A,1,5
        2,t,A,0,0
        3,t,A,1,99
        3,t,B,0,0
        4,t,B,1,7
        4,t,B,1,7
        ,t,B,0,0
        ,t,B,0,0
        1,u,B,1,2
        2,u,A,0,0
    """)
    assert figures(counts, "experiment", "metric", "variant") == {
        ("t", "converted", "A"): (2, 1),
        ("t", "converted", "B"): (3, 1),
        ("u", "converted", "B"): (1, 1),
        ("u", "converted", "A"): (1, 0),
        ("t", "revenue", "A"): (2, 7.5),
        ("t", "revenue", "B"): (3, 7 / 3),
        ("u", "revenue", "B"): (1, 2),
        ("u", "revenue", "A"): (1, 0),
    }
    assert counts.table["crossovers"].tolist() == [1, 1, 0, 0] * 2
    assert "1 person was seen in more than one variant" in said(counts)
    assert not counts.problems["left_out"].any()


def test_ids_that_end_alike_are_different_people():
    rows = [f"{n}{'x' * 40},{'AB'[n % 2]},1" for n in range(6)]
    assert figures(typed("user_id,variant,converted\n" + "\n".join(rows))) == {"A": (3, 3), "B": (3, 3)}


def test_a_person_belongs_to_their_first_day():
    counts = typed("""
        user_id,timestamp,group,converted
        1,2026-03-02 09:00:00,A,1
        1,2026-03-01 23:59:00,A,0
        2,2026-03-02 10:00:00,A,0
        3,2026-03-01 08:00:00,B,0
        4,2026-03-02 08:00:00,B,1
    """)
    days = {(date.day, variant): pair for (date, variant), pair in figures(counts, "date", "variant").items()}
    assert days == {(1, "A"): (1, 1), (2, "A"): (1, 0), (1, "B"): (1, 0), (2, "B"): (1, 1)}
    assert not counts.table["cumulative"].any()


def test_a_date_that_cannot_be_read_costs_only_the_history():
    counts = typed("user_id,day,group,converted\n1,1,A,1\n2,soon,A,0\n3,1,B,0\n4,2,B,1")
    assert figures(counts) == {"A": (2, 1), "B": (2, 1)}
    assert "line 3" in said(counts)


def test_a_kind_of_customer_is_not_an_id():
    rows = [f"{kind},{variant},1" for kind in ("new", "returning") for variant in "AB" * 3]
    assert figures(typed("customer,variant,converted\n" + "\n".join(rows))) == {"A": (6, 6), "B": (6, 6)}


def test_a_blank_costs_its_person_and_a_bad_cell_its_experiment():
    counts = typed("""
        user,test,arm,converted,revenue
        1,t,A,yes,5
        2,t,A,yes,
        3,t,B,no,0
        4,u,A,yes,5
        5,u,B,no,0
        6,u,B,maybe,0
    """)
    assert figures(counts, "experiment", "metric", "variant") == {
        ("t", "converted", "A"): (2, 2),
        ("t", "converted", "B"): (1, 0),
        ("t", "revenue", "A"): (1, 5),
        ("t", "revenue", "B"): (1, 0),
    }
    assert "“revenue” is blank for 1 person" in said(counts)
    assert counts.problems[["line", "column", "left_out"]].values.tolist() == [[7, "converted", True]]


def test_totals_strays_and_unassigned_people():
    rows = ["CONTROL,1", "control.,0", *["control,0"] * 4, "b,1", "b,0", ",1", "Total,3"]
    counts = typed("variant,converted\n" + "\n".join(rows))
    assert figures(counts) == {"control": (6, 1), "b": (2, 1)}
    assert counts.problems["line"].tolist() == [10]


def test_mapping_picks_the_person_and_the_outcomes():
    text = "k,side,x,y\n1,p,1,3\n1,p,0,3\n2,q,0,4"
    assert figures(typed(text, mapping={"user": "k", "variant": "side", "outcome": "x"})) == {"p": (1, 1), "q": (1, 0)}


def test_one_file_of_people_for_each_variant():
    counts = read(("old.csv", b"user_id,converted\n1,1\n2,0\n9,1"), ("new.csv", b"user_id,converted\n3,1\n4,1\n9,0"))
    assert figures(counts) == {"old": (2, 1), "new": (2, 2)}


@pytest.mark.parametrize("ending", ["", "\n\nTotal,,"], ids=["regular", "ragged"])
def test_a_large_file_agrees_with_pandas(ending):
    random, size = np.random.default_rng(5), 120_000
    ids = random.integers(10**6, size=size)
    frame = pd.DataFrame(
        {
            "user_id": ids,
            "variant": np.where(ids % 2 + (random.random(size) < 0.01), "B", "A"),
            "converted": random.random(size) < 0.2,
        }
    )
    counts = read(("big.csv", (frame.to_csv(index=False).strip() + ending).encode()))
    people = frame.groupby("user_id").agg(
        variant=("variant", "first"), seen=("variant", "nunique"), converted=("converted", "max")
    )
    expected = people[people["seen"] == 1].groupby("variant")["converted"].agg(["size", "sum"])
    assert sums(counts) == {name: tuple(row) for name, row in expected.iterrows()}
    assert_sound(counts)
