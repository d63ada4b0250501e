"""The choices that hold on every page."""

import streamlit as st

from bnexplore.core.paths import DASHBOARD
from bnexplore.data.examples import cards
from bnexplore.data.settings import DataSettings, number_kept
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.settings import SearchSettings
from bnexplore.ui.controls import control, remembered, synced_choice
from bnexplore.ui.hosting import where_it_runs
from bnexplore.ui.sheet_editor import table_in_use
from bnexplore.ui.state import UPLOAD, Workspace
from bnexplore.ui.text import aside
from bnexplore.ui.unload_guard import ask_before_leaving

_USUAL = ("redundancy", "bins", "algorithm", "score")
_OF_SELECTION = ("redundancy", "linked_first")


def sidebar(work: Workspace) -> None:
    titles = {name: card.title for name, card in cards().items()} | {key: it.title for key, it in work.sources.items()}
    st.selectbox(
        "Data set",
        help="An example, or the file that you opened under Data.",
        **synced_choice("sidebar.data", titles, work.chosen, lambda chosen: setattr(work, "chosen", chosen)),
    )
    if UPLOAD not in work.sources and st.button("Open your own file", icon=":material/upload:", width="stretch"):
        st.switch_page(DASHBOARD / "pages" / "upload.py")
    choose_outcome(work, "sidebar")
    groups = _settings_shown(work)
    with st.container():  # So that the expander keeps its place, and stays open, as these come and go.
        if work.source.outcome is not None and "redundancy" not in groups:
            control(DataSettings, "redundancy", place="sidebar", disabled=True)
            aside("Every predictor is analysed. λ acts once you keep fewer, under More settings.")
        for name in _USUAL:
            if name in groups:
                control(groups[name], name, place="sidebar")
    with st.expander("More settings"):
        _choose_keep(work)
        for name, group in groups.items():
            if name not in _USUAL:
                control(group, name, place="sidebar")
    aside(where_it_runs())
    if UPLOAD in work.sources:
        ask_before_leaving()


def _settings_shown(work: Workspace) -> dict[str, type[DataSettings] | type[SearchSettings]]:
    """Those that bear on this table and method, and any that was changed: other pages' methods may still use it."""
    table, data, search = table_in_use(work), work.settings(DataSettings), work.search
    measured, missing = table.has_automatic_bins, table.n_missing > 0
    predictors = _n_predictors(work)
    selects = data.outcome is not None and number_kept(data.keep, predictors) < predictors
    applies = {
        "bins": measured,
        "binning": measured,
        "missing": missing,
        "fill_seed": missing and data.missing == "model",
        "ess": SCORES[search.score].uses_ess,
        "tabu_length": search.algorithm == "tabu",
        "patience": search.algorithm == "tabu",
        "restarts": search.algorithm == "best",
        "alpha": search.algorithm == "pc",
    }
    return {
        name: group
        for group in (DataSettings, SearchSettings)
        for name, field in group.model_fields.items()
        if isinstance(field.default, str | int | float)
        and (selects or name not in _OF_SELECTION)
        and (applies.get(name, True) or work.values.get(name, field.default) != field.default)
    }


def _n_predictors(work: Workspace) -> int:
    return len(table_in_use(work).columns) - 1


def _choose_keep(work: Workspace) -> None:
    """An empty box leaves the number to the table."""
    if work.source.outcome is None:
        return
    field, predictors = DataSettings.model_fields["keep"], _n_predictors(work)
    usual = number_kept(None, predictors)
    st.number_input(
        field.title or "",
        min_value=1,
        value=None,
        step=1,
        placeholder=f"All {usual}" if usual == predictors else f"{usual} of {predictors:,}",
        help=field.description,
        **remembered("keep", None, "sidebar"),
    )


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
