import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.identity import provider
from tests.browser.server import CHROMIUM, serving
from tests.browser.settling import settle, watch

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser(require):
    require(CHROMIUM, "needs Chromium on the PATH, or in BETABOARD_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def app(browser):
    """The address of a hosted app that holds only the sample."""
    with serving() as server:
        yield server.url


@pytest.fixture(scope="session")
def issuer(browser):
    """The address of a local identity provider."""
    with provider() as url:
        yield url


@pytest.fixture
def visit(browser):
    """Open an address as a new visitor. The test fails if the app crashes or the page calls another machine."""
    pages, outside = [], []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    def open_page(url, **options):
        page = browser.new_context(**{"viewport": {"width": 1400, "height": 1400}} | options).new_page()
        page.route(lambda address: address.startswith("http") and not address.startswith("http://127.0.0.1:"), refuse)
        pages.append(watch(page))
        page.goto(url)
        settle(page)
        return page

    yield open_page
    crashes = sum(page.get_by_test_id("stException").count() for page in pages)
    for page in pages:
        page.context.close()
    assert not crashes
    assert not outside
