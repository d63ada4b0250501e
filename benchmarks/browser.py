"""The dashboard in Chromium, as multiples of a bare Streamlit page's times in the same run.

python -m benchmarks.browser [sliders] [start] [compile] [pages] [INPUT ...]

`pages` uploads each input of benchmarks/inputs.py, and times every page and a download. An input alone implies it.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.inputs import table
from benchmarks.timing import duration, print_header, print_row
from tests.browser.driver import PATIENCE, Server, Tab, launch_chromium, serve

OURS = ["-m", "bnexplore", "--no-browser", "--port"]
BARE_PAGE = """
import numba, pandas, streamlit as st
st.html(f'<h1 class="bx-finding">{st.sidebar.slider("Bins", 2, 20, 3)}</h1>')
"""
PAGES = ["compare", "stability", "posterior", "sensitivity", "data"]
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

INPUTS = ["heart", "alarm:100000", "random-300-3-2:1000"]
# The section of the navigation bar, and the title.
TOUR = [("", title) for title in ("Compare", "Stability", "Posterior", "Sensitivity", "Report")]
TOUR += [("Data", title) for title in ("Table and bins", "Variables", "Knowledge")]
LONGEST_WAIT, LONGEST_FIRST_WAIT = 8, 30  # seconds for a page, after which its own estimate stands in
# From the next request to the first drawing (or, on a page with none, the end of the run), and to the end of the run.
PAGE_STOPWATCH = """(longest) => { window.stopwatch = new Promise((resolve) => {
    const drawings = () => [...document.querySelectorAll('[data-testid=stMain] div')].flatMap((it) => [
        it.shadowRoot?.querySelector('.node'), it.matches('.js-plotly-plot') && it.querySelector('svg'),
    ]).filter(Boolean);
    const [old, send] = [new Set(drawings()), WebSocket.prototype.send];
    const notice = () => document.querySelector('.st-key-progress')?.textContent;
    let sent, first, ran, ended, estimate, stale = notice();
    WebSocket.prototype.send = function (message) { sent ??= performance.now(); send.call(this, message); };
    const state = document.querySelector('[data-test-script-state]');
    const watch = new MutationObserver(() => { ran = sent; ended = undefined; });
    watch.observe(state, { attributeFilter: ['data-test-script-state'] });
    const timer = setInterval(() => {
        const now = performance.now();
        if (sent && !first && drawings().some((it) => !old.has(it))) first = now;
        if (notice() !== stale) stale = undefined;
        if (!stale && ran) estimate ??= notice()?.match(/will take about ([^.]+)/)?.[1];
        if (ran && state.dataset.testScriptState === 'notRunning') ended ??= now;
        if (!(now - ended > 300 || (!ended && now - sent > 1000 * longest))) return;
        clearInterval(timer);
        watch.disconnect();
        WebSocket.prototype.send = send;
        const times = [first ?? ended, ended && Math.max(ended, first ?? 0)];
        resolve([...times.map((time) => time ? (time - sent) / 1000 : null), estimate ?? '']);
    }, 25);
}); }"""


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


def times_to_show(browser: Any, folder: Path, command: list[str], *selectors: str, **environment: str) -> list[float]:
    started, seconds = time.perf_counter(), []
    with serve(folder, command, **environment) as server:
        tab = Tab(browser, server.url)
        tab.page.goto(server.url, wait_until="commit")
        for selector in selectors:
            tab.page.wait_for_function(SHOWS, arg=selector, timeout=PATIENCE)
            seconds.append(time.perf_counter() - started)
        tab.close()
    return seconds


def start(browser: Any, folder: Path) -> None:
    bare = min(times_to_show(browser, folder, bare_command(folder), ".bx-finding")[0] for _ in range(3))
    ours = min(times_to_show(browser, folder, OURS, ".node")[0] for _ in range(3))
    print(f"\nCommand to first network: {duration(ours)}, {ours / bare:.2f}× a bare page's {duration(bare)}")


def compile_(browser: Any, folder: Path) -> None:
    network, verdicts = times_to_show(browser, folder, OURS, ".node", ".bx-card", NUMBA_CACHE_DIR=str(folder / "cache"))
    print(f"\nFirst start, with nothing compiled: {duration(network)} to a network, {duration(verdicts)} to verdicts")


def as_csv(spec: str, folder: Path) -> Path:
    table(spec).to_csv(path := folder / f"{spec.replace(':', '-')}.csv", index=False)
    return path


def choose_outcome(tab: Tab) -> None:
    """The first column."""
    box = tab.page.get_by_role("combobox", name="Outcome").first
    box.click()
    tab.page.get_by_role("option").first.click()
    tab.settle()


def page_times(tab: Tab, title: str, section: str = "") -> tuple[float | None, float | None, str]:
    """To the first drawing and to the whole page, None if longer than we wait, and the page's own estimate."""
    tab.page.evaluate(PAGE_STOPWATCH, LONGEST_FIRST_WAIT if title == "Findings" else LONGEST_WAIT)
    tab.start_page(title, section)
    return tab.page.evaluate("window.stopwatch")


def tour(browser: Any, server: Server, path: Path) -> Iterator[tuple[str, float | None, float | None, str]]:
    """What if comes last, since it needs an outcome."""
    tab = Tab(browser, server.url).visit("upload")
    started = time.perf_counter()
    tab.upload(path)
    reading = time.perf_counter() - started
    first, whole, estimate = page_times(tab.settle(), "Findings")
    yield "Upload to first network", first and reading + first, whole and reading + whole, estimate
    if whole:
        started = time.perf_counter()
        tab.page.locator(".st-key-findings-menu button").first.click()
        tab.download(tab.page.get_by_role("button", name="PDF", exact=True))
        seconds = time.perf_counter() - started
        yield "Menu and PDF of the network", seconds, seconds, ""
        tab.page.keyboard.press("Escape")
        tab.settle()
    for section, title in TOUR:
        yield title, *page_times(tab, title, section)
    choose_outcome(tab)
    yield "What if", *page_times(tab, "What if")
    tab.close()


def pages(browser: Any, folder: Path, inputs: Sequence[str]) -> None:
    print_header("Input", "Step", "To the drawing", "To the whole page", "The page's estimate")
    with serve(folder, OURS) as server:
        Tab(browser, server.url).visit().close()  # Start-up is timed apart.
        for spec in inputs:
            for step, *times, estimate in tour(browser, server, as_csv(spec, folder)):
                print_row(spec, step, *(duration(it) if it else "not waited for" for it in times), estimate)
            server.wait_until_idle()
        assert "File " not in server.log, server.log


def main(arguments: Sequence[str]) -> None:
    parts: dict[str, Any] = {"sliders": sliders, "start": start, "compile": compile_, "pages": None}
    inputs = [argument for argument in arguments if argument not in parts]
    parts["pages"] = partial(pages, inputs=inputs or INPUTS)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for name in dict.fromkeys(it if it in parts else "pages" for it in arguments or parts):
            parts[name](browser, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
