"""How to read the figures, and what they don't prove."""

import streamlit as st

from bnexplore.ui.published import GUIDE
from bnexplore.ui.text import finding

finding("A network shows which variables stay linked after allowing for the others.")
st.container(width=820).markdown(GUIDE)
