"""New code that arrives under a running server, as with Sync fork on Community Cloud."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, go, menu, reload, sees
from tests.browser.server import ROOT, serving
from tests.workspace.samples import csv

REBOOT = "Reboot app"


@pytest.fixture
def copy(tmp_path):
    for folder in ("core", "pages", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / ".streamlit").mkdir()
    for file in ("dashboard.py", "requirements.txt", "settings.toml", ".streamlit/config.toml"):
        shutil.copy(ROOT / file, tmp_path / file)
    return tmp_path


@contextmanager
def as_on_cloud(folder):
    with serving("--server.fileWatcherType=poll", folder=folder) as server:
        yield server.url


def append(file, line):
    file.write_text(f"{file.read_text(encoding='utf-8')}\n{line}\n", encoding="utf-8")


def sync(folder):
    """A screen that needs something new from the library."""
    append(folder / "core" / "wording.py", 'NEWS = "The new version"')
    append(folder / "pages" / "experiment.py", "from core.wording import NEWS\nst.text(NEWS)")


def asks_for_a_reboot(page):
    sees(page, REBOOT)
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(0)
    expect(page.get_by_text("Page not found")).to_have_count(0)


def test_with_no_tab_open_the_next_visitor_is_told_and_a_reboot_brings_the_new_code(visit, copy):
    with as_on_cloud(copy) as url:
        visit(f"{url}/experiment").goto("about:blank")
        sync(copy)
        asks_for_a_reboot(page := visit(f"{url}/experiment"))
    with as_on_cloud(copy) as url:
        sees(go(page, f"{url}/experiment"), "The new version")


@pytest.mark.lengthy
def test_an_open_tab_is_told_of_new_code_but_not_of_new_data(visit, copy):
    with as_on_cloud(copy) as url:
        page = visit(url)
        (copy / "data" / "week.csv").write_bytes(csv(Zebra=190))
        (copy / "core" / "wording.py").touch()
        sees(menu(page, "Experiment"), "Ship “B”")

        sync(copy)
        page.get_by_text("File change").wait_for()  # Streamlit has seen it, and will drop the modules
        asks_for_a_reboot(menu(page, "Portfolio"))
        asks_for_a_reboot(reload(page))
        asks_for_a_reboot(visit(f"{url}/experiment"))


@pytest.mark.lengthy
def test_a_dialog_that_was_open_on_the_owners_computer_is_told(visit, copy):
    with serving(folder=copy, BETABOARD_LOCAL=1, BETABOARD_HOME=copy / "home") as server:
        page = click(visit(server.url), "Settings")
        sync(copy)
        page.wait_for_timeout(1000)  # dialogs look once a second
        click(page, "Apply")
        expect(page.get_by_test_id("stDialog").get_by_text("start it again")).to_be_visible()


def test_a_server_whose_code_never_looked_for_updates_is_told_too(visit, copy):
    (copy / "core" / "former.py").touch()
    (copy / "dashboard.py").write_text(
        "import core.former, streamlit as st\nst.navigation([lambda: st.text('Old')]).run()"
    )
    with as_on_cloud(copy) as url:
        sees(page := visit(url), "Old")
        page.goto("about:blank")
        (copy / "core" / "former.py").unlink()
        shutil.copy(ROOT / "dashboard.py", copy)
        asks_for_a_reboot(visit(url))
