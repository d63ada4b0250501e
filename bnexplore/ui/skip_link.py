"""The keyboard's way past the sidebar and the navigation bar, which together take some 25 presses of Tab."""

import streamlit as st

# Streamlit has no place for an element before its sidebar, so a script puts one there.
_SCRIPT = """<script>
if (!document.querySelector(".bx-skip")) {
  const skip = Object.assign(document.createElement("button"), { className: "bx-skip" });
  skip.textContent = "Skip to the page";
  skip.onclick = () => Object.assign(document.querySelector(".bx-finding, .bx-problem"), { tabIndex: -1 }).focus();
  document.body.prepend(skip);
}
</script>"""


def offer_skip_link() -> None:
    """For the end of the sidebar, where its empty element moves nothing."""
    st.html(_SCRIPT, unsafe_allow_javascript=True)
