"""Picking a link to see the patients behind it."""

from collections.abc import Iterable

import streamlit as st

from bnexplore.analysis.association import associate
from bnexplore.data.dataset import Dataset
from bnexplore.figures.association import association_chart
from bnexplore.ui.controls import synced_choice
from bnexplore.ui.figures import show_chart
from bnexplore.ui.state import workspace
from bnexplore.ui.text import finding, say


def stop_if_nothing_to_link(data: Dataset) -> None:
    if len(data.variables) < 2:
        finding("There is only one variable, so there is nothing to link.")
        st.stop()


def choose_link(data: Dataset, pairs: Iterable[tuple[str, str]], key: str) -> tuple[str, str] | None:
    """A box to pick one of `pairs`, the outcome's links first."""
    labels, values = workspace().labels, workspace().values
    ordered = sorted(pairs, key=lambda pair: data.outcome not in pair)
    texts = {(a, b): f"{labels[a]} — {labels[b]}" for a, b in ordered}
    chosen = values[key] if values.get(key) in texts else next(iter(texts), None)
    return st.selectbox("Link", **synced_choice(key, texts, chosen, lambda pair: values.update({key: pair})))


def show_association(data: Dataset, a: str, b: str, key: str) -> None:
    association = associate(data, a, b)
    say(association.summary)
    show_chart(association_chart(association), key)


@st.dialog("The patients behind this link", width="large")
def association_dialog(data: Dataset, a: str, b: str) -> None:
    show_association(data, a, b, "picked")
