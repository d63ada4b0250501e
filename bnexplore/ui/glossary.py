"""The guide's words, for a page that can't avoid a paper's terms."""

import re
from collections.abc import Iterable

import streamlit as st

from bnexplore.core.paths import DASHBOARD
from bnexplore.ui.text import bullets

GUIDE = (DASHBOARD / "docs" / "guide.md").read_text("utf-8")
_MEANINGS = dict(re.findall(r"^\| (.+) \| (.+) \|$", GUIDE.partition("## Words from the papers")[2], re.MULTILINE)[1:])


def explain_terms(texts: Iterable[str]) -> None:
    """Lists those of the papers' terms that occur in `texts`."""
    text = " ".join(texts)
    used = [term for term in _MEANINGS if re.search(rf"\b({term.replace(', ', '|')})s?\b", text, re.IGNORECASE)]
    if used:
        with st.expander("What the paper's terms mean", type="compact"):
            bullets(f"{term}: {_MEANINGS[term]}." for term in used)
