"""What surrounds every page: navigation, the sidebar, progress, and a sentence in place of a traceback."""

import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.paths import ASSETS
from bnexplore.ui.address import keep_in_address
from bnexplore.ui.controls import page_path
from bnexplore.ui.progress import showing_progress
from bnexplore.ui.session import session
from bnexplore.ui.sidebar import sidebar
from bnexplore.ui.tab import attach_to_tab
from bnexplore.ui.text import finding, problem, say

# Section -> script in pages/ -> title. The first page is the landing page.
PAGES = {
    "": {
        "findings": "Findings",
        "effect": "Effect",
        "compare": "Compare",
        "stability": "Stability",
        "posterior": "Posterior",
        "sensitivity": "Sensitivity",
        "what_if": "What if",
        "validate": "Second table",
        "report": "Report",
    },
    "Data": {"upload": "Your file", "data": "Table and bins", "variables": "Variables", "knowledge": "Knowledge"},
    "Learn": {"guide": "Guide", "simulation": "Simulation", "reproduce": "Published studies"},
}
_FAULT = (
    "This page failed because of a fault in bnexplore. Your data and settings are intact, and the other pages still "
    "work. The terminal that started it has the details."
)
_GONE = (
    "bnexplore holds your table and edits in memory only. They go when it is restarted, when the tab has been closed "
    "for two minutes, or when it has been out of touch for 12 hours. Your own file is untouched."
)
_ICON, _LOGO, _STYLE = ((ASSETS / name).read_text("utf-8") for name in ("icon.svg", "logo.svg", "style.css"))


def run_page() -> None:
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=250)
    sections = {
        section: [st.Page(page_path(name), title=title) for name, title in pages.items()]
        for section, pages in PAGES.items()
    }
    page = st.navigation(sections, position="top")
    st.logo(_LOGO, icon_image=_ICON)
    st.html(f"<style>{_STYLE}</style>")
    attach_to_tab()
    name = next(name for pages in PAGES.values() for name, title in pages.items() if title == page.title)
    framed(partial(_say_work_is_gone, page) if session().lost else page.run, name)


def _say_work_is_gone(page: Any) -> None:
    """An example in its place could be taken for the user's own results."""
    if page.title == PAGES["Data"]["upload"]:
        problem(_GONE)
        page.run()
        return
    finding("The work in this tab is gone.")
    say(_GONE)
    with st.container(horizontal=True):
        if st.button("Open your file or saved study", type="primary"):
            st.switch_page(page_path("upload"))
        st.button("Look at an example instead", on_click=session().choose, args=(session().chosen,))


def framed(run: Callable[[], object], page: str) -> None:
    tab = session()
    with showing_progress(tab.jobs, tab.pace):
        try:
            keep_in_address(tab)
            if not tab.lost:
                with st.sidebar:
                    sidebar(tab, page)
            run()
        except InputError as error:
            problem(str(error))
        except Exception as error:
            # An exception's message may quote patients' data, so the log gets only its kind and place.
            print(type(error).__name__, "in", *traceback.format_tb(error.__traceback__), file=sys.stderr)
            st.container(key="fault").error(_FAULT)
        finally:
            tab.end_run()
