"""A later file never adds to an earlier one's figures, and never loses what it does not repeat."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import analyze
from core.domain.counts import Counts
from core.reading import check, combine
from tests.reading.helpers import assert_sound, said, sums, typed


def part(days=(), metrics=("buy",), variants="AB", size=100, experiment="t", cumulative=False, **columns):
    rows = [
        {"metric": metric, "variant": variant, "visitors": size, "conversions": size // 10, "day": day}
        for day in days or [None]
        for metric in metrics
        for variant in variants
    ]
    table = pd.DataFrame(rows).assign(experiment=experiment, cumulative=cumulative)
    for name, value in columns.items():
        by = "metric" if name in ("role", "goal") else "variant"
        table[name] = table[by].map(value) if isinstance(value, dict) else value
    return check(table if days else table.drop(columns="day"))


def of_each(counts, by, column):
    return {name: None if pd.isna(value) else value for name, value in counts.table[[by, column]].to_numpy()}


def test_totals_are_replaced_under_the_later_spelling():
    first, second = part(variants="ABC"), part(size=500, experiment="T", metrics=["Buy"], variants="ab")
    assert combine([first, second]).table.equals(second.table)
    assert combine([first]) is first and combine([Counts(), first]) is first and combine([]).table.empty


def test_only_the_days_that_overlap_are_replaced():
    counts = combine([part([1, 2, 3]), part([3, 4], size=200, status="ended"), part([2], size=50)])
    assert sums(counts) == {"A": (550, 55), "B": (550, 55)}
    assert set(counts.table["status"]) == {"ended"}


def test_histories_of_different_kinds_are_not_mixed():
    later = part([4, 5], size=900, cumulative=True)
    counts = combine([part([1, 2, 3]), later])
    assert counts.table.equals(later.table)
    assert "replaces the earlier figures" in said(counts)


@pytest.mark.parametrize(("cumulative", "visitors"), [(False, 350), (True, 250)])
def test_a_lone_date_begins_a_history_of_either_kind(cumulative, visitors):
    counts = combine([part([1], cumulative=not cumulative), part([8], size=250, cumulative=cumulative)])
    assert analyze(counts).variants["sample_size"].tolist() == [visitors] * 2
    assert len(counts.table) == 4


def test_another_test_of_the_same_name_takes_nothing_over():
    later = part([9], variants="AX")
    assert combine([part([1, 2], metrics=["buy", "stay"], owner="Web"), later]).table.equals(later.table)


@pytest.mark.parametrize(("before", "after"), [([1, 2], [3]), ([], [])])
def test_a_metric_that_the_later_file_lacks_stays_and_is_marked_until_it_returns(before, after):
    parts = [part(before, metrics=["buy", "refund"]), part(after, size=200)]
    assert of_each(combine(parts), "metric", "outdated") == {"buy": False, "refund": True}
    assert "“refund” are old" in analyze(combine(parts)).checks.set_index("code").loc["outdated", "message"]
    assert not combine([*parts, part(after, metrics=["refund"], size=200)]).table["outdated"].any()


def test_a_file_for_each_metric():
    counts = combine([part(), part(metrics=["stay"])])
    assert of_each(counts, "metric", "outdated") == {"buy": False, "stay": False}


def test_a_renamed_metric_does_not_leave_its_old_figures_to_decide():
    counts = combine([part(metrics=["Purchases"]), part(metrics=["goal 1"], size=150)])
    assert analyze(counts).experiments["metric"].tolist() == ["goal 1"]


def test_an_experiment_that_could_not_be_read_keeps_its_figures_and_says_so():
    week = "experiment,variant,visitors,conversions\nt,A,9000,{}\nt,B,9000,600\nu,A,10,1\nu,B,10,1"
    good, broken = typed(week.format(400)), typed(week.format("#REF!"))
    row = analyze(combine([good, broken])).experiments.iloc[0]
    assert (row["experiment"], row["flags"]) == ("t", "outdated") and "these figures are old" in row["reason"]
    assert combine([good, broken]).problems["left_out"].any()
    mended = combine([good, broken, good])
    assert mended.problems.empty and not mended.table["outdated"].any()


@pytest.mark.parametrize("days", [[1], []])
def test_statements_last_until_a_later_file_makes_its_own(days):
    both = ["buy", "refund"]
    stated = {"control": {"A": False, "B": True}, "allocation": {"A": 1, "B": 9}, "goal": {"refund": "lower"}}
    first = part(days, both, role={"buy": "primary", "refund": "guardrail"}, **stated)
    assert combine([first, part(days, both)]).table.equals(first.table)

    counts = combine([first, part(days, ["stay"], role="primary", control={"A": True, "B": False}, any_split=True)])
    assert of_each(counts, "metric", "role") == {"buy": None, "refund": "guardrail", "stay": "primary"}
    assert of_each(counts, "variant", "control") == {"A": True, "B": False}
    assert counts.table["any_split"].all() and counts.table["allocation"].isna().all()


def test_a_variant_that_joins_is_not_waved_past_a_guardrail_that_lacks_it():
    first = part([1], ["buy", "refund"], size=9000, role={"refund": "guardrail"}, status="ended", any_split=True)
    later = part([2], variants="ABC", size=9000, conversions={"A": 900, "B": 900, "C": 1200})
    assert "has not been shown safe on refund" in analyze(combine([first, later])).experiments["reason"][0]


PARTS = st.builds(
    part,
    days=st.sampled_from([[], [1, 2], [2, 3], [4, 5], [1, 2, 3, 4]]),
    metrics=st.sampled_from([["buy"], ["stay"], ["buy", "stay"]]),
    variants=st.sampled_from(["AB", "ABC", "BA"]),
    size=st.sampled_from([100, 200, 300]),
    experiment=st.sampled_from("tTu"),
    cumulative=st.booleans(),
    goal=st.sampled_from([None, "lower"]),
    allocation=st.sampled_from([None, 1]),
)


@given(st.lists(PARTS, min_size=2, max_size=4))
def test_the_result_is_sound_and_is_the_same_step_by_step(parts):
    whole, stepwise = combine(parts), combine([combine(parts[:-1]), parts[-1]])
    assert_sound(whole)
    assert sums(whole) == sums(stepwise)
    assert len(analyze(whole).experiments) == len({each.table["experiment"][0].lower() for each in parts})


@pytest.mark.parametrize(("one", "other"), [("Straße", "STRASSE"), ("ΟΔΟΣ", "οδος"), ("Cafe\u0301", "CAFÉ")])
def test_files_agree_with_the_store_on_which_names_are_one(one, other):
    assert len(combine([part(experiment=one), part(experiment=other)]).table) == 2


@pytest.mark.parametrize(("cell", "words"), [("#REF!", "holds “#REF!”"), ("n/a", "holds “n/a”"), ("", "is blank")])
def test_a_cell_without_a_number_is_quoted(cell, words):
    assert f"“conversions” {words} for “A”" in said(typed(f"variant,visitors,conversions\nA,90,{cell}\nB,90,6"))
