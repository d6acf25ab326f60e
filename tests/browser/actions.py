"""What a visitor does and sees, in the terms of the screens. Each action returns the page once the app has settled."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.settling import settle

ROW_HEIGHT = 33


def go(page, url):
    page.goto(url)
    return settle(page)


def reload(page):
    page.reload()
    return settle(page)


def back(page, steps=1):
    for _ in range(steps):
        page.go_back()
        settle(page)
    return page


def forward(page):
    page.go_forward()
    return settle(page)


def menu(page, screen):
    page.get_by_test_id("stTopNavLink").filter(has_text=screen).first.click()
    return settle(page)


def button(page, name, **options):
    """In the dialog, if one is open."""
    dialog = page.get_by_test_id("stDialog")
    return (dialog if dialog.count() else page).get_by_role("button", name=name, **options).first


def click(page, name, role="button", **options):
    target = button(page, name, **options) if role == "button" else page.get_by_role(role, name=name, **options).first
    target.click()
    return settle(page)


def click_text(page, text):
    """For a switch, a filter or a folded panel."""
    page.get_by_text(text, exact=True).or_(page.get_by_role("radio", name=text)).first.click()
    return settle(page)


def field(page, label):
    return page.get_by_label(label, exact=True).and_(page.locator("input"))


def type_in(page, label, text):
    field(page, label).fill(str(text))
    field(page, label).press("Enter")
    return settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option[:40])
    return click(page, option, "option")


def card(page, name):
    """The inputs of a metric, or of "The experiment"."""
    return page.get_by_test_id("stHorizontalBlock").filter(has=page.locator("strong").get_by_text(name, exact=True))


def define(page, name, label, value):
    """Choose or type a `value` on the `card` of that name."""
    box = field(card(page, name), label)
    if box.get_attribute("role") == "combobox":
        box.scroll_into_view_if_needed()
        settle(page)  # scrolling would close the list
        box.click()
        return click(page, value, "option", exact=True)
    box.fill(value)
    box.press("Enter")
    return settle(page)


def upload(page, *files):
    """Drop paths or (name, bytes) pairs on the Data screen, or on the Portfolio's Upload button."""
    if not page.locator("input[type=file]").count():
        click(page, "Upload")
    named = [(file.name, file.read_bytes()) if isinstance(file, Path) else file for file in files]
    zone = page.locator("input[type=file]").element_handle()
    zone.set_input_files([{"name": name, "mimeType": "text/csv", "buffer": data} for name, data in named])
    page.wait_for_function("zone => !zone.isConnected", arg=zone, timeout=120_000)
    return settle(page)


def click_cell(page, x, row):
    """In the first table, `x` pixels from its left edge."""
    table = page.get_by_test_id("stDataFrame").first
    table.scroll_into_view_if_needed()
    box = table.bounding_box()
    place = box["x"] + x, box["y"] + ROW_HEIGHT * (row + 1.5)
    page.mouse.move(*place)
    settle(page)  # the grid takes a click only on the cell that it has seen the pointer over
    page.mouse.click(*place)
    return settle(page)


def edit_cell(page, x, row, value):
    click_cell(page, x, row)
    editor = page.locator(".gdg-input")
    if not editor.count():  # a click on the cell that is selected already opens it
        page.keyboard.press("Enter")
    editor.fill(str(value))
    settle(page)
    page.keyboard.press("Enter")
    expect(editor).to_have_count(0)
    return settle(page)


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def verdict(page):
    """The heading of the Experiment view."""
    return page.locator(".st-key-verdict-card").get_by_role("heading")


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
