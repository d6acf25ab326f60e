import pandas as pd
import pytest

from benchmarks.simulated import guarded
from core import analyze
from tests.analysis.tables import WIN, counts, means, outcome


def with_guardrail(primary, guardrail):
    return pd.concat(
        [
            counts(*primary, metric="buy", role="primary"),
            counts(*guardrail, metric="refund", role="guardrail", goal="lower"),
        ]
    )


@pytest.mark.parametrize(
    ("refunds", "verdict"),
    [(105, "ship"), (128, "keep_running"), (145, "keep_control")],  # 64%, 97% and 99.8% likely to be worse
)
def test_doubt_delays_a_winner_and_only_clear_harm_stops_it(refunds, verdict):
    assert outcome(with_guardrail(WIN, [(20000, 100), (20000, refunds)]))["verdict"] == verdict


def test_harm_stops_a_variant_that_wins_nothing():
    assert outcome(with_guardrail([(10**6, 10**5)] * 2, [(10**6, 1000), (10**6, 2000)]))["verdict"] == "keep_control"


def test_the_best_safe_variant_ships():
    row = outcome(with_guardrail([*WIN, (20000, 1400)], [(20000, 100), (20000, 100), (20000, 200)]))
    assert (row["verdict"], row["winner"], row["leader"]) == ("ship", "B", "B")
    assert "“C” does better, but has not cleared a guardrail" in row["reason"]


@pytest.mark.parametrize(
    ("refunds", "verdict"),
    [
        ([(10**6, 10**5), (10**6, 102_000)], "ship"),  # surely worse, and surely by less than the margin
        ([(10**6, 10**5), (10**6, 108_000)], "keep_control"),
        ([(20000, 100), (20000, 100)], "keep_running"),  # no sign of harm, but too few to keep the promise
    ],
)
def test_a_margin_is_both_an_allowance_and_a_promise(refunds, verdict):
    assert outcome(with_guardrail(WIN, refunds), metrics={"refund": {"margin": 0.05}})["verdict"] == verdict


def test_a_guardrail_without_odds_is_never_waved_through():
    table = pd.concat([counts(*WIN, metric="buy"), means(5, 2.5, metric="Revenue", sd=None, role="guardrail")])
    assert outcome(table)[["verdict", "flags"]].tolist() == ["check_data", "no_spread"]


def test_many_harmless_guardrails_do_not_stop_true_winners():
    told = analyze(guarded(400, others=20)).experiments["verdict"]
    assert told.eq("keep_control").mean() <= 0.05 and told.eq("ship").mean() >= 0.85
