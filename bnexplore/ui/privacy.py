"""What Streamlit would do with the network, or with a closed tab's data, that no configuration option changes."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from streamlit import net_util, runtime
from streamlit.runtime.state import SessionState

_SWEEP_SECONDS = 10


@asynccontextmanager
async def private_server(app: object) -> AsyncIterator[None]:
    """The lifespan of the app."""
    # Streamlit asks a web service for this machine's address when a page from elsewhere tries to connect.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    sweeping = asyncio.create_task(_forget_closed_tabs())
    try:
        yield
    finally:
        sweeping.cancel()


async def _forget_closed_tabs() -> None:
    """Streamlit drops a session whose time to reconnect is up only when the next tab closes."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        sessions: Any = runtime.get_instance()._session_mgr
        expired = sessions._session_storage._cache.expire()
        for _, info in expired:
            info.session.shutdown()
            # The server's main loop may still hold the last session that it served.
            info.session._session_state = SessionState()
            info.session._fragment_storage.clear()
        if expired:
            gc.collect()
