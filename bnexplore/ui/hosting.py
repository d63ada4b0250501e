"""Where a user's table goes, which depends on how the dashboard was started."""

from urllib.parse import urlsplit

import streamlit as st

from bnexplore.core.tasks import on_cluster


def where_it_runs() -> str:
    local = urlsplit(st.context.url or "").hostname in (None, "localhost", "127.0.0.1", "::1")
    place = "this computer" if local else "the server that you opened"
    return (
        f"Runs on {place} and on a cluster, which gets the table."
        if on_cluster()
        else f"Runs on {place}. No data leaves it."
    )
