"""What the dashboard assumes of Streamlit beyond its documented interface."""

import asyncio
import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.state import SessionState

from bnexplore.core.paths import DASHBOARD
from bnexplore.ui.privacy import end_closed_tabs


def test_no_later_streamlit_than_this_one_is_allowed():
    major, minor = map(int, st.__version__.split(".")[:2])
    required = tomllib.loads((DASHBOARD / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    assert next(it for it in required if it.startswith("streamlit")).endswith(f",<{major}.{minor + 1}")


def test_the_private_attributes_are_where_the_clean_up_looks_for_them(monkeypatch):
    monkeypatch.setattr(Runtime, "_instance", None)
    files = MemoryUploadedFileManager("/upload")

    async def use_a_server():
        server = Runtime(RuntimeConfig(str(DASHBOARD / "app.py"), MemoryMediaFileStorage("/media"), files))
        await server.start()
        staying, leaving = (server.connect_session(Mock(), {}) for _ in range(2))
        session = server._session_mgr.get_session_info(leaving).session
        state = session._session_state  # Setting an attribute that has moved would pass in silence.
        assert isinstance(state, SessionState)
        assert session.session_state is state
        assert not end_closed_tabs(server)
        server.disconnect_session(leaving)
        assert end_closed_tabs(server)
        assert session.session_state is not state
        assert [info.session.id for info in server._session_mgr.list_sessions()] == [staying]
        assert callable(server.media_file_mgr.remove_orphaned_files)
        server.close_session(staying)
        server.stop()
        await server.stopped

    with ThreadPoolExecutor() as thread:  # After a browser test, this thread is in Playwright's event loop.
        thread.submit(asyncio.run, use_a_server()).result()
    assert all(map(callable, [files.remove_file, net_util.get_external_ip, net_util.get_internal_ip]))
    assert "spool_max_size" in MultiPartParser.on_headers_finished.__code__.co_names


def test_one_module_touches_the_session_state():
    sources = [*(DASHBOARD / "bnexplore").rglob("*.py"), *(DASHBOARD / "pages").glob("*.py"), DASHBOARD / "app.py"]
    assert [it.name for it in sources if re.search(r"\bsession_state\b", it.read_text("utf-8"))] == ["session.py"]


def test_a_break_of_twelve_hours_is_allowed_for():
    config = tomllib.loads((DASHBOARD / ".streamlit" / "config.toml").read_text("utf-8"))
    assert config["server"]["disconnectedSessionTTL"] == 12 * 3600
