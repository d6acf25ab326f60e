"""The dashboard in Chromium: clicks at 30 and 5,000 experiments, an upload, and 20 visitors at once."""

import asyncio
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pandas as pd
import psutil
from playwright.async_api import async_playwright
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.simulated import daily, totals
from tests.browser.actions import menu
from tests.browser.server import CHROMIUM, serving
from tests.browser.settling import settle, watch

WINDOW = {"viewport": {"width": 1400, "height": 1000}}
VISITORS = 20


def drawn(words: str) -> str:
    """A test, run in the page, of whether the script has finished and a chart described by these words is drawn."""
    return f"""() => document.querySelector('[data-test-script-state="notRunning"]')
        && document.querySelector('[aria-label*="{words}"]')?.closest('[data-testid="stElementContainer"]')
            ?.querySelector('.mark-symbol path, .mark-line path, .mark-rect path')"""


def timed(page: Page, act: Callable[[], object], done: str) -> float:
    start = time.perf_counter()
    act()
    page.wait_for_function(done, timeout=120_000)
    taken = time.perf_counter() - start
    settle(page)
    return taken


def clicks(browser: Browser, url: str) -> dict[str, float]:
    page = watch(browser.new_page(**WINDOW))
    page.goto(url)
    page.wait_for_function(drawn("for each experiment"), timeout=120_000)
    times: dict[str, list[float]] = {"filter": [], "open": [], "next experiment": [], "over time": []}
    for number in range(21, 28):
        name, search = f"test {number}", page.get_by_placeholder("Search experiments")
        search.fill("")
        search.press("Enter")
        settle(page)
        found = f"() => location.search.includes('{number}') && ({drawn(name)})()"
        times["filter"].append(
            timed(page, lambda name=name, search=search: (search.fill(name), search.press("Enter")), found)
        )
        grid = page.get_by_test_id("stDataFrame").bounding_box()
        page.mouse.move(grid["x"] + 400, grid["y"] + 50)
        page.wait_for_timeout(200)
        times["open"].append(
            timed(page, lambda grid=grid: page.mouse.click(grid["x"] + 402, grid["y"] + 51), drawn("Curves of"))
        )
        before = page.locator('[aria-label*="Curves of"]').first.get_attribute("aria-label")
        page.get_by_role("combobox", name="Experiment").click()
        option = page.locator("[role=option][aria-selected=false]").nth(2)
        option.wait_for()
        changed = f"() => ({drawn('Curves of')})() && !({drawn(before)})()"
        times["next experiment"].append(timed(page, option.click, changed))
        times["over time"].append(timed(page, page.get_by_role("tab", name="Over time").click, drawn("Lift by day")))
        page.go_back()  # or the address would keep that tab open for the next experiment
        settle(page)
        page.get_by_role("link", name="Portfolio").click()
        page.wait_for_function(drawn("for each experiment"))
    page.get_by_role("link", name="Plan").click()
    page.wait_for_function(drawn("Chance by days"))
    field = page.get_by_label("Gain to find (%)", exact=True)
    found = f"() => document.body.innerText.includes('+7.0%.') && ({drawn('Chance by days')})()"
    times["plan"] = [timed(page, lambda: (field.fill("7"), field.press("Enter")), found)]
    settle(page)
    for _ in range(5):
        found = "() => document.body.innerText.includes('Worth of one')"
        times.setdefault("metrics", []).append(timed(page, page.get_by_role("link", name="Metrics").click, found))
        menu(page, "Plan")
    page.close()
    return {name: median(taken) for name, taken in times.items()}


def upload(browser: Browser, path: Path) -> None:
    page, start = watch(browser.new_page(**WINDOW)), time.perf_counter()
    with serving() as server:
        page.goto(server.url)
        page.wait_for_function(drawn("for each experiment"), timeout=120_000)
        cold = time.perf_counter() - start
        page.get_by_role("button", name="Upload").click()
        settle(page)
        found = f"() => !document.body.innerText.includes('Simulated sample') && ({drawn('for each experiment')})()"
        taken = timed(page, lambda: page.locator("input[type=file]").first.set_input_files(path), found)
    print(f"Upload of {path.name} to a Portfolio: {taken:.2f} s, {taken / cold:.2f} of a cold start ({cold:.2f} s)")


async def crowd(url: str, process: psutil.Process) -> None:
    peak, errors = 0, 0

    async def visit(page: Page, number: int) -> None:
        nonlocal peak, errors
        page.set_default_timeout(300_000)
        await page.goto(f"{url}/?search={number}" + "&min_lift=0.03" * (number % 5 == 0))
        for screen, words in {"": "for each experiment", "Experiment": "Curves of", "Insights": "As measured"}.items():
            if screen:
                await page.get_by_role("link", name=screen).click()
            if screen == "Insights":
                await page.get_by_role("tab", name="Programme").click()
            await page.wait_for_function(drawn(words), polling=500)
            errors += await page.get_by_test_id("stException").count()
            peak = max(peak, process.memory_info().rss)

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        await visit(await browser.new_page(**WINDOW), 1)
        alone = process.memory_info().rss
        pages = [await browser.new_page(**WINDOW) for _ in range(VISITORS)]
        await asyncio.gather(*map(visit, pages, range(VISITORS)))
        await browser.close()
        await asyncio.sleep(130)  # Streamlit keeps a visitor's state for two minutes, and clears it on a later visit
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        during = peak
        await visit(await browser.new_page(**WINDOW), 1)
    print(
        f"{VISITORS} visitors at once, a fifth with their own settings: {errors} errors.\n"
        f"The server took {alone / 1e6:.0f} MB for one, {during / 1e6:.0f} MB for all, "
        f"and {process.memory_info().rss / 1e6:.0f} MB after they left."
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = {count: Path(folder, f"{count}.csv") for count in (30, 5000)}
        for count, path in paths.items():
            daily(count, [1, 1, 1], lift=0.05, days=14).drop(columns="truth").to_csv(path, index=False)
        with sync_playwright() as playwright:
            browser, rows = playwright.chromium.launch(executable_path=CHROMIUM), {}
            for count, path in paths.items():
                with serving(BETABOARD_DATA=path) as server:
                    rows[count] = clicks(browser, server.url)
            table = pd.DataFrame(rows).assign(ratio=lambda times: times[5000] / times[30])
            print(
                "Median seconds from the action to the drawn chart, with 3 variants and 14 days",
                table.round(2),
                sep="\n",
            )
            if real := os.environ.get("BETABOARD_REAL_DATA"):
                upload(browser, Path(real) / "upworthy.csv")
            else:
                totals(2500).to_csv(path := Path(folder, "simulated.csv"), index=False)
                upload(browser, path)
        with serving(BETABOARD_DATA=paths[5000]) as server:
            asyncio.run(crowd(server.url, psutil.Process(server.pid)))


if __name__ == "__main__":
    main()
