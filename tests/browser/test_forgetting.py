"""A tab's work outlives a reload and a break, and no longer than the tab. Minutes are shortened to seconds."""

from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE, ROOT, Tab, serve
from tests.browser.relay import Relay
from tests.browser.test_upload import as_csv, study, upload

WATCHED_APP = """
import weakref
from pathlib import Path

import streamlit as st

from bnexplore.ui import privacy, tab
from bnexplore.ui.session import has_session, session
from bnexplore.ui.shell import run_page

privacy._SWEEP_SECONDS = 0.5
end_closed_tabs = privacy.end_closed_tabs


def sweep(server):
    print("swept", flush=True)
    for token, deadline in list(tab._deadlines.items()):
        if Path("hurry").exists():
            tab._deadlines[token] = deadline - tab.RETURN_SECONDS
    return end_closed_tabs(server)


privacy.end_closed_tabs = sweep


def main():
    for table in session().files.values() if has_session() else ():
        weakref.finalize(table.study.frame, print, "frame freed:", table.study.title, flush=True)
        weakref.finalize(table.study.table, print, "columns freed:", table.study.title, flush=True)
    table = None
    files = st.runtime.get_instance()._uploaded_file_mgr.file_storage
    print("uploads held:", sum(map(len, files.values())), flush=True)
    run_page()


app = st.App(main, lifespan=privacy.private_server, routes=tab.ROUTES)
"""


@contextmanager
def watched(folder, *flags):
    (folder / "watched.py").write_text(WATCHED_APP)
    (folder / ".streamlit").symlink_to(ROOT / ".streamlit")
    with serve(
        folder, ["-m", "streamlit", "run", "watched.py", "--server.headless=true", *flags, "--server.port"]
    ) as it:
        yield it
    assert "Traceback" not in it.log


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with watched(tmp_path_factory.mktemp("watched")) as running:
        yield running


@contextmanager
def hurrying(server):
    """The two minutes in which a page may come back pass at the next sweep."""
    (server.folder / "hurry").touch()
    try:
        yield
    finally:
        (server.folder / "hurry").unlink()


def until(page, condition):
    """The waits are the browser's, so that it goes on sending what it has to."""
    for _ in range(PATIENCE // 300):
        if condition():
            return
        page.wait_for_timeout(100)
    raise TimeoutError


def is_freed(server, name):
    return f"frame freed: {name}" in server.log and f"columns freed: {name}" in server.log


def start_work(tab, name):
    upload(tab, name, as_csv(study())).select("Outcome", "fever").go_to("Knowledge", "Data")
    return tab.select("First variable", "smoker").select("Second variable", "cough").click("Add")


def expect_work(page, name):
    expect(page.get_by_role("combobox", name="Data set")).to_have_value(name, timeout=PATIENCE)
    expect(page.get_by_role("combobox", name="Outcome")).to_have_value("fever")
    expect(page.get_by_text("smoker must point to cough")).to_be_visible()
    assert page.url.endswith("/knowledge")


def test_a_reload_keeps_the_work_a_duplicate_goes_its_own_way_and_closing_frees_both(open_tab, server):
    tab, asked = start_work(open_tab("upload"), "reloaded.csv"), []
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    for _ in range(2):
        tab.page.reload()
        expect_work(tab.page, "reloaded.csv")
    assert "beforeunload" in asked  # It might have been closing.

    with tab.context.expect_page() as opened:
        tab.page.evaluate("void open(location.href)")  # It copies sessionStorage, as Duplicate does.
    expect_work(twin := opened.value, "reloaded.csv")
    twin.get_by_role("button", name="Remove").click()
    expect(twin.get_by_text("smoker must point to cough")).to_have_count(0)
    tab.page.reload()
    expect_work(tab.page, "reloaded.csv")

    assert "uploads held: 1" not in server.log
    assert "freed: reloaded.csv" not in server.log
    with hurrying(server):
        twin.close()
        tab.page.close()
        until(tab.context.new_page(), lambda: is_freed(server, "reloaded.csv"))


def test_a_button_frees_a_table_and_asks_first_if_edits_would_go(open_tab, server):
    tab = start_work(open_tab("upload"), "closed.csv").go_to("Findings").click("Close this table")
    assert "freed: closed.csv" not in server.log
    assert tab.click("Close without saving").finding == "Open the table from your own study."
    until(tab.page, lambda: is_freed(server, "closed.csv"))


def test_a_break_keeps_the_work_and_after_a_restart_the_page_says_that_it_is_gone(browser, server, tmp_path):
    def connection(state):
        tab.page.locator(f"[data-test-connection-state={state}]").wait_for(state="attached", timeout=PATIENCE)

    with closing(Relay(server)) as relay, closing(Tab(browser, relay.url)) as tab:
        start_work(tab.visit("upload"), "broken.csv")
        relay.cut()
        connection("PINGING_SERVER")
        with hurrying(server):
            sweeps = server.log.count("swept")
            until(tab.page, lambda: server.log.count("swept") > sweeps + 2)
        relay.lead_to(server)
        connection("CONNECTED")
        expect_work(tab.go_to("Compare").go_to("Knowledge", "Data").page, "broken.csv")

        with watched(tmp_path, "--server.disconnectedSessionTTL=1") as restarted:
            relay.cut()
            connection("PINGING_SERVER")
            relay.lead_to(restarted)
            connection("CONNECTED")
            for look in (lambda: tab.start_page("Report"), tab.page.reload):
                look()
                expect(tab.page.locator(".bx-finding")).to_have_text("The work in this tab is gone.", timeout=PATIENCE)
                assert "heart" not in tab.settle().page.locator("body").inner_text().lower()
            upload(tab.click("Open your file or saved study"), "again.csv", as_csv(study()))
            assert "restarted" not in tab.text

            relay.cut()  # for longer than this server's limit
            until(tab.page, lambda: is_freed(restarted, "again.csv"))
            relay.lead_to(restarted)
            connection("CONNECTED")
            expect(tab.start_page("Compare").page.locator(".bx-finding")).to_contain_text("is gone", timeout=PATIENCE)
            tab.click("Look at an example instead")
            expect(tab.page.get_by_role("combobox", name="Data set")).to_have_value("Heart disease")
