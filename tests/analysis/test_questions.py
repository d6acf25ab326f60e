"""A guess is asked about where its answers lead to different actions, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core import Settings, analyze
from core.present.questions import gathered
from tests.analysis.tables import FLAT, LOSS, WIN, counts, days, means, metrics, outcome

CLICKS = {"metric": "clicks", "may_repeat": True, "size_unit": "people"}
NARROW = (4000, 1200), (4000, 1340)  # sure if each person counts once, and not otherwise
VIEWS = {"names": ("exposure", "events"), "metric": "views", "size_unit": "people"}


def answers(table, **settings):
    """The verdict under each answer."""
    return dict(analyze(table, Settings(**settings)).questions[["answer", "verdict"]].to_numpy().tolist())


def test_a_winner_that_harms_a_metric_with_no_role():
    table = metrics(Purchases=WIN, Refunds=WIN)
    assert outcome(table)["verdict"] == "needs_answer"
    assert answers(table) == {"Yes, it is a guardrail": "keep_control", "No, only watch it": "ship"}
    assert analyze(table).variants["lift"].notna().sum() == 2


def test_harm_is_asked_about_beside_a_win_on_any_metric_that_might_decide():
    undecided = means(5, 5.1, metric="Revenue")
    assert outcome(pd.concat([undecided, metrics(Purchases=WIN, Refunds=WIN)]))["verdict"] == "needs_answer"
    assert outcome(pd.concat([undecided, metrics(Purchases=FLAT, Refunds=WIN)]))["verdict"] == "keep_running"


def test_a_metric_of_unknown_direction_that_outruns_the_win_is_asked_about():
    table = metrics(Purchases=WIN, Zorbs=[(20000, 100), (20000, 260)])
    assert answers(table) == {"Yes, it must not rise": "keep_control", "No, only watch it": "ship"}
    assert outcome(metrics(Purchases=WIN, Zorbs=WIN))["verdict"] == "ship"


def test_money_without_odds_does_not_fall_unseen():
    def beside_a_win(revenue):
        return outcome(pd.concat([metrics(Purchases=WIN), means(5, revenue, metric="Revenue", sd=None)]))["verdict"]

    assert (beside_a_win(4), beside_a_win(5.5)) == ("needs_answer", "ship")


def test_metrics_with_no_role_share_the_error():
    slightly = (20000, 1000), (20000, 1125)  # 99.7% worse
    assert outcome(metrics(Purchases=WIN, Refunds=slightly))["verdict"] == "needs_answer"
    assert outcome(metrics(Purchases=WIN, Refunds=slightly, a=FLAT, b=FLAT, c=FLAT))["verdict"] == "ship"


@pytest.mark.parametrize(("moved", "higher", "lower"), [(WIN, "ship", "keep_control"), (LOSS, "keep_control", "ship")])
def test_a_guardrail_of_unknown_direction(moved, higher, lower):
    table = metrics(Purchases=WIN, Zorbs=moved)
    guardrail = {"metrics": {"Zorbs": {"role": "guardrail"}}}
    assert answers(table, **guardrail) == {"Higher is better": higher, "Lower is better": lower}
    assert outcome(metrics(Purchases=WIN, Zorbs=FLAT), **guardrail)["verdict"] == "ship"


def test_a_time_or_a_word_with_two_meanings_can_be_wanted_either_way():
    assert outcome(means(50, 55, metric="Checkout duration"))["verdict"] == "needs_answer"
    assert outcome(counts(*WIN, metric="Returns"))["verdict"] == "needs_answer"
    assert outcome(means(50, 55, metric="Time on page"))["verdict"] == "ship"


def test_repeats_are_asked_about_only_where_the_call_would_not_survive_them():
    assert answers(counts(*NARROW, **CLICKS)) == {"Yes, more than once": "keep_running", "No, once each": "ship"}
    assert outcome(counts((4000, 1200), (4000, 1620), **CLICKS))["verdict"] == "ship"
    assert outcome(counts((4000, 1200), (4000, 1230), **CLICKS))["verdict"] == "keep_running"
    assert outcome(counts(*NARROW, metric="clicks"))["verdict"] == "ship"


def test_the_numbers_stay_exact_until_repeats_are_confirmed():
    table = counts(*NARROW, **CLICKS)
    assert outcome(table)["p_beat_control"] == outcome(counts(*NARROW))["p_beat_control"]
    error = np.sqrt(1 / 1200 + 1 / 1340 + 2 * 10 / 4000)
    widened = outcome(table, metrics={"clicks": {"repeats": True}})["p_beat_control"]
    assert widened == pytest.approx(stats.norm.cdf(np.log(1340 / 1200) / error), abs=0.003)


def test_events_of_people_are_widened_unasked():
    table = pd.DataFrame({"variant": ["A", "B"], "exposure": 4000, "events": [12000, 12600], "size_unit": "people"})
    error = np.sqrt(1 / 12000 + 1 / 12600 + 2 * 10 / 4000)
    assert outcome(table)["p_beat_control"] == pytest.approx(stats.norm.cdf(np.log(1.05) / error), abs=0.002)
    assert (outcome(table)["verdict"], outcome(table.drop(columns="size_unit"))["verdict"]) == ("keep_running", "ship")


def test_daily_people_may_be_the_same_people():
    table = days(([1000] * 28, 3000), ([1000] * 28, 3450), **VIEWS)
    assert answers(table) == {"Yes, they come back": "keep_running", "No, each day's are new": "ship"}


def test_revenue_beside_a_count_of_orders_has_odds():
    table = means(5, 6, metric="Revenue", sd=None, order_count=[1000, 1200])
    error = np.hypot(5 * np.sqrt(3.25 / 1000 + 10 / 20000), 6 * np.sqrt(3.25 / 1200 + 10 / 20000))
    assert outcome(table)["p_beat_control"] == pytest.approx(stats.norm.cdf(1 / error), abs=1e-4)


def test_a_split_alarm_on_sessions_names_its_cause_and_offers_it():
    table = counts((16000, 800), (17000, 1200), size_unit="sessions")
    row = outcome(table)
    assert row["verdict"] == "check_data" and "a few people with many of them" in row["reason"]
    assert answers(table) == {"Yes, more than once": "ship", "No, once each": "check_data"}
    assert not answers(counts((160000, 8000), (80000, 6000), size_unit="sessions"))


def test_one_question_for_each_cause_however_many_experiments():
    harmful = [metrics(Purchases=WIN, Refunds=WIN).assign(experiment=name) for name in "abc"]
    table = pd.concat([*harmful, counts(*NARROW, **CLICKS), counts(*WIN, experiment="clean")])
    harm, repeats = gathered(analyze(table.fillna({"may_repeat": False})))
    assert (harm.experiments, harm.outcomes) == (("a", "b", "c"), ("3 to stop", "3 to ship"))
    assert (repeats.experiments, repeats.outcomes) == (("t",), ("Keep running", "Ship “B”"))


ARMS = st.sampled_from([WIN, LOSS, FLAT, ((20000, 1000), (20000, 1130))])


@given(
    st.dictionaries(st.sampled_from(["orders", "Refunds", "Zorbs", "clicks"]), ARMS, min_size=1),
    st.sampled_from([{}, {"Zorbs": {"role": "guardrail"}}, {"Refunds": {"role": "guardrail", "margin": 0.2}}]),
    st.sampled_from(["people", "sessions"]),
    st.data(),
)
def test_answers_do_what_they_promise_and_are_not_asked_for_again(measured, defined, unit, data):
    table = metrics(**measured).assign(size_unit=unit)
    table["may_repeat"] = table["metric"].isin(["orders", "clicks"])
    settings, answered = Settings(metrics=defined), set()
    results = analyze(table, settings)
    while questions := gathered(results):
        asked = questions[0]
        assert (asked.question.cause, asked.metric) not in answered
        answered.add((asked.question.cause, asked.metric))
        answer = data.draw(st.sampled_from(asked.question.answers))
        promised = results.questions.query("question == @asked.question.text and answer == @answer.label")["verdict"]
        settings = settings.updated(answer.changes)
        results = analyze(table, settings)
        assert results.experiments["verdict"][0] in (promised.item(), "needs_answer")
    assert results.experiments["verdict"][0] != "needs_answer"
