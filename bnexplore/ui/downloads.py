"""A figure's download buttons. A file is made only when its button is pressed."""

import re
from functools import partial

import streamlit as st

from bnexplore.figures.files import FORMATS, Figure, figure_file


def download_buttons(figure: Figure, key: str) -> None:
    stem = re.sub(r"\W+", "-", figure.title.lower())
    for format_, mime in FORMATS.items():
        st.download_button(
            format_.upper(),
            partial(figure_file, figure, format_),
            f"{stem}.{format_}",
            mime,
            key=f"{key}-{format_}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
