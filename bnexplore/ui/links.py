"""Picking a link to see the patients behind it."""

from collections.abc import Iterable

import streamlit as st

from bnexplore.analysis.association import associate
from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import pair_label
from bnexplore.figures.results.variables import association_chart
from bnexplore.ui.controls import Pair, link_box
from bnexplore.ui.figures import show_chart
from bnexplore.ui.session import session
from bnexplore.ui.text import finding, say


def stop_if_nothing_to_link(data: Dataset) -> None:
    if len(data.variables) < 2:
        finding("There is only one variable, so there is nothing to link.")
        st.stop()


def choose_link(data: Dataset, pairs: Iterable[Pair], optional: bool = False) -> Pair | None:
    """A box to pick one of `pairs`, the outcome's links first. An `optional` one starts empty."""
    labels = session().study.labels
    texts = {pair: pair_label(labels, *pair) for pair in sorted(pairs, key=lambda pair: data.outcome not in pair)}
    if optional:
        return link_box("Highlight a link", texts, None, placeholder="Highlight a link", label_visibility="collapsed")
    return link_box("Link", texts, next(iter(texts), None))


def show_association(data: Dataset, a: str, b: str, key: str) -> None:
    association = associate(data, a, b)
    say(association.summary)
    show_chart(association_chart(association), key)


@st.dialog("The patients behind this link", width="large")
def association_dialog(data: Dataset, a: str, b: str) -> None:
    show_association(data, a, b, "picked")
