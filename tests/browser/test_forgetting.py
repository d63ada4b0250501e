"""A replaced upload and a closed tab's data are freed, though no other tab comes or goes."""

import time

from tests.browser.driver import ROOT, Tab, serve

WATCHED_APP = """
import weakref

import streamlit as st

from bnexplore.ui.privacy import private_server
from bnexplore.ui.shell import run_page
from bnexplore.ui.session import session


def main():
    frame = session().study.frame
    weakref.finalize(frame, print, "table freed", len(frame), flush=True)
    weakref.finalize(session().study.table, print, "columns freed", len(frame), flush=True)
    files = st.runtime.get_instance()._uploaded_file_mgr.file_storage
    print("uploads held:", sum(map(len, files.values())), flush=True)
    run_page()


app = st.App(main, lifespan=private_server)
"""


def test_a_closed_tabs_table_is_freed(browser, tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED_APP)
    (tmp_path / ".streamlit").symlink_to(ROOT / ".streamlit")
    flags = ["--server.headless=true", "--server.disconnectedSessionTTL=1", "--server.port"]
    with serve(tmp_path, ["-m", "streamlit", "run", "watched.py", *flags]) as server:
        tab = Tab(browser, server.url).visit("upload")
        for name in ("heart", "pima"):
            tab.upload(ROOT / "bnexplore" / "data" / "examples" / f"{name}.csv").settle()
        tab.go_to("Compare")
        assert "uploads held: 0" in server.log
        assert "uploads held: 1" not in server.log
        assert "freed 768" not in server.log
        tab.close()
        for _ in range(400):
            if server.log.count("table freed 768") and server.log.count("columns freed 768"):
                break
            time.sleep(0.1)
        assert "table freed 768" in server.log
        assert "columns freed 768" in server.log
