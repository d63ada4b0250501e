"""The choices that hold on every page."""

import streamlit as st

from bnexplore.data.examples import cards
from bnexplore.data.settings import DataSettings
from bnexplore.search.settings import SearchSettings
from bnexplore.ui.controls import control, synced_choice
from bnexplore.ui.state import Workspace

_USUAL = ("redundancy", "bins", "algorithm", "score")


def sidebar(work: Workspace) -> None:
    titles = {name: card.title for name, card in cards().items()} | {key: it.title for key, it in work.sources.items()}
    st.selectbox(
        "Data set",
        help="An example, or the file that you opened under Data.",
        **synced_choice("sidebar.data", titles, work.chosen, lambda chosen: setattr(work, "chosen", chosen)),
    )
    groups = {name: group for group in (DataSettings, SearchSettings) for name in group.model_fields}
    for name in _USUAL:
        control(groups[name], name, place="sidebar")
    with st.expander("More settings"):
        choose_outcome(work, "sidebar")
        for name, group in groups.items():
            if name not in (*_USUAL, "outcome") and isinstance(group.model_fields[name].default, str | int | float):
                control(group, name, place="sidebar")
    st.caption("Runs on this computer. No data leaves it.")


def choose_outcome(work: Workspace, place: str) -> None:
    source, field = work.source, DataSettings.model_fields["outcome"]
    labels = work.labels
    if source.outcome is not None:
        labels.setdefault(source.outcome, source.outcome)  # It may since have been left out.
    st.selectbox(
        field.title or "",
        index=None,
        placeholder="None",
        help=field.description,
        **synced_choice(
            f"{place}.outcome", labels, source.outcome, lambda outcome: setattr(source, "outcome", outcome)
        ),
    )
