"""Ways on from a page, so that none is a dead end."""

import streamlit as st

from bnexplore.ui.shell import page_path


def page_link(page: str, label: str) -> None:
    if st.button(label, type="tertiary", icon=":material/arrow_forward:"):
        st.switch_page(page_path(page))
