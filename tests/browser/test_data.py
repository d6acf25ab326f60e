"""The Data screen, as a visitor uses it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from core.reading import read
from tests.browser.actions import button, chart, choose, click, menu, sees, upload, verdict
from tests.people.shop import as_files, shop

UNKNOWN = b"who,foo,bar\nold,1200,60\nnew,1250,75\n"


@pytest.fixture
def page(visit, app):
    return visit(f"{app}/data")


def cleaned(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Cleaned CSV").first.click()
    return read(("cleaned.csv", Path(download.value.path()).read_bytes())).table


def test_an_upload_is_explained_opened_kept_private_and_removed(page, visit, app, cases):
    upload(page, cases / "google_ads.csv")
    sees(page, "Google Ads report.")
    sees(page, "1 total row ignored.")
    assert cleaned(page).equals(read(cases / "google_ads.csv").table)
    expect(visit(f"{app}/data").get_by_text("google_ads.csv")).to_have_count(0)

    click(page, "Open the Portfolio")
    expect(page.get_by_role("heading", name="Portfolio")).to_be_visible()
    expect(page.get_by_text("Simulated sample")).to_have_count(0)
    menu(page, "Data")
    sees(page, "1 experiment ready.")
    click(page, "Remove")
    sees(page, "Bring the export you already have.")


def test_from_the_simulated_pair_to_one_s_own_with_a_ratio(page):
    click(page, "Try a simulated pair")
    click(page, "Yes, cap the top 1%")
    sees(page, "4 experiments: 2 to ship, 2 with data to check.")
    choose(menu(page, "Experiment"), "Experiment", "Welcome coupon")
    chart(page, "in each combination")

    assigned, orders = shop(400)
    upload(menu(page, "Data"), *as_files(orders=orders))
    sees(page, "Waiting for its other half")
    upload(page, *as_files(assigned=assigned))
    sees(page, "400 people were assigned.")
    click(menu(page, "Metrics"), "Order value")
    sees(page, "revenue per orders")
    expect(page.get_by_text("capped")).to_have_count(0)


def test_unknown_columns_open_the_form_and_the_answer_is_reused(page):
    upload(page, ("first.csv", UNKNOWN))
    sees(page, "Needs your answer")
    click(page, "Read it this way")
    assert cleaned(page)[["visitors", "conversions"]].values.tolist() == [[1200, 60], [1250, 75]]
    upload(page, ("second.csv", UNKNOWN))
    sees(page, "1 experiment ready.")
    expect(page.get_by_text("1 new", exact=True)).to_have_count(2)
    sees(page, "corrections for an earlier file")


def test_corrections_reach_the_counts(page):
    upload(page, ("t.csv", b"variant,visitors,sessions,orders\nx,900,950,9\ny,100,150,2\n"))
    click(page, "Correct")
    choose(page, "sessions", "Visitors")
    click(page, "Read it this way")
    sees(page, "Only one column can be")
    choose(page, "visitors", "Not used")
    choose(page, "Control", "y")
    choose(page, "The experiments", "Have ended")
    page.get_by_role("textbox", name="Planned split").fill("10/90")
    choose(page, "Lower is better for", "orders")
    page.keyboard.press("Escape")
    click(page, "Read it this way")
    sees(page, "The planned split is 10/90")
    assert cleaned(page)[["visitors", "control", "allocation", "goal", "status"]].values.tolist() == [
        [950, False, 90, "lower", "ended"],
        [150, True, 10, "lower", "ended"],
    ]


def test_daily_or_cumulative_is_asked_even_from_the_portfolio(visit, app, cases):
    page = visit(app)
    upload(page, cases / "two_days.csv")
    click(page, "The running total so far")
    assert cleaned(page)["cumulative"].all()
    # The answer is not forced on a later file that plainly says otherwise.
    upload(page, cases / "daily.csv")
    assert not cleaned(page)["cumulative"].any()


def test_a_bad_file_leaves_the_loaded_data_alone(page, cases):
    upload(page, cases / "one_bad_row.csv")
    sees(page, "1 new, 1 left out")
    expect(page.get_by_text("more conversions (10) than visitors (8)")).to_be_attached()
    upload(page, ("one_bad_row.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256))))
    sees(page, "was not read.")
    upload(page, ("one_bad_row.csv", b"experiment,variant,visitors,conversions\nfine,A,4"))
    sees(page, "No experiment in this file could be used.")
    sees(menu(page, "Portfolio"), "1 experiment: 1 to leave running.")


def test_files_that_belong_together(page, cases):
    upload(page, ("A.csv", b"visitors,conversions\n1200,60"))
    upload(page, ("B.csv", b"visitors,conversions\n1250,75"))
    sees(page, "A.csv + B.csv")
    sees(page, "1 experiment ready.")
    click(page, "Remove")
    for part in ("overlap_1.csv", "overlap_2.csv"):
        upload(page, ("export.csv", (cases / part).read_bytes()))
    expect(page.get_by_role("button", name="Remove")).to_have_count(2)
    sees(page, "1 updated")


def test_pasted_cells_and_the_template_are_read_and_names_stay_text(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Template").click()
    assert read(("template.csv", Path(download.value.path()).read_bytes())).table["experiment"].nunique() == 2
    name = "![x](http://example.invalid/x)] :red[<b>"
    click(page, "Paste cells")
    page.get_by_role("textbox", name="Copy the cells").fill(
        f"variant\tusers\torders\t{name}\n{name}\t90\t9\t{name}\nB\t95\t12\t"
    )
    click(page, "Read the cells")
    sees(page, "1 experiment ready.")
    assert name in page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
    sees(click(page, "Correct"), "What each column holds")
    assert name[:18] in page.get_by_test_id("stDialog").inner_text().replace("\u2060", "")


def test_a_question_about_one_column_has_its_answers_and_the_form(page):
    upload(page, ("shop.csv", b"variant,visitors,sales\nA,1200,60\nB,1250,75\n"))
    sees(page, "What does “sales” hold?")
    expect(button(page, "Correct")).to_be_visible()
    click(page, "How many sales there were")
    assert cleaned(page)["conversions"].tolist() == [60, 75]


def test_system_files_in_a_dropped_folder_are_passed_over(page, cases):
    upload(page, cases / "button.csv", ("desktop.ini", b"[.ShellClassInfo]\r\n"), ("Thumbs.db", b"\0\1"))
    sees(page, "button.csv")
    expect(page.get_by_text("desktop.ini").or_(page.get_by_text("Thumbs.db"))).to_have_count(0)


def test_the_reading_comes_before_the_verdict_and_one_click_corrects_it(visit, app):
    page = upload(visit(app), ("ads.csv", b"variant,visitors,clicks,orders\nA,9000,1000,100\nB,9000,2000,160\n"))
    expect(verdict(page)).to_contain_text("Ship “B”")
    reading = page.get_by_text("1 experiment with 2 variants.")
    assert reading.bounding_box()["y"] < verdict(page).bounding_box()["y"]
    sees(page, "Private")
    click(page, "Correct")
    choose(page, "visitors", "Not used")
    choose(page, "clicks", "Visitors")
    expect(verdict(click(page, "Read it this way"))).not_to_contain_text("Ship “B”")
    click(page, "Looks right")
    expect(reading).to_have_count(0)
    sees(page, "Private")
