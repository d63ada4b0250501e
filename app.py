"""The dashboard's entry: `streamlit run app.py`."""

import streamlit as st

from bnexplore.ui.privacy import private_server
from bnexplore.ui.shell import run_page
from bnexplore.ui.tab import ROUTES


def main() -> None:
    run_page()


# With a plain script, a deep link to a fresh server would run the page without the sidebar.
app = st.App(main, lifespan=private_server, routes=ROUTES)
