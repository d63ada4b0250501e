"""The wheel holds all that the dashboard and the report need, and runs from a read-only folder with a space."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import ROOT, Tab, serve


def test_the_wheel_runs_outside_the_checkout(browser, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site packages"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    installed = sorted(site.rglob("*"))
    environment = {"PYTHONPATH": f"{site}{os.pathsep}{tmp_path}", "PYTHONDONTWRITEBYTECODE": "1"}

    def python(*arguments):
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=os.environ | environment, text=True
        )

    assert Path(python("-c", "from bnexplore.paths import ASSETS; print(ASSETS, end='')")).is_relative_to(site)
    python("-m", "bnexplore", "report", "heart", "--out", "report")
    assert next((tmp_path / "report").glob("*.pdf")).read_bytes().startswith(b"%PDF")
    with serve(tmp_path, ["-m", "bnexplore", "--no-browser", "--port"], **environment) as server:
        tab = Tab(browser, server.url).visit()
        expect(tab.page.locator(".node")).to_have_count(12)
        assert "What it doesn't prove" in tab.go_to("Guide", "Learn").text
        tab.close()
    assert sorted(site.rglob("*")) == installed  # Nothing needs to write there.
