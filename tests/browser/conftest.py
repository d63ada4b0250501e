"""A real server and a real Chromium. Every test fails on a request to the outside or an exception on the page."""

import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import ROOT, Tab, launch_chromium, serve


@pytest.fixture(scope="session")
def compiled():
    """So that no wait for a page, which has a time limit, is a wait for the compiler."""
    subprocess.run([sys.executable, "-m", "bnexplore.warm_up"], cwd=ROOT, check=True)


@pytest.fixture(scope="session")
def server(tmp_path_factory, compiled):
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert running.outside_connections == []


@pytest.fixture(scope="session")
def browser(compiled):
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def open_tab(server, browser):
    """`open_tab("compare")` opens that page in a new tab and waits until it is drawn."""
    tabs = []

    def open_(path="", **options):
        tabs.append(Tab(browser, server.url, **options).visit(path))
        return tabs[-1]

    yield open_
    for tab in tabs:
        tab.close()
        assert tab.outside_requests == []
        assert tab.script_errors == []
