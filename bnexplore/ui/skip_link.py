"""The keyboard's way past the sidebar and the navigation bar, which together take some 25 presses of Tab."""

import streamlit as st

# Streamlit has no place for an element before its sidebar, so a script puts one there.
_JS = """export default function () {
  if (document.querySelector(".bx-skip")) return;
  const skip = Object.assign(document.createElement("button"), { className: "bx-skip" });
  skip.textContent = "Skip to the page";
  skip.onclick = () => Object.assign(document.querySelector(".bx-finding, .bx-problem"), { tabIndex: -1 }).focus();
  document.body.prepend(skip);
}"""


def offer_skip_link() -> None:
    """For the end of the sidebar, where its empty element moves nothing."""
    st.components.v2.component("bnexplore_skip", js=_JS)(key="skip")
