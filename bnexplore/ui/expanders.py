"""Parts of a page that cost nothing until they are asked for."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from bnexplore.ui.controls import remembered

# Streamlit puts an open popover at the end of the document and leaves the focus behind, a whole page of Tabs away.
_TAKE_FOCUS = """export default function ({ parentElement }) {
  const menu = parentElement.host.closest("[role=dialog]");
  if (menu && !menu.hasAttribute("tabindex")) Object.assign(menu, { tabIndex: -1 }).focus({ preventScroll: true });
}"""


@contextmanager
def inside(popover: Any, key: str, **layout: Any) -> Iterator[None]:
    """The content of a popover, which takes the keyboard's focus when it opens."""
    with popover, st.container(**layout):
        yield
        st.components.v2.component("bnexplore_menu", js=_TAKE_FOCUS)(key=f"take-focus-{key}")


def folded(label: str, key: str, show: Callable[[], Any]) -> None:
    """An expander that runs `show` only while it is open."""
    fold = st.expander(label, type="compact", key=f"fold.{key}", on_change="rerun")
    if fold.open:
        with fold:
            show()


def choose_view(label: str, views: Iterable[str], name: str) -> str:
    """A row of buttons, of which the first starts chosen."""
    options = list(views)
    state = remembered(name, options[0])
    if st.session_state[state["key"]] not in options:
        st.session_state[state["key"]] = options[0]
    return st.segmented_control(label, options, required=True, label_visibility="collapsed", **state)
