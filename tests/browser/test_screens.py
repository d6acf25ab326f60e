import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    back,
    cell,
    chart,
    choose,
    click,
    click_cell,
    click_text,
    curves,
    edit_cell,
    menu,
    sees,
    type_in,
    upload,
)
from tests.browser.server import serving
from tests.browser.settling import settle
from tests.hostile import NAMES, hostile_counts


def test_a_deep_link_is_the_first_request_to_a_new_server(visit):
    with serving() as server:
        page = visit(f"{server.url}/experiment?experiment=Basket+reminder+subject&interval=0.9")
        sees(page, "Ship “Your basket misses you”")
        sees(page, "interval width 90%")
        expect(curves(page)).to_have_count(14)
        expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)
        chart(page, "Curves of").locator(".role-legend-label").nth(3).click(force=True)
        expect(curves(page).and_(page.locator('[opacity="1"]'))).to_have_count(1)


def test_upload_filter_open_and_see_the_densities(visit, app, cases):
    page = visit(app)
    upload(page, cases / "one_bad_row.csv", cases / "tied_winners.csv")
    menu(page, "Portfolio")
    sees(page, "2 experiments: 1 to ship, 1 to leave running.")
    sees(page, "1 file or experiment was left out")
    click_text(page, "Keep running 1")
    expect(cell(page, 0, 0)).to_contain_text("fine")
    expect(page).to_have_url(re.compile("verdict=keep_running"))
    click_cell(page, 150, 0)
    sees(page, "“B” is 94.3% likely to be best")
    expect(curves(page)).to_have_count(2)
    link = page.url
    back(page)
    expect(cell(page, 0, 0)).to_contain_text("fine")
    expect(cell(page, 0, 1)).to_have_count(0)
    back(page, 2)  # opening a row leaves an entry of Streamlit's own
    expect(cell(page, 0, 1)).to_contain_text("fine")  # the filter is undone
    sees(visit(link), "There is no experiment called “fine”")


def test_filters_come_from_the_address_and_a_mark_opens_its_experiment(visit, app):
    page = visit(f"{app}/?verdict=ship&owner=Checkout&search=page")
    expect(cell(page, 0, 0)).to_contain_text("One-page checkout")
    expect(cell(page, 0, 1)).to_have_count(0)
    type_in(page, "Search", "no such thing")
    click(page, "Clear the filters")
    choose(page, "Sort", "Smallest lift")
    expect(cell(page, 0, 0)).to_contain_text("Account required to buy")
    chart(page, "for each experiment").locator(".mark-symbol.role-mark").last.locator("path").first.click(force=True)
    sees(page, "“Required” is worse")


def test_upworthy_shows_whole(visit, app, real):
    page = visit(app)
    upload(page, real / "upworthy.csv")
    sees(page, "2,433 experiments")
    sees(page, "1 to 100 of 2,433")
    chart(page, "for each experiment")
    menu(page, "Experiment")
    type_in(page, "Find", "546d88fb84ad38b2ce000024")
    expect(cell(page, 1, 0)).to_have_text("3,052")
    expect(page).to_have_url(re.compile("experiment=546d88fb84ad38b2ce000024"))


def test_metrics_time_segments_and_reports(visit, app):
    page = visit(f"{app}/experiment?experiment=One-page+checkout")
    for tab, words in {"Over time": "Lift by day", "Segments": "for each segment"}.items():
        click(page, tab, "tab")
        chart(page, words)
    sees(page, "The lift really differs by segment")
    choose(page, "Metric", "Revenue (secondary)")
    click(page, "Let this metric decide")
    sees(page, "changes Revenue by")
    sees(visit(page.url), "changes Revenue by")
    click_text(page, "Lower is better")
    sees(page, "Keep “Control”")
    click(page, "Share")
    sees(page, "Data: a simulated sample")
    for label, start in {"Report": b"<!doctype", "Excel": b"PK", "CSV": b"\xef\xbb\xbfexperiment"}.items():
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        assert download.value.path().read_bytes().startswith(start)


def test_a_split_is_confirmed_for_one_experiment_or_many(visit, app):
    page = visit(f"{app}/experiment?experiment=Recommendations+holdout")
    click(page, "Confirm 10/90 as planned")
    sees(page, "Ship “Recommendations”")
    sees(visit(page.url), "Ship “Recommendations”")
    sees(page, "What-if, kept only in this link: a split of 10/90 was planned")
    click(page, "Undo")
    menu(page, "Portfolio")
    click_text(page, "Check data 3")
    click(page, "Confirm 90/10 for 1 experiment")
    sees(page, "2 with data to check")


def test_settings_show_on_every_screen_and_travel_with_the_link(visit, app):
    page = visit(app)
    click(page, "Settings")
    page.get_by_label("Smallest lift worth having (%)", exact=True).fill("5")
    click(page, "Apply")
    for screen in ("Experiment", "Insights", "Metrics", "Data", "Plan", "Playground", "Portfolio"):
        menu(page, screen)
        sees(page, "smallest lift worth having 5%")
        expect(page).to_have_url(re.compile("min_lift=0.05"))
    click(page, "Reset")
    expect(page).not_to_have_url(re.compile("min_lift"))
    sees(visit(f"{app}/?bar=7"), "The settings in this link were ignored")


def test_insights(visit, app, real):
    page = visit(f"{app}/insights")
    click(page, "Worth")
    type_in(page, "Currency", "$")
    type_in(page, "Purchases", 40)
    sees(page, re.compile(r"winners are worth about \$[\d,]+ a year"))
    page.keyboard.press("Escape")
    for tab, words in {
        "Cost of waiting": "Money lost",
        "Compare": "Curves of",
        "Programme": "noise taken out",
        "Priors": "fitted prior",
    }.items():
        click(page, tab, "tab")
        chart(page, words)
    click_text(page, "Another table")
    page.locator("input[type=file]").set_input_files(real / "batting.csv")
    type_in(page, "Fit only to more trials than", 500)
    sees(page, "Beta(102, 288)")
    click(page, "Use this prior")
    sees(page, "a prior for “")
    click(page, "Decisions", "tab")
    sees(page, "No decision has been recorded")


def test_the_cost_of_waiting_lists_every_running_test(visit, app):
    rows = "".join(f"t{i},A,9000,450\nt{i},B,9000,{460 + i}\n" for i in range(120))
    page = upload(visit(app), ("a.csv", f"experiment,variant,visitors,conversions\n{rows}".encode()))
    sees(click(menu(page, "Insights"), "Cost of waiting", "tab"), "No cost a day for 120 without dates")
    sees(page, "1 to 100 of 120")


def test_plan(visit, app):
    page = visit(f"{app}/plan?rate=5&daily=2200&lift=10")
    sees(page, re.compile(r"Allow 2[78] days"))
    type_in(page, "Visitors a day, in all", 50)
    sees(page, "Even a year")
    choose(page, "Start from a past experiment", "Rounded buttons")
    sees(page, "Allow 7 days")
    chart(page, "Chance by days")
    sees(choose(page, "Start from a past experiment", "Cancellation page offer"), "a true lift of −10.0%")
    sees(choose(page, "Deciding metric", "Revenue"), "Standard deviation")
    click(page, "Save as a plan")
    type_in(page, "Name", "Bundles")
    sees(page, "planned_days")
    upload(menu(click(page, "Close"), "Data"), ("Old.csv", b"variant,visitors,conversions\nA,9000,450\nB,9000,470"))
    sees(choose(menu(page, "Plan"), "Start from a past experiment", "Old"), "no dates, so this figure is not its own")


def test_a_running_test_is_given_a_plan(visit, app):
    page = visit(f"{app}/experiment?experiment=Delivery+date+promise&tab=Plan")
    sees(page, "Has 98.8% · needs 99.5% today. A call has an even chance by")
    sees(type_in(page, "Length in days", "2 weeks"), "final call on 24 Dec 2026, after 10 more days")
    sees(type_in(page, "Hypothesis", "A *date* reassures"), "Hypothesis: A *date* reassures")
    choose(page, "Experiment", "Size guide link")
    sees(type_in(page, "Length in days", 28), "the bar stays that of an open-ended test")


def test_quick_test(visit, app):
    page = visit(f'{app}/playground?counts=[["A",100,5],["B",100,8]]')
    sees(page, "“B” is 79.7% likely to be best")
    edit_cell(page, 650, 1, 30)
    sees(page, "Ship “B”")
    sees(visit(page.url), "Ship “B”")
    click(page, "Live test", "tab")
    click(page, "Quick test", "tab")
    sees(page, "Ship “B”")
    sees(visit(f"{app}/playground?counts=[[1]]"), "The counts in this link cannot be read")


@pytest.mark.lengthy
def test_lessons(visit, app):
    page = visit(f"{app}/playground?play=Live+test")
    click(page, "Success")
    sees(page, "A: α = 2, β = 1")
    click(page, "5 of 100 against 8 of 100")
    sees(page, "79.7%")
    click(page, "Add 100 simulated visitors")
    click_text(page, "Reveal the true rates")
    sees(page, re.compile("of 200.*The true rate is"))
    click(page, "Reset")
    sees(page, "B: α = 1, β = 1")
    click(page, "Prior to posterior", "tab")
    expect(curves(page)).to_have_count(3)
    click(page, "Use this posterior as the next prior")
    expect(cell(page, 1, 2)).to_have_text("Beta(85, 223)")
    chart(page, "Beta curves")
    click(page, "Waiting times", "tab")
    sees(page, "How long until 100 more orders? About 600 minutes.")
    type_in(page, "More orders to wait for (k)", 1)
    sees(page, "between 0.152 and 22.1 minutes")  # −6 ln 0.975 and −6 ln 0.025


def test_an_experiment_is_reached_by_keyboard_alone(visit, app):
    page = visit(app)
    page.get_by_test_id("data-grid-canvas").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
        settle(page)
    expect(page).to_have_url(re.compile("experiment="))
    page.get_by_role("combobox", name="Experiment").focus()
    page.keyboard.press("Control+a")
    page.keyboard.type("Mega")
    page.get_by_role("option", name="Mega menu").wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    sees(page, "Keep “Control”")
    page.get_by_role("tab", name="Health").press("ArrowRight")
    page.keyboard.press("Enter")
    chart(page, "Lift by day")


@pytest.mark.parametrize("screen", ["", "experiment", "insights", "metrics", "data", "plan", "playground"])
def test_a_phone_never_scrolls_sideways(visit, app, screen):
    page = visit(f"{app}/{screen}", viewport={"width": 390, "height": 844})
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_hostile_names_stay_text_on_every_screen(visit, app):
    page, errors, requests = visit(app), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    page.on("request", lambda request: requests.append(request.url))

    def is_all_text():
        settle(page)
        live = "img, b, script, code, .katex, a:not([data-testid='stPageLink-NavLink']), [data-testid='stException']"
        found = page.get_by_test_id("stMain").locator(live).evaluate_all("all => all.map(one => one.outerHTML)")
        assert [each for each in found if not re.match(r"<code[^>]*>data/<", each)] == []
        assert "😄" not in page.inner_text("body")

    upload(page, ("![f](x).csv", hostile_counts().to_csv(index=False).encode()))
    for screen in ("Data", "Portfolio", "Plan", "Metrics", "Insights"):
        menu(page, screen)
        is_all_text()
    for tab in ("Programme", "Cost of waiting", "Compare", "Priors"):
        click(page, tab, "tab")
        is_all_text()
    menu(page, "Experiment")
    for name, tab in zip(
        NAMES, ["Over time", "Segments", "All metrics", "Health", "Definitions", "Plan"] * 3, strict=False
    ):
        choose(page, "Experiment", name)
        click(page, tab, "tab")
        expect(curves(page)).to_have_count(4)
        assert " ".join(name.split())[:150] in page.inner_text("body").replace("\u2060", "")
        is_all_text()
    assert not errors
    assert not [address for address in requests if "127.0.0.1:9/" in address]
