"""Ten tabs with different uploads move sliders on our own server, on loopback. Prints its memory as they go.

python -m benchmarks.soak [SECONDS]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.timing import print_header, print_row
from tests.browser.driver import FAULT, PATIENCE, Tab, launch_chromium, serve

TABS, ROWS, COLUMNS = 10, 20_000, 32
PAGES = ["Compare", "Stability", "Posterior", "Compare", "Sensitivity"]
FORGETTING_SECONDS = 150  # A closed tab's session is kept for two minutes, in case it was a reload.


def upload(tab: Tab, number: int, folder: Path) -> None:
    values = np.random.default_rng(number).normal(size=(ROWS, COLUMNS)).cumsum(axis=1)
    header = ",".join(f"tab{number}var{column}" for column in range(COLUMNS))
    np.savetxt(path := folder / f"{number}.csv", values, "%.3f", ",", header=header, comments="")
    tab.page.set_default_timeout(PATIENCE)
    tab.visit("upload").upload(path).settle().select("Outcome", f"tab{number}var0").go_to(PAGES[number % len(PAGES)])


def main(seconds: float) -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name, serve(Path(name)) as server, sync_playwright() as playwright:
        browser, process = launch_chromium(playwright), psutil.Process(server.process.pid)
        first = Tab(browser, server.url).visit()
        first.page.set_default_timeout(PATIENCE)
        for page in PAGES:  # so that the code that the pages load is in the first figure
            first.go_to(page)
        first.close()
        print_header("Seconds", "Slider moves", "Names checked", "Server's memory, MB")
        print_row("Before any upload", "", "", process.memory_info().rss >> 20)
        tabs = [Tab(browser, server.url) for _ in range(TABS)]
        for number, tab in enumerate(tabs):
            upload(tab, number, Path(name))
        started, printed, moves, checked = time.monotonic(), 0, 0, 0
        while (elapsed := time.monotonic() - started) < seconds:
            for number, tab in enumerate(tabs):
                slider = tab.page.get_by_role("slider", name=rng.choice(["Bins", "Redundancy"])).first
                slider.press(rng.choice(["ArrowLeft", "ArrowRight"]))
                shown = " ".join(tab.page.locator(".node, .bx-finding, .bx-text").all_text_contents())
                owners = re.findall(r"tab(\d+)var", shown)
                assert set(owners) <= {str(number)}, shown
                assert not tab.page.locator(FAULT).count(), server.log
                moves, checked = moves + 1, checked + len(owners)
            if elapsed >= printed * seconds / 10:
                print_row(round(elapsed), moves, checked, process.memory_info().rss >> 20)
                printed += 1
        print_row(round(elapsed), moves, checked, process.memory_info().rss >> 20)
        for tab in tabs:
            tab.settle().close()
            assert not tab.script_errors + tab.outside_requests
        time.sleep(FORGETTING_SECONDS)
        print_row("All tabs closed", "", "", process.memory_info().rss >> 20)
        assert "File " not in server.log, server.log


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 300)
