"""What surrounds every page: navigation, the sidebar, progress, and a sentence in place of a traceback."""

import sys
import traceback
from collections.abc import Callable

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.paths import ASSETS
from bnexplore.ui.address import keep_in_address
from bnexplore.ui.controls import page_path
from bnexplore.ui.progress import showing_progress
from bnexplore.ui.session import session
from bnexplore.ui.sidebar import sidebar
from bnexplore.ui.text import problem

# Section -> script in pages/ -> title. The first page is the landing page.
PAGES = {
    "": {
        "findings": "Findings",
        "compare": "Compare",
        "stability": "Stability",
        "posterior": "Posterior",
        "sensitivity": "Sensitivity",
        "what_if": "What if",
        "report": "Report",
    },
    "Data": {"upload": "Your file", "data": "Table and bins", "variables": "Variables", "knowledge": "Knowledge"},
    "Learn": {"guide": "Guide", "simulation": "Simulation", "reproduce": "Published studies"},
}
_FAULT = (
    "This page failed because of a fault in bnexplore. Your data and settings are intact, and the other pages still "
    "work. The terminal that started it has the details."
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
    framed(page.run)


def framed(run: Callable[[], object]) -> None:
    tab = session()
    with showing_progress(tab.jobs, tab.pace):
        try:
            keep_in_address(tab)
            with st.sidebar:
                sidebar(tab)
            run()
        except InputError as error:
            problem(str(error))
        except Exception as error:
            # An exception's message may quote patients' data, so the log gets only its kind and place.
            print(type(error).__name__, "in", *traceback.format_tb(error.__traceback__), file=sys.stderr)
            st.container(key="fault").error(_FAULT)
        finally:
            tab.end_run()
