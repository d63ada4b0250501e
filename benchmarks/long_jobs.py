"""On each heavy page, a job on a large upload: its first estimate, the wait in another tab, and how soon it stops.

python -m benchmarks.long_jobs [INPUT [PAGE ...]]
"""

import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.browser import as_csv, choose_outcome
from benchmarks.timing import duration, print_header, print_row
from tests.browser.driver import PATIENCE, Server, Tab, launch_chromium, serve

PAGES = ["Findings", "Compare", "Stability", "Posterior", "Sensitivity", "What if", "Report", "Simulation"]
ANNOUNCED = """() => document.querySelector('.st-key-progress')?.innerText.match(/· (.+) left/)?.[1]
    ?? (document.querySelector('[data-test-script-state="notRunning"]') && 'done')"""


def start(tab: Tab, page: str) -> str:
    """Its estimate, or "done" if it needs none."""
    tab.start_page(page, "Learn" if page == "Simulation" else None)
    tab.page.locator("[data-test-script-state=running]").wait_for()
    if page == "Simulation":  # It reads no upload, and is long only with a larger budget.
        tab.page.get_by_test_id("stMain").get_by_role("button", name="How it is run").click()
        budget = tab.page.get_by_role("spinbutton", name="Largest step budget")
        budget.fill("20000000")
        budget.press("Enter")
        tab.page.keyboard.press("Escape")
        tab.progress.get_by_text(" left").wait_for(timeout=PATIENCE)
    return tab.page.wait_for_function(ANNOUNCED, timeout=PATIENCE).json_value()


def slider_seconds(tab: Tab) -> float:
    started = time.perf_counter()
    tab.slide("Bins", 1)
    return time.perf_counter() - started


def longest_stall(server: Server, seconds: float = 2) -> float:
    """Of the server's main loop, as when some work keeps Python's lock."""
    waits, end = [], time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        urllib.request.urlopen(f"{server.url}/_stcore/health").close()
        waits.append(time.perf_counter() - started)
        time.sleep(0.02)
    return max(waits)


def main(spec: str = "random-100-4-3:100000", *pages: str) -> None:
    with tempfile.TemporaryDirectory() as name, serve(Path(name)) as server, sync_playwright() as playwright:
        browser, path = launch_chromium(playwright), as_csv(spec, Path(name))
        other = Tab(browser, server.url).visit("compare")
        alone = min(slider_seconds(other) for _ in range(2))
        stopping = ("Processor time after leaving the page", "After closing")
        print_header("Page", "Estimate", f"Another tab ÷ its {duration(alone)} alone", "Longest stall", *stopping)
        for page in pages or PAGES:
            tab = Tab(browser, server.url).visit("upload").upload(path).settle()
            tab.page.set_default_timeout(PATIENCE)
            choose_outcome(tab)
            tab.go_to("Variables", "Data").page.get_by_role("slider", name="Predictors to keep").press("End")
            tab.settle()
            estimate, beside, stall = start(tab, page), slider_seconds(other), longest_stall(server)
            tab.start_page("Guide", "Learn")
            left = server.wait_until_idle()
            start(tab, page)
            tab.close()
            closed = server.wait_until_idle()
            print_row(page, estimate, f"{beside / alone:.1f}×", *map(duration, (stall, left, closed)))
        assert "File " not in server.log, server.log


if __name__ == "__main__":
    main(*sys.argv[1:])
