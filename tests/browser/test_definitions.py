"""Questions and definitions, as people meet them in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    back,
    button,
    card,
    cell,
    click,
    click_cell,
    click_text,
    define,
    field,
    go,
    menu,
    sees,
    upload,
    verdict,
)
from tests.browser.server import serving

QUESTION = "Should “Refunds” be able to stop a winner?"


@pytest.fixture
def refunds(cases):
    return cases / "unmarked_refunds.csv"


def test_an_answer_is_saved_is_never_asked_for_again_and_is_changed_on_metrics(visit, tmp_path, refunds):
    local = {"BETABOARD_LOCAL": 1, "BETABOARD_HOME": tmp_path, "BETABOARD_DATA": refunds}
    with serving(**local) as server:
        page, colleague = visit(server.url), visit(f"{server.url}/metrics")
        sees(page, QUESTION)
        expect(cell(click_text(page, "Needs answer 1"), 0, 0)).to_contain_text("Pay later")
        sees(click(page, "Yes, it is a guardrail"), "1 experiment: 1 to stop.")
        expect(page).not_to_have_url(re.compile("metrics="))
        define(colleague, "Refunds", "Better is", "Lower")  # on a screen that still shows the role as a guess

    with serving(**local) as server:
        sees(go(page, server.url), "1 experiment: 1 to stop.")
        expect(page.get_by_text(re.compile(f"{QUESTION}|Settings changed|What-if"))).to_have_count(0)
        expect(field(card(menu(page, "Metrics"), "Refunds"), "Role")).to_have_value("Guardrail")
        expect(card(page, "Refunds")).not_to_contain_text("Guessed")
        expect(card(page, "Revenue")).to_contain_text("Guessed")
        sees(define(page, "Refunds", "Margin", "lots"), "Write the margin as a percentage")
        expect(field(card(page, "Refunds"), "Margin")).to_have_value("")
        define(page, "Refunds", "Role", "Not set")
        sees(menu(page, "Portfolio"), QUESTION)


def test_with_no_database_an_answer_is_in_the_link_until_the_settings_file_holds_it(visit, tmp_path, refunds):
    with serving(BETABOARD_DATA=refunds) as server:
        page = visit(f"{server.url}/experiment")
        sees(page, "this app has no database")
        expect(verdict(click(page, "Yes, it is a guardrail"))).to_contain_text("Keep “control”")
        sees(page, "What-if, kept only in this link: “Refunds” is a guardrail.")
        expect(verdict(visit(page.url))).to_contain_text("Keep “control”")
        expect(verdict(back(page))).to_contain_text("Answer a question first")
        click(page, "No, only watch it")
        define(menu(page, "Metrics"), "Refunds", "Role", "Guardrail")
        define(page, "Refunds", "Margin", "2")
        with page.expect_download() as download:
            button(page, "Settings file").click()
        download.value.save_as(tmp_path / "settings.toml")

    with serving(BETABOARD_DATA=refunds, BETABOARD_SETTINGS=tmp_path / "settings.toml") as server:
        expect(verdict(go(page, f"{server.url}/experiment"))).to_contain_text("Keep “control”")
        expect(page.get_by_text(re.compile("Settings changed|What-if,"))).to_have_count(0)
        expect(field(card(menu(page, "Metrics"), "Refunds"), "Margin")).to_have_value("2%")


@pytest.mark.lengthy
def test_an_experiment_has_its_own_deciding_metric_control_split_and_roles(visit, app, refunds):
    page = click(upload(visit(app), refunds), "Definitions", "tab")
    define(page, "The experiment", "Deciding metric", "Purchases")
    expect(verdict(define(page, "Refunds", "Role", "Secondary"))).to_contain_text("Ship “B”")
    expect(verdict(define(page, "The experiment", "Control", "B"))).to_contain_text("Keep “B”")
    sees(define(page, "The experiment", "Planned split", "1/2/3"), "Give 2 shares")
    expect(verdict(define(page, "The experiment", "Planned split", "90/10"))).to_contain_text("Check the data")
    define(page, "The experiment", "Control", "Not set")
    expect(field(page, "Planned split")).to_have_value("10/90")
    expect(verdict(back(page, 3))).to_contain_text("Ship “B”")
    expect(field(page, "Planned split")).to_have_value("")

    expect(cell(menu(page, "Metrics"), 1, 0)).to_contain_text("“Purchases” decides")
    expect(verdict(click_cell(page, 400, 0))).to_contain_text("Ship “B”")
    expect(verdict(click(page, "Undo"))).to_contain_text("Answer a question first")


@pytest.mark.lengthy
def test_an_editor_saves_the_what_if_of_a_link(visit, tmp_path, refunds):
    with serving(BETABOARD_LOCAL=1, BETABOARD_HOME=tmp_path, BETABOARD_DATA=refunds) as server:
        page = visit(f'{server.url}/?metrics={{"refunds":{{"role":"guardrail"}}}}')
        sees(visit(server.url), QUESTION)
        expect(click(page, "Save", exact=True)).to_have_url(f"{server.url}/")
        sees(visit(server.url), "1 experiment: 1 to stop.")


def test_metrics_says_where_a_files_own_column_comes_first(visit, app):
    page = define(visit(f"{app}/metrics"), "Refunds", "Role", "Secondary")
    expect(card(page, "Refunds")).to_contain_text("This role is not used in 4 experiments")


def test_names_in_a_question_and_its_answer_stay_text(visit, app, refunds):
    name = "Refunds] ![x](x) :red[<b>"
    text = refunds.read_text().replace("Refunds", name).replace(",B,", f",B {name},")
    page = upload(visit(f"{app}/?primary=Purchases"), ("a.csv", text.encode()))
    main = page.get_by_test_id("stMain")
    assert f"Then: Ship “B {name}”" in main.inner_text().replace("\u2060", "")
    click(page, "Yes, it is a guardrail")
    assert f"“{name}” is a guardrail" in main.inner_text().replace("\u2060", "")
