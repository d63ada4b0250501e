"""Ties a session to its browser tab, for as long as the tab is open.

Streamlit keeps a session through a break in the connection (`disconnectedSessionTTL`), but starts another after a
reload, and can't tell a break from a closed tab. So the tab holds a token by which it finds its session again, and
says when its page goes.
"""

import time
from hashlib import sha256
from math import inf
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bnexplore.core.paths import ASSETS
from bnexplore.ui.address import address_of, arrive
from bnexplore.ui.session import FIRST_EXAMPLE, Session, has_session, session, use_session, widget_value

RETURN_SECONDS = 120.0  # in which a page that has gone may come back, as it does in a reload
_LEAVING, _KEY = "/_bnexplore/leaving", "tab"
_JS = (ASSETS / "tab.js").read_text("utf-8")

_sessions: WeakValueDictionary[str, Session] = WeakValueDictionary()  # by token. Streamlit keeps them alive.
_deadlines: dict[str, float] = {}  # by the token of a page that has gone


def attach_to_tab() -> None:
    """A page's first run only asks the tab for its earlier token. The answer starts the second."""
    run = get_script_run_ctx()
    token = _token(run.session_id if run else "")
    earlier = (widget_value(_KEY) or {}).get("earlier") or {}
    if not has_session() and earlier.get("asked") == token:
        use_session(_resumed(earlier))
    data: dict[str, Any] = {"token": token, "asking": not has_session(), "leaving": _LEAVING}
    if has_session():
        _sessions[token] = tab = session()
        data |= {"has_work": tab.has_work, "unsaved": any(table.has_much_to_lose for table in tab.tables.values())}
    st.components.v2.component("bnexplore_tab", js=_JS)(key=_KEY, data=data, on_earlier_change=lambda: None)
    if not has_session():
        st.stop()


def _resumed(earlier: dict[str, Any]) -> Session:
    token, address = str(earlier.get("token")), st.query_params.to_dict()
    found = _sessions.get(token)
    if found and earlier.get("left"):
        _sessions.pop(token, None)
        _deadlines[token] = -inf
    elif found:  # The other tab is still open.
        found = found.copy()
    if found is None or not (found.has_work or address == address_of(found)):
        arrive(tab := Session(), address)
        tab.lost = found is None and bool(earlier.get("has_work"))
        return tab
    if address and address != address_of(found):  # The user has followed a link.
        arrive(found, {"example": FIRST_EXAMPLE, **address} if found.study.card else address)
    return found


def is_over(session_id: str, connected: bool) -> bool:
    """Whether the page of this Streamlit session has gone for good. It says so only once."""
    token = _token(session_id)
    if _deadlines.get(token, inf) > time.monotonic():
        return not connected and token not in _sessions
    del _deadlines[token]
    return True


def _token(session_id: str) -> str:
    """As hard to guess as Streamlit's id, which is in the address of every upload."""
    return sha256(session_id.encode()).hexdigest()


async def _leaving(request: Request) -> Response:
    token = b""
    async for part in request.stream():
        token = (token + part)[:64]
    if (text := token.decode(errors="replace")) in _sessions:
        _deadlines[text] = time.monotonic() + RETURN_SECONDS
    return Response(status_code=204)


ROUTES = [Route(_LEAVING, _leaving, methods=["POST"])]
