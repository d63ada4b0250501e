"""What Streamlit would do with the network, or with a closed tab's data, that no configuration option changes."""

import asyncio
import ctypes
import gc
import platform
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import pyarrow
import streamlit as st
from streamlit import net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile

from bnexplore.core.tasks import on_cluster
from bnexplore.ui.session import closed_tables, widget_value
from bnexplore.ui.tab import is_over

_SWEEP_SECONDS = 10


@asynccontextmanager
async def private_server(app: object) -> AsyncIterator[None]:
    """The lifespan of the app."""
    # Streamlit asks a web service for this machine's address when a page from elsewhere tries to connect.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    gc.freeze()  # Collections then skip the imported code, and so hold up the tabs for less time.
    sweeping = asyncio.create_task(_sweep())
    sweeping.add_done_callback(lambda task: task.cancelled() or task.result())  # A failure goes to the log.
    try:
        yield
    finally:
        sweeping.cancel()


def take_upload(key: str) -> UploadedFile | None:
    """The file in an uploader that won't be shown again. Streamlit would keep its copy until the tab closes."""
    upload, run = widget_value(key), get_script_run_ctx()
    if not isinstance(upload, UploadedFile):  # There is none, or it has been taken.
        return None
    if run:
        run.uploaded_file_mgr.remove_file(run.session_id, upload.file_id)  # type: ignore[attr-defined]
    return upload


def where_it_runs() -> str:
    """Where a user's table goes, which depends on how the dashboard was started."""
    local = urlsplit(st.context.url or "").hostname in (None, "localhost", "127.0.0.1", "::1")
    place = "this computer" if local else "the server that you opened"
    return (
        f"Runs on {place} and on a cluster, which gets the table."
        if on_cluster()
        else f"Runs on {place}. No data leaves it."
    )


async def _sweep() -> None:
    server: Any = runtime.get_instance()
    # Streamlit drops a download once any two pages have run: too soon in a busy server, and never in an idle one.
    drop_old_downloads = server.media_file_mgr.remove_orphaned_files
    server.media_file_mgr.remove_orphaned_files = lambda: None
    allocations = gc.get_count()
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        closed = end_closed_tabs(server)
        drop_old_downloads()
        # A stopped job may let go of a closed table only after the last page has run.
        if closed or closed_tables or gc.get_count()[1:] != allocations[1:]:
            _give_memory_back()
            allocations = gc.get_count()


def end_closed_tabs(server: Any) -> bool:
    """And those whose time to reconnect is up, which Streamlit would drop only when the next tab disconnects."""
    sessions = server._session_mgr
    ended = [info.session for _, info in sessions._session_storage._cache.expire()]
    every = [info.session for info in sessions.list_sessions()]
    ended += [it for it in every if is_over(it.id, server.is_active_session(it.id))]
    for session in ended:
        server.close_session(session.id)
        session.shutdown()
        # The server's main loop may still hold the last session that it served.
        session._session_state = SessionState()
        session._fragment_storage.clear()
    return bool(ended)


def _give_memory_back() -> None:
    """A finished page is a cycle of references, and Arrow's and Linux's allocators keep what has been freed."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
