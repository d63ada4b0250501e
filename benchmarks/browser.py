"""The dashboard in Chromium, as multiples of a bare Streamlit page's times in the same run.

python -m benchmarks.browser [sliders] [start] [compile]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.timing import duration, print_header, print_row
from tests.browser.driver import PATIENCE, Tab, launch_chromium, serve

OURS = ["-m", "bnexplore", "--no-browser", "--port"]
BARE_PAGE = """
import numba, pandas, streamlit as st
st.html(f'<h1 class="bx-finding">{st.sidebar.slider("Bins", 2, 20, 3)}</h1>')
"""
PAGES = ["compare", "", "stability", "posterior", "sensitivity", "what_if", "data"]
# From the request that the slider sends to the frame that shows the first changed drawing, and to the end of the run.
STOPWATCH = """() => new Promise((resolve) => {
    const drawn = () => {
        const host = [...document.querySelectorAll('[data-testid=stMain] div')].find((it) => it.shadowRoot);
        return (host?.shadowRoot.querySelector('.panels') ?? document.querySelector('.bx-finding'))?.firstChild;
    };
    const [before, text, send] = [drawn(), drawn()?.textContent, WebSocket.prototype.send];
    const started = performance.now();
    let sent, first, ran;
    WebSocket.prototype.send = function (message) { sent ??= performance.now(); send.call(this, message); };
    const state = document.querySelector('[data-test-script-state]');
    new MutationObserver(() => { ran = true; }).observe(state, { attributeFilter: ['data-test-script-state'] });
    const look = () => {
        const now = performance.now();
        if (drawn() !== before || drawn()?.textContent !== text) first ??= now;
        const finished = (ran || first) && state.dataset.testScriptState === 'notRunning';
        if (!finished && now - started < 20000) return requestAnimationFrame(look);
        WebSocket.prototype.send = send;
        resolve([((first ?? now) - sent) / 1000, (now - sent) / 1000]);
    };
    look();
})"""
SHOWS = """(selector) => [document, ...[...document.querySelectorAll('div')].map((it) => it.shadowRoot)]
    .some((root) => root?.querySelector(selector))"""


def bare_command(folder: Path) -> list[str]:
    (folder / "bare.py").write_text(BARE_PAGE)
    flags = ["headless=true", "address=127.0.0.1", "fileWatcherType=none"]
    options = [f"--server.{flag}" for flag in flags] + [
        "--runner.postScriptGC=false",
        "--browser.gatherUsageStats=false",
    ]
    return ["-m", "streamlit", "run", str(folder / "bare.py"), *options, "--server.port"]


def slider_times(tab: Tab, label: str, key: str, moves: int) -> tuple[float, float]:
    """Median times to the drawing and to the whole page. Each move goes to a value that isn't cached."""
    times = []
    for _ in range(moves):
        tab.page.evaluate(f"() => {{ window.stopwatch = ({STOPWATCH})(); }}")
        tab.page.get_by_role("slider", name=label).first.press(key)
        times.append(tab.page.evaluate("window.stopwatch"))
        tab.settle()
    return statistics.median(first for first, _ in times), statistics.median(whole for _, whole in times)


def sliders(browser: Any, folder: Path) -> None:
    with serve(folder, bare_command(folder)) as server:
        bare, _ = slider_times(Tab(browser, server.url).visit(), "Bins", "ArrowRight", 9)
    print_header("Page", "Slider", "To the drawing", f"÷ a bare page's {duration(bare)}", "To the whole page")
    with serve(folder, OURS) as server:
        for page in PAGES:
            for label, key, moves in (("Redundancy", "ArrowLeft", 7), ("Bins", "ArrowRight", 5)):
                tab = Tab(browser, server.url).visit(page).select("Data set", "Breast cancer")
                first, whole = slider_times(tab, label, key, moves)
                print_row(page or "findings", label, duration(first), f"{first / bare:.1f}×", duration(whole))
                tab.close()


def time_to_show(browser: Any, folder: Path, command: list[str], selector: str, **environment: str) -> float:
    started = time.perf_counter()
    with serve(folder, command, **environment) as server:
        tab = Tab(browser, server.url)
        tab.page.goto(server.url, wait_until="commit")
        tab.page.wait_for_function(SHOWS, arg=selector, timeout=PATIENCE)
        seconds = time.perf_counter() - started
        tab.close()
    return seconds


def start(browser: Any, folder: Path) -> None:
    bare = min(time_to_show(browser, folder, bare_command(folder), ".bx-finding") for _ in range(3))
    ours = min(time_to_show(browser, folder, OURS, ".node") for _ in range(3))
    print(f"\nCommand to first network: {duration(ours)}, {ours / bare:.2f}× a bare page's {duration(bare)}")


def compile_(browser: Any, folder: Path) -> None:
    seconds = time_to_show(browser, folder, OURS, ".node", NUMBA_CACHE_DIR=str(folder / "cache"))
    print(f"\nFirst start, with nothing compiled, to first network: {duration(seconds)}")


def main() -> None:
    parts = {"sliders": sliders, "start": start, "compile": compile_}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for name in sys.argv[1:] or parts:
            parts[name](browser, Path(folder))


if __name__ == "__main__":
    main()
