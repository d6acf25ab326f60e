"""Plans that change while a test runs, and plans for tests to come."""

from dataclasses import replace

import pytest

from core import Plan, Settings
from core.workspace import defining, plans
from core.workspace.errors import TeamError
from core.workspace.typed import bar_from, days_from, worth_from
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.workspace.samples import EDITOR, VIEWER, daily, save, totals


@pytest.fixture
def editor(tmp_path):
    return Visit(Workspace(database=f"sqlite:///{tmp_path / 'team.sqlite'}"), EDITOR)


def run_until(visit, day):
    with visit.workspace.writing() as store:
        save(store, f"{day}.csv", daily(range(1, day + 1), 50))


def plan_for(visit, length, name="Banner"):
    """The planned length and the length that the bar goes by, with 0 for none."""
    visit = replace(visit, what_ifs=defining.define(visit, {"experiments": {name: {"planned_days": length}}}).what_ifs)
    protocol = visit.board().results.measured.experiments.protocol[0]
    return tuple(days if days > 0 else 0 for days in (protocol.days, protocol.first_days))


def test_a_plan_changes_freely_for_six_days_and_after_that_earns_no_lower_bar(editor):
    run_until(editor, 6)
    assert [plan_for(editor, length) for length in (56, 14, 20)] == [(56, 56), (14, 14), (20, 20)]
    run_until(editor, 7)
    assert [plan_for(editor, length) for length in (10, None, 20, 28)] == [(10, 20), (0, 20), (20, 20), (28, 28)]
    run_until(editor, 15)
    assert plan_for(editor, 56) == (56, 28)


def test_a_plan_made_after_a_week_keeps_the_open_bar_however_it_is_made(editor):
    run_until(editor, 7)
    assert plan_for(replace(editor, who=VIEWER), 28) == (28, 0)
    assert [plan_for(editor, length) for length in (7, 28, None)] == [(7, 0), (28, 0), (0, 0)]

    linked = replace(editor, what_ifs={"experiments": '{"Banner":{"planned_days":7}}'})
    defining.define(linked, defining.savable(linked, linked.layers.unsaved))
    assert editor.board().experiments["needed"].tolist() == pytest.approx([0.995])


def test_the_usual_length_counts_as_planned_in_time(editor):
    run_until(editor, 10)
    editor = replace(editor, deployed=Settings(planned_days=28))
    assert [plan_for(editor, length) for length in (14, None)] == [(14, 28), (28, 28)]


def test_data_without_dates_may_have_run_for_any_time(editor):
    with editor.workspace.writing() as store:
        save(store, "a.csv", totals(Zebra=120))
    assert plan_for(editor, 28, "Zebra") == (28, 0)


def test_a_plan_waits_for_its_tests_data(editor):
    plan = Plan(base_rate=0.05, daily_visitors=2000, planned_days=14, margin=0.02)
    plans.plan_ahead(editor, "banner", plan.definition)
    plans.plan_ahead(editor, " BANNER ", replace(plan, margin=None).definition.updated({"hypothesis": "It sells"}))
    assert plans.upcoming(editor) == {"banner": {"planned_days": 14, "hypothesis": "It sells"}}
    assert not defining.unused(editor) and editor.board().results.problems.empty
    with pytest.raises(TeamError):
        plans.plan_ahead(replace(editor, who=VIEWER), "Other", plan.definition)

    run_until(editor, 14)
    row = editor.board().experiments.iloc[0]
    assert row[["hypothesis", "plan_ended", "needed"]].tolist() == ["It sells", True, pytest.approx(0.98)]
    assert not plans.upcoming(editor)
    with pytest.raises(ValueError, match="has data already"):
        plans.plan_ahead(editor, "banner", plan.definition)


def test_the_currency_is_saved_for_everybody_and_taken_back(editor):
    run_until(editor, 2)
    for currency in ("EUR", None):
        assert defining.define(editor, {"currency": currency}) == ({}, True)
        assert replace(editor, who=VIEWER).board().results.settings.currency == currency
    assert defining.define(replace(editor, who=VIEWER), {"currency": "$"}) == ({"currency": "$"}, False)


def test_typed_values():
    assert [days_from("21 days"), days_from("4 weeks"), bar_from("97,5 %"), worth_from("12,50")] == [
        21,
        28,
        0.975,
        12.5,
    ]
    for parse, text in [(days_from, "400"), (days_from, "2.5"), (bar_from, "0.975"), (worth_from, "1,250")]:
        with pytest.raises(ValueError, match="such as"):
            parse(text)
