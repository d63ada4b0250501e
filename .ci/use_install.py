"""Uses an installed `bnexplore` command from an empty folder: a report, then the dashboard in a browser."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driver import PATIENCE, Tab, launch_chromium, serve

_BECOME = ["-c", "import os, sys; os.execv(sys.argv[1], sys.argv[1:])"]


def write_report(command: str, folder: Path) -> None:
    arguments = [command, "report", "pima", "--resamples", "20", "--out", "my report"]
    subprocess.run(arguments, cwd=folder, env=os.environ | {"PYTHONPATH": ""}, check=True)
    assert (folder / "my report" / "report.pdf").read_bytes().startswith(b"%PDF")


def open_dashboard(command: str, folder: Path) -> None:
    starting = serve(folder, [*_BECOME, command, "--no-browser", "--port"], PYTHONPATH=str(folder))
    with starting as server, sync_playwright() as playwright:
        tab = Tab(launch_chromium(playwright), server.url)
        tab.page.set_default_timeout(PATIENCE)
        tab.visit()
        tab.page.locator(".node").first.wait_for()
        tab.page.goto(f"{server.url}/guide")
        tab.page.get_by_text("doesn't prove").first.wait_for()
        assert tab.outside_requests == tab.script_errors == server.outside_connections == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="my documents ") as name:
        write_report(sys.argv[1], Path(name))
        open_dashboard(sys.argv[1], Path(name))
    print("The install writes a report and shows the dashboard.")
