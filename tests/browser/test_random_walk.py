"""A visitor clicks, types and goes Back at random, and a second one follows them by the address alone."""

import os
import random
import re
from functools import partial

from playwright.sync_api import expect

from pages.shell.navigation import SCREENS
from tests.browser import actions
from tests.browser.server import ROOT, serving
from tests.browser.settling import settle

STEPS_A_SCREEN = 6
SETTINGS = re.compile("Settings$")
# These open a dialog, a menu or a file, none of which is part of the view.
NOT_CLICKED = ("Settings", "Paste cells")
# All that is said and chosen on the screen, apart from the insides of charts and the rows that a grid has drawn.
VIEW = """main => ({
    said: [...main.querySelectorAll('[data-testid=stMarkdownContainer], h1, h2, h3')].map(each => each.textContent),
    typed: [...main.querySelectorAll('input')].map(each => each.type == 'checkbox' ? each.checked : each.value),
    chosen: [...main.querySelectorAll('[role=tab][aria-selected=true], [role=radio][aria-checked=true]')]
        .map(each => each.textContent),
})"""


def view(page):
    return page.get_by_test_id("stMain").evaluate(VIEW)


def press(page, target, dice):
    target.click()


def pick(page, box, dice):
    box.scroll_into_view_if_needed()
    settle(page)  # scrolling would close the list
    box.click()
    page.keyboard.press("ArrowDown")  # an open list hides the other boxes, so this one's place among them has changed
    options = page.get_by_role("option")
    options.first.wait_for()
    options.nth(dice.randrange(min(options.count(), 5))).click()
    page.keyboard.press("Escape")


def type_number(page, box, dice):
    box.fill(str(dice.choice([2, 3, 8, 15])))
    box.press("Enter")


def type_words(page, box, dice):
    box.fill(dice.choice(["", "checkout", "page", "no such thing"]))
    box.press("Enter")


def type_share(page, box, dice):
    box.fill(dice.choice(["", "2%", "90/10", "any", "lots"]))
    box.press("Enter")


def open_row(page, dice):
    actions.click_cell(page, 260, 0)


def edit_count(page, dice):
    actions.edit_cell(page, 650, dice.randrange(2), dice.choice([0, 150, 260, 400]))


def change_a_setting(page, dice):
    actions.click(page, SETTINGS)
    actions.field(page, "Decision bar (%)").fill(dice.choice(["90", "99.99"]))
    actions.click(page, dice.choice(["Apply", "Apply", "Reset to defaults"]))


def go_back(page, dice):
    if page.evaluate("navigation.canGoBack"):
        actions.back(page)
        if dice.random() < 0.3:
            actions.forward(page)


def reload(page, dice):
    actions.reload(page)


def moves_on(page):
    """By kind, each thing that can be done on the screen as it stands."""
    main = page.get_by_test_id("stMain")
    buttons = main.get_by_test_id("stButton").locator("button:enabled")
    for label in NOT_CLICKED:
        buttons = buttons.filter(has_not_text=label)
    widgets = {
        "button": (press, buttons),
        "answer": (press, main.locator("[class*=st-key-answer] button")),
        "tab": (press, main.get_by_role("tab")),
        "filter": (press, main.get_by_test_id("stButtonGroup").locator("button")),
        "switch": (press, main.get_by_test_id("stCheckbox").locator("label")),
        "list": (pick, main.get_by_role("combobox")),
        "number": (type_number, main.get_by_test_id("stNumberInputField")),
        "search": (type_words, main.locator("input[type=search]")),
        "share": (type_share, main.get_by_test_id("stTextInput").locator("input[type=text]:enabled")),
    }
    moves = {
        kind: [partial(move, page, each) for each in found]
        for kind, (move, locator) in widgets.items()
        if (found := locator.filter(visible=True).all())
    }
    others = {
        "row": (open_row, main.get_by_text("Click a row to see why").count()),
        "count": (edit_count, main.get_by_text("Type or paste your counts").count()),
        "setting": (change_a_setting, actions.button(page, SETTINGS).count()),
        "back": (go_back, True),
        "reload": (reload, True),
    }
    return moves | {kind: [partial(move, page)] for kind, (move, possible) in others.items() if possible}


def walk(page, follower, seed):
    """Returns the kinds of move that were made."""
    dice, made = random.Random(seed), []
    for screen in dice.sample(list(SCREENS), len(SCREENS)):
        actions.menu(page, screen.title())
        for _ in range(STEPS_A_SCREEN):
            moves = moves_on(page)
            # The less a kind has been tried, the likelier it is.
            [kind] = dice.choices(list(moves), [1 / (1 + made.count(kind)) ** 2 for kind in moves])
            made.append(kind)
            dice.choice(moves[kind])(dice)
            settle(page)
            trail = f"after {made}, at {page.url}"
            expect(page.get_by_test_id("stException"), trail).to_have_count(0)
            if follower.url != page.url:
                actions.go(follower, page.url)
            assert view(page) == view(follower), trail
    return set(made)


def test_no_step_fails_and_a_second_visitor_always_sees_the_same(visit, cases):
    """BETABOARD_WALK gives another seed."""
    data = [ROOT / "data" / "sample", cases / "unmarked_refunds.csv", cases / "guardrail_unknown_way.csv"]
    with serving(BETABOARD_DATA=os.pathsep.join(map(str, data))) as server:
        made = walk(visit(server.url), visit(server.url), seed=int(os.environ.get("BETABOARD_WALK", 1)))
    assert made >= {"back", "reload", "setting", "tab", "list", "number"}
