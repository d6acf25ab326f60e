"""Experiments that share people."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from core import analyze, read
from core.people import local, rules
from core.present.reports.text import to_table
from core.reading import combine
from core.workspace.ledger.figures import renamed
from tests.people.shop import analysed, as_files


def two_tests(rates, people=12_000, seed=1, *, same_seed=False):
    """`rates` has a row for each variant of Banner, and a column for each of Popup."""
    random, rates = np.random.default_rng(seed), np.array(rates)
    banner, popup, footer = (random.integers(0, size, people) for size in (*rates.shape, 2))
    popup = np.where(random.random(people) < 0.5, banner, popup) if same_seed else popup
    converted = (random.random(people) < rates[banner, popup]) * 1
    names = np.array(["control", "B", "C"])
    return pd.concat(
        pd.DataFrame({"experiment": name, "user_id": range(people), "variant": names[own], "converted": converted})
        for name, own in {"Banner": banner, "Popup": popup, "Footer": footer}.items()
    )


def flags(results):
    return results.experiments.set_index("experiment")["flags"].to_dict()


def pair(results, one="Banner", other="Popup"):
    return results.interactions.query("experiment == @one and other == @other")


def test_two_winners_that_lose_together_are_both_held_and_the_best_combination_is_named():
    rows = two_tests([[0.2, 0.26], [0.32, 0.12]])
    results = analysed(people=rows)
    assert flags(results) == {"Banner": "interaction", "Popup": "interaction", "Footer": ""}
    assert results.experiments["verdict"].tolist()[:2] == ["check_data"] * 2
    assert "The best combination is “B” here with “control” there." in results.experiments["reason"][0]

    wide = rows.pivot(index=["user_id", "converted"], columns="experiment", values="variant").reset_index()
    expected = wide.groupby(["Banner", "Popup"])["converted"].agg(["size", "mean"])
    cells = pair(results).set_index(["variant", "other_variant"]).sort_index()
    np.testing.assert_allclose(cells[["people", "observed"]], expected)
    assert cells.index[cells["is_best"]].tolist() == [("B", "control")]
    assert all(f"{rate:.1%}" in to_table(results).decode() for rate in expected["mean"])


def test_two_honest_gains_multiply_and_are_no_interaction():
    results = analysed(people=two_tests([[0.1, 0.2], [0.2, 0.4]], 40_000))
    assert "interaction" not in "".join(flags(results).values())
    assert pair(results)["p_interaction"].notna().all()


def test_a_gain_that_shrinks_beside_another_still_ships_with_the_caution():
    results = analysed(people=two_tests([[0.2, 0.3], [0.32, 0.34]], 30_000))
    banner = results.experiments.iloc[0]
    assert (banner["verdict"], banner["flags"]) == ("ship", "interaction")
    assert "“Popup”" in banner["reason"]


def test_the_p_values_are_those_of_a_weighted_fit_and_of_pearson_s_test():
    rows = two_tests([[0.2, 0.22, 0.2], [0.25, 0.22, 0.3], [0.2, 0.2, 0.23]])
    cells = pair(analysed(people=rows))
    people, rate = (
        cells.pivot(index="variant", columns="other_variant", values=name).to_numpy() for name in ("people", "observed")
    )
    error = np.sqrt((1 - rate) / (rate * (people - 1)))
    fit = optimize.least_squares(
        lambda p: ((np.log(rate) - p[:3, None] - np.r_[0, p[3:]]) / error).ravel(), np.zeros(5)
    )
    assert cells["p_interaction"].iloc[0] == pytest.approx(stats.chi2.sf(2 * fit.cost, 4), rel=1e-6)
    assert cells["p_independent"].iloc[0] == pytest.approx(stats.chi2_contingency(people).pvalue)


def test_a_reused_seed_flags_both():
    results = analysed(people=two_tests([[0.2, 0.2], [0.2, 0.2]], same_seed=True))
    assert flags(results) == {"Banner": "interaction", "Popup": "interaction", "Footer": ""}
    assert not pair(results)["independent"].any()
    assert "goes with the variant in the other" in results.checks["message"].iloc[0]


def test_a_file_for_each_experiment_is_checked_too():
    rows = two_tests([[0.2, 0.26], [0.32, 0.12]])
    assigned = {name: own[["user_id", "variant"]] for name, own in rows.groupby("experiment")}
    signups = rows.query("converted == 1 and experiment == 'Banner'")[["user_id"]].assign(channel="web")
    assert flags(analysed(**assigned, signups=signups)) == {
        "Banner": "interaction",
        "Popup": "interaction",
        "Footer": "",
    }


def test_pairs_follow_a_renamed_experiment_and_are_not_counted_twice():
    counts = read(*as_files(people=two_tests([[0.2, 0.26], [0.32, 0.12]])))
    again = renamed(combine([counts, counts]), {"Banner": "Top banner", "Popup": "Offer", "Footer": "Footer"})
    assert pair(analyze(again), "Top banner", "Offer")["people"].sum() == 12_000


def test_slices_find_the_same_pairs_among_people_who_are_in_one_test_or_in_several(monkeypatch):
    rows = two_tests([[0.2, 0.26], [0.32, 0.12]], 3000).sample(frac=0.5, random_state=1)
    whole = analysed(people=rows).interactions
    monkeypatch.setattr(local, "SLICE_ROWS", 1000)
    sliced = analysed(people=rows).interactions
    assert len(whole) == 24
    pd.testing.assert_frame_equal(sliced, whole)


def test_counts_alone_show_no_pairs():
    counts = pd.DataFrame({"experiment": [*"xxyy"], "variant": [*"ABAB"], "visitors": 900, "conversions": 90})
    assert analyze(counts).interactions.empty


def test_past_the_limit_only_the_largest_experiments_are_paired_and_that_is_said(monkeypatch):
    monkeypatch.setattr(rules, "MOST_PAIRED", 2)
    counts = read(*as_files(people=two_tests([[0.2, 0.2], [0.2, 0.2]], 2000).iloc[10:]))
    assert set(analyze(counts).interactions["experiment"]) == {"Popup", "Footer"}
    assert any("largest experiments only" in note for note in counts.notes)
