"""The link that the user picked last, in a network, a box or a table. Every page follows it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from bnexplore.ui.controls import synced_choice

Pair = tuple[str, str]
_PICKED = "picked.link"


def pick_link(*pair: str) -> None:
    st.session_state[_PICKED] = pair


def picked_link() -> tuple[str, ...]:
    """Empty if there is none."""
    return st.session_state.get(_PICKED, ())


def link_box(label: str, texts: Mapping[Pair, str], default: Pair | None, **options: Any) -> Pair | None:
    """Shows the picked link, if it is among `texts` either way round. With no `default`, the box can be cleared."""
    chosen = next((pair for pair in (picked_link(), picked_link()[::-1]) if pair in texts), default)
    box = synced_choice("page.link", texts, chosen, lambda pair: pick_link(*pair or ()))
    return st.selectbox(label, index=0 if default else None, **box, **options)
