"""What a visitor does and sees, in the terms of the screens."""

from playwright.sync_api import expect

from tests.browser.server import settle


def click(page, name, role="button", **options):
    page.get_by_role(role, name=name, **options).first.click()
    settle(page)


def type_in(page, label, text):
    field = page.get_by_label(label, exact=True).and_(page.locator("input"))
    field.fill(str(text))
    field.press("Enter")
    settle(page)


def choose(page, label, option):
    field = page.get_by_role("combobox", name=label).first
    field.click()
    field.fill(option[:40])
    click(page, option, "option")


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def chart(page, words):
    """The drawn chart whose text alternative has these words."""
    found = page.get_by_test_id("stElementContainer").filter(has=page.locator(f'[aria-label*="{words}"]')).first
    expect(found.locator(".role-mark path").first).to_be_attached()
    return found


def curves(page):
    return chart(page, "Curves of").locator(".mark-line path")


def cell(page, column, row):
    """A cell of the first table, as a screen reader gets it."""
    return page.get_by_test_id(f"glide-cell-{column}-{row}").first


def click_cell(page, x, row, clicks=1):
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    place = box["x"] + x, box["y"] + 33 * (row + 1.5)
    page.mouse.move(*place)
    page.wait_for_timeout(200)
    page.mouse.click(*place, click_count=clicks)
    settle(page)


def upload(page, file):
    click(page, "Upload")
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("Simulated sample")).to_have_count(0)
    settle(page)
    page.keyboard.press("Escape")
