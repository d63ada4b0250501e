"""A closed tab's data is freed, though no other tab comes or goes."""

import time

from tests.browser.driver import ROOT, Tab, serve

WATCHED_APP = """
import weakref

import streamlit as st

from bnexplore.ui.privacy import private_server
from bnexplore.ui.shell import run_page
from bnexplore.ui.state import workspace


def main():
    weakref.finalize(workspace().source.frame, print, "table freed", flush=True)
    weakref.finalize(workspace().computations.table, print, "columns freed", flush=True)
    run_page()


app = st.App(main, lifespan=private_server)
"""


def test_a_closed_tabs_table_is_freed(browser, tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED_APP)
    (tmp_path / ".streamlit").symlink_to(ROOT / ".streamlit")
    flags = ["--server.headless=true", "--server.disconnectedSessionTTL=1", "--server.port"]
    with serve(tmp_path, ["-m", "streamlit", "run", "watched.py", *flags]) as server:
        tab = Tab(browser, server.url).visit().go_to("Compare")
        assert "freed" not in server.log
        tab.close()
        for _ in range(400):
            if server.log.count("table freed") and server.log.count("columns freed"):
                break
            time.sleep(0.1)
        assert "table freed" in server.log
        assert "columns freed" in server.log
