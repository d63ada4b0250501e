"""Sentences on the page. Streamlit reads Markdown, emoji codes and `$` in its own text, so users' words go as HTML."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd
import streamlit as st


def finding(sentence: str) -> None:
    """The one plain sentence that a page leads with."""
    st.html(f'<h1 class="bx-finding">{escape(sentence)}</h1>')


def say(text: str) -> None:
    st.html(f'<p class="bx-text">{escape(text)}</p>')


def aside(text: str) -> None:
    st.html(f'<p class="bx-aside">{escape(text)}</p>')


def problem(text: str) -> None:
    st.html(f'<p class="bx-problem" role="alert">{escape(text)}</p>')


def bullets(sentences: Iterable[str]) -> None:
    if items := "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences):
        st.html(f'<ul class="bx-list">{items}</ul>')


def first_bullets(sentences: Sequence[str], most: int, about: str) -> None:
    """The rest fold away under a heading such as "3 more to look at"."""
    bullets(sentences[:most])
    if rest := sentences[most:]:
        with st.expander(f"{len(rest):,} more {about}", type="compact"):
            bullets(rest)


def text_table(table: pd.DataFrame) -> None:
    """A short table of sentences, which wrap where a grid would cut them off."""
    if len(table):
        st.html(table.to_html(index=False, border=0, classes="bx-table", justify="left"))


def show_table(table: pd.DataFrame) -> None:
    """A table of results, with numbers rounded for reading."""
    rounded = st.column_config.NumberColumn(format="%.3f")
    config = {str(name): rounded for name, kind in table.dtypes.items() if kind == "float64"}
    st.dataframe(table, hide_index=True, column_config=config, placeholder="")
