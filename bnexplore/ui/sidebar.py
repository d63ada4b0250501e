"""The choices that hold on every page."""

from functools import partial

import streamlit as st

from bnexplore.data.settings import DataSettings, number_kept
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.settings import SearchSettings
from bnexplore.study.settings import NO_EXPOSURE
from bnexplore.study.study import Study
from bnexplore.ui.controls import control, inside, page_path, synced_choice
from bnexplore.ui.opening import opening
from bnexplore.ui.outcome import choose_outcome
from bnexplore.ui.privacy import where_it_runs
from bnexplore.ui.session import Session
from bnexplore.ui.text import aside

_USUAL = ("redundancy", "bins", "algorithm", "score")
_OF_SELECTION = ("redundancy", "linked_first")


def sidebar(tab: Session) -> None:
    st.selectbox(
        "Data set",
        help="An example, or a file that you opened under Data.",
        **synced_choice("sidebar.data", tab.titles, tab.chosen, tab.choose),
    )
    if tab.chosen in tab.files:
        _offer_to_close(tab)
    elif st.button("Open your own file", icon=":material/upload:", width="stretch"):
        st.switch_page(page_path("upload"))
    study = tab.study
    choose_outcome("sidebar")
    groups = _settings_shown(study)
    with st.container():  # So that the expander keeps its place, and stays open, as these come and go.
        if study.outcome is not None and "redundancy" not in groups:
            control(DataSettings, "redundancy", place="sidebar", disabled=True)
            aside("Every predictor is analysed. λ acts once you keep fewer, under More settings.")
        for name in _USUAL:
            if name in groups:
                control(groups[name], name, place="sidebar")
        if "bins" in groups and not study.search.binned:
            users = "Selection and other scores" if "redundancy" in groups else "Only other scores"
            aside(f"This score uses no bins. {users} do.")
    with st.expander("More settings"):
        _choose_keep(study)
        for name, group in groups.items():
            if name not in _USUAL:
                control(group, name, place="sidebar")
    aside(where_it_runs())


def _offer_to_close(tab: Session) -> None:
    close = partial(st.button, icon=":material/close:", width="stretch", help="Removes the table from memory.")
    if tab.table.has_much_to_lose:
        with inside(st.popover("Close this table", icon=":material/close:", width="stretch"), "close", width=260):
            aside("Your edits to it are not saved. To keep them, save the study under Report first.")
            closing = close("Close without saving")
    else:
        closing = close("Close this table")
    if closing:
        tab.close(tab.chosen)
        opening().cancel()  # A refused reading holds the file too.
        st.switch_page(page_path("upload"))


def _settings_shown(study: Study) -> dict[str, type[DataSettings] | type[SearchSettings]]:
    """Those that bear on this table and method, and any that was changed: other pages' methods may still use it."""
    table, data, search = study.table_in_use, study.group(DataSettings), study.search
    measured, missing = table.has_automatic_bins, table.n_missing > 0
    predictors = _n_predictors(study)
    selects = data.outcome is not None and number_kept(data.keep, predictors) < predictors
    applies = {
        "bins": measured,
        "binning": measured,
        "missing": missing,
        "fill_seed": (missing and data.missing == "model") or data.time is not None,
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
        if (isinstance(field.default, str | int | float) or name == "max_parents")
        and name not in NO_EXPOSURE
        and (selects or name not in _OF_SELECTION)
        and (applies.get(name, True) or study.settings[name] != field.default)
    }


def _n_predictors(study: Study) -> int:
    return len(study.table_in_use.columns) - 1


def _choose_keep(study: Study) -> None:
    """An empty box leaves the number to the table."""
    if study.outcome is not None:
        usual = number_kept(None, predictors := _n_predictors(study))
        placeholder = f"All {usual}" if usual == predictors else f"{usual} of {predictors:,}"
        control(DataSettings, "keep", place="sidebar", placeholder=placeholder)
