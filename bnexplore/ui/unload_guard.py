"""Has the browser ask before a reload or a closed tab discards an upload, which is kept nowhere else."""

import streamlit as st

_JS = """export default function () {
  const ask = (event) => event.preventDefault();
  window.addEventListener("beforeunload", ask);
  return () => window.removeEventListener("beforeunload", ask);
}"""


def ask_before_leaving() -> None:
    st.components.v2.component("bnexplore_leaving", js=_JS)(key="leaving")
