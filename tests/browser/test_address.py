"""The address is the view, in both directions."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    back,
    button,
    cell,
    choose,
    click,
    click_text,
    edit_cell,
    field,
    forward,
    menu,
    reload,
    sees,
    type_in,
    verdict,
)
from tests.browser.settling import settle


def test_back_and_forward_undo_and_redo_a_what_if(visit, app):
    page = visit(f"{app}/experiment?experiment=One-page+checkout")
    switch = page.get_by_role("switch", name="Lower is better")
    expect(verdict(click_text(page, "Lower is better"))).to_contain_text("Keep “Control”")
    expect(verdict(back(page))).to_contain_text("Ship")
    expect(switch).not_to_be_checked()
    expect(page).not_to_have_url(re.compile("goal_of"))
    expect(verdict(forward(page))).to_contain_text("Keep “Control”")
    expect(verdict(reload(page))).to_contain_text("Keep “Control”")
    expect(switch).to_be_checked()


def test_one_step_back_from_the_menu_is_the_screen_as_it_was_left(visit, app):
    page = visit(f"{app}/?verdict=ship&min_lift=0.05")
    sees(menu(page, "Plan"), "smallest lift worth having 5%")
    back(page)
    expect(page).to_have_url(f"{app}/?verdict=ship&min_lift=0.05")
    sees(page, "A variant beats control at the decision bar.")


def test_the_metric_box_names_the_metric_that_is_shown(visit, app):
    page = visit(f"{app}/experiment?experiment=Free+delivery+threshold")
    box = page.get_by_role("combobox", name="Metric")
    expect(box).to_have_value("Revenue (primary)")
    choose(page, "Experiment", "Wallet payments")
    expect(box).to_have_value("Purchases (primary)")
    sees(click_text(page, "Lower is better"), "lower is better for “Purchases” in “Wallet payments”")
    choose(page, "Metric", "Revenue (secondary)")
    click(page, "Let this metric decide")
    expect(box).to_have_value("Revenue (primary)")


def test_a_typed_number_survives_other_tabs(visit, app):
    page = visit(f"{app}/playground?play=Waiting+times")
    type_in(page, "More orders to wait for (k)", 7)
    sees(click(page, "Quick test", "tab"), "Type or paste your counts")
    sees(click(page, "Waiting times", "tab"), "How long until 7 more orders?")
    sees(back(page), "Type or paste your counts")
    sees(back(page, 2), "How long until 100 more orders?")
    expect(field(page, "More orders to wait for (k)")).to_have_value("100")


def test_a_count_is_edited_after_a_switch_and_back_undoes_the_edit(visit, app):
    page = visit(f"{app}/playground")
    click_text(page, "Lower is better")
    expect(verdict(edit_cell(page, 650, 1, 100))).to_contain_text("Ship “B”")
    expect(verdict(visit(page.url))).to_contain_text("Ship “B”")
    expect(verdict(back(page))).not_to_contain_text("Ship")
    expect(cell(page, 3, 1)).to_have_text("296")


def test_a_plan_keeps_what_was_typed_through_the_settings(visit, app):
    page = visit(f"{app}/plan")
    rate = field(page, "Conversion rate today (%)")
    rate.fill("12")
    button(page, "Settings").click()  # at once, so that it is sent before the address has the rate
    field(settle(page), "Smallest lift worth having (%)").fill("5")
    sees(click(page, "Apply"), "smallest lift worth having 5%")
    click(click(page, "Settings"), "Reset to defaults")
    expect(page).to_have_url(f"{app}/plan?rate=12.0")
    expect(rate).to_have_value("12")


def test_a_quick_second_action_does_not_undo_what_the_first_set(visit, app):
    page = visit(f"{app}/plan")
    page.get_by_role("combobox", name="Start from").click()
    page.get_by_role("option", name="Cancellation page offer").click()  # this sets the rate
    page.keyboard.press("Escape")  # and this empties the list, before the browser has that rate
    expect(field(settle(page), "Conversion rate today (%)")).to_have_value("24.3")
    expect(page).to_have_url(re.compile("rate=24.3"))


@pytest.mark.lengthy
def test_a_link_with_impossible_values_opens_with_the_defaults(visit, app):
    sees(visit(f"{app}/plan?rate=nan&daily=-4&variants=2.5&lift=&days=x&past=None"), "true lift of +10.0%")
    sees(visit(f"{app}/playground?play=Live+test&tallies=[[9,1],7]&arms=99&seed=-1"), "A: α = 1, β = 1")
    sees(visit(f"{app}/insights?insight=Compare&compare=[[1],7"), "Experiments to compare")
    sees(visit(f"{app}/?verdict=maybe&sort=up&owner=Nobody&page=0"), "40 experiments")


def test_an_impossible_prior_gets_a_sentence_and_a_way_out(visit, app):
    page = visit(f'{app}/?priors={{"Purchases":{{"typical":5,"strength":100}}}}')
    sees(page, "These settings cannot be used.")
    sees(click(page, "Use the default settings"), "40 experiments")
