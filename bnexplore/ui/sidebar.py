"""The table and the question, and those choices that act on the page in hand."""

from functools import partial

import streamlit as st

from bnexplore.data.settings import USUAL_KEEP, DataSettings, number_kept
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.settings import SearchSettings
from bnexplore.study.settings import SCORING
from bnexplore.study.study import Study
from bnexplore.ui.controls import control, inside, page_path, synced, synced_choice
from bnexplore.ui.opening import opening
from bnexplore.ui.outcome import choose_outcome
from bnexplore.ui.privacy import where_it_runs
from bnexplore.ui.session import Session
from bnexplore.ui.text import aside

_USUAL = ("bins", "algorithm", "score")
_PREPARING = ("bins", "binning", "missing", "fill_seed", "keep", "redundancy", "linked_first")
_EVERY = (*_PREPARING, *SearchSettings.model_fields)
_ACTING = {
    **dict.fromkeys(("compare", "stability", "sensitivity", "knowledge", "what_if", "report"), _EVERY),
    "posterior": (*_PREPARING, *SCORING),
    **dict.fromkeys(("data", "variables"), _PREPARING),
}
# On these pages they act on a side view alone, and so are folded away.
_FOLDED = {"what_if": "Settings of the probability tables", "report": "Settings of the supplement"}
_WITHOUT_THE_TABLE = ("guide", "simulation", "reproduce")


def sidebar(tab: Session, page: str) -> None:
    st.selectbox(
        "Data set",
        help="An example, or a file that you opened under Data.",
        **synced_choice("sidebar.data", tab.titles, tab.chosen, tab.choose),
    )
    if tab.chosen in tab.files:
        _offer_to_close(tab)
    elif st.button("Open your own file", icon=":material/upload:", width="stretch"):
        st.switch_page(page_path("upload"))
    if page not in _WITHOUT_THE_TABLE:
        choose_outcome("sidebar")
    with st.container():  # So that what follows keeps its place as these come and go.
        _choices(tab, page)
    aside(where_it_runs())


def _choices(tab: Session, page: str) -> None:
    study, acting = tab.study, _ACTING.get(page, ())
    if page == "posterior" and study.settings["posterior.own_score"]:
        acting = _PREPARING
    groups = {name: group for name, group in _settings_shown(study).items() if name in acting}
    with st.expander(_FOLDED[page]) if page in _FOLDED else st.container():
        if "keep" in acting:
            _choose_predictors(tab)
        for name in _USUAL:
            if name in groups:
                control(groups[name], name, place="sidebar")
        if "bins" in groups and "score" in groups and not study.search.binned:
            users = "Selection and other scores" if _selects(study) else "Only other scores"
            aside(f"This score uses no bins. {users} do.")
        rest = st.container()
    if others := [name for name in groups if name not in _USUAL]:
        with rest if page in _FOLDED else st.expander("More settings"):
            for name in others:
                control(groups[name], name, place="sidebar")


def _choose_predictors(tab: Session) -> None:
    """λ decides which are shown, so moving it while all are makes room for it to act."""
    study, predictors = tab.study, _n_predictors(tab.study)
    if study.outcome is None or predictors < 2:
        return
    kept, fewer = number_kept(tab.get("keep"), predictors), min(USUAL_KEEP, -(-predictors // 2))
    usual, field = number_kept(None, predictors), DataSettings.model_fields["redundancy"]

    def set_redundancy(redundancy: float) -> None:
        tab.edit({"redundancy": redundancy} | ({"keep": fewer} if kept == predictors else {}))

    state = synced(f"sidebar.keep.{predictors}", kept, lambda keep: tab.set("keep", None if keep == usual else keep))
    about = "How many of the outcome's predictors go into this page's networks. Findings always judges them all."
    st.slider("Predictors to keep", 1, predictors, help=about, **state)
    note = f" While all are shown, moving it keeps the best {fewer}." * (kept == predictors)
    state = synced("sidebar.redundancy", tab.get("redundancy"), set_redundancy)
    control(DataSettings, "redundancy", place="sidebar", help=f"{field.description}{note}", **state)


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
    applies = {
        "bins": measured,
        "binning": measured,
        "missing": missing,
        "fill_seed": (missing and data.missing == "model") or data.time is not None,
        "linked_first": _selects(study),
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
        and name != "redundancy"
        and (applies.get(name, True) or study.settings[name] != field.default)
    }


def _n_predictors(study: Study) -> int:
    return len(study.table_in_use.columns) - 1


def _selects(study: Study) -> bool:
    predictors = _n_predictors(study)
    return study.outcome is not None and number_kept(study.settings["keep"], predictors) < predictors
