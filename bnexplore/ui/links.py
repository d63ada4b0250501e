"""Picking a link to see the patients behind it."""

from collections.abc import Iterable

import streamlit as st

from bnexplore.analysis.association import associate
from bnexplore.data.dataset import Dataset
from bnexplore.figures.association import association_chart
from bnexplore.ui.figures import show_chart
from bnexplore.ui.text import say


def choose_link(data: Dataset, pairs: Iterable[tuple[str, str]], key: str) -> tuple[str, str] | None:
    """A box to pick one of `pairs`, the outcome's links first."""
    ordered, labels = sorted(pairs, key=lambda pair: data.outcome not in pair), data.labels
    return st.selectbox("Link", ordered, format_func=lambda pair: " — ".join(map(labels.__getitem__, pair)), key=key)


def show_association(data: Dataset, a: str, b: str, key: str) -> None:
    association = associate(data, a, b)
    say(association.summary)
    show_chart(association_chart(association), key)


@st.dialog("The patients behind this link", width="large")
def association_dialog(data: Dataset, a: str, b: str) -> None:
    show_association(data, a, b, "picked")
