"""Starting the dashboard."""

import shutil
from http.client import HTTPConnection

import psutil
import pytest
from playwright.sync_api import expect

from bnexplore.core import jit
from tests.browser.driver import PATIENCE, Tab, serve
from tests.test_layers import SOURCES

COMMAND = ["-m", "bnexplore", "--no-browser", "--port"]


def listening_on(server):
    return {it.laddr.ip for it in psutil.Process(server.process.pid).net_connections() if it.status == "LISTEN"}


def handshake(server, host, origin):
    """The status with which our own server, on loopback, answers a browser that sends these names."""
    connection = HTTPConnection(server.url.removeprefix("http://"))
    headers = {"Host": host, "Origin": f"http://{origin}", "Connection": "Upgrade", "Upgrade": "websocket"}
    headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
    connection.request("GET", "/_stcore/stream", headers=headers)
    return connection.getresponse().status


def test_streamlit_run_listens_on_loopback_only(server):
    assert listening_on(server) == {"127.0.0.1"}


def test_the_first_start_says_that_it_compiles_and_the_second_does_not_compile(browser, tmp_path):
    """Only one search is left to compile. All of them take minutes on a core that is shared."""
    for name in set(map(jit._fingerprint, SOURCES)) - {jit._fingerprint("bnexplore.search.ges")}:
        if (jit._CACHE / name).is_dir():
            shutil.copytree(jit._CACHE / name, tmp_path / "cache" / name)
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for first in (True, False):
        before = set(tmp_path.rglob("*.nbc"))
        with serve(tmp_path, COMMAND, **cache) as server:
            tab = Tab(browser, server.url)
            tab.page.goto(f"{server.url}/compare")  # A deep link must get the sidebar too.
            if first:
                expect(tab.page.get_by_text("First start: compiling")).to_be_visible(timeout=PATIENCE)
            expect(tab.page.locator(".panel")).to_have_count(16, timeout=PATIENCE)
            expect(tab.settle().page.get_by_role("slider", name="Bins")).to_be_attached()
            expect(tab.page.get_by_text("First start")).to_have_count(0)
            assert (set(tmp_path.rglob("*.nbc")) != before) == first
            assert listening_on(server) == {"127.0.0.1"}
            assert (tab.outside_requests, server.outside_connections) == ([], [])
            tab.close()


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [("127.0.0.1", "127.0.0.1", 101), ("127.0.0.1", "other.example", 403), ("other.example", "other.example", 403)],
)
def test_a_page_from_elsewhere_is_refused_without_a_look_up(server, host, origin, status):
    assert handshake(server, host, origin) == status
    assert server.outside_connections == []


def test_a_proxys_name_is_admitted_when_it_is_given(tmp_path):
    with serve(tmp_path, ["-m", "bnexplore", "--public-name", "bn.example", "--no-browser", "--port"]) as server:
        assert [handshake(server, name, name) for name in ("bn.example", "other.example")] == [101, 403]
        assert listening_on(server) == {"127.0.0.1"}
