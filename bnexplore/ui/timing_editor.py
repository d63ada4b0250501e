"""When each variable was known, as three boxes and the rest. It edits the tiers."""

from functools import partial

import streamlit as st

from bnexplore.core.wording import listed
from bnexplore.data.roles import Timing
from bnexplore.study.study import Study
from bnexplore.study.timing import guessed_timing, tiers_of, timing_of
from bnexplore.ui.controls import page_link, synced, synced_choice
from bnexplore.ui.knowledge_editor import change_knowledge, show_refusal
from bnexplore.ui.session import session
from bnexplore.ui.text import aside

_BOXES = {
    "fixed": ("Fixed from the start", "Such as age and sex", "Nothing else in the table can have changed these."),
    "treatment": ("Treatment", "Given after baseline", "These come after baseline, and before the outcome."),
    "afterwards": (
        "Known only afterwards",
        "Such as a later test",
        "These may be consequences of the treatment or the outcome, so they are not taken for risk factors.",
    ),
}
_MOST_NAMED = 24


def edit_timing(study: Study) -> None:
    if (timing := timing_of(study)) is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            page_link("knowledge", "The tiers under Knowledge say this")
            st.button("Replace them by the guesses", on_click=_store, args=(guessed_timing(study),))
        show_refusal()
        return
    in_use = {column.name for column in study.table_in_use.columns} - {study.outcome}
    labels = {name: label for name, label in study.labels.items() if name in in_use}
    for box, (field, (label, placeholder, help_)) in zip(st.columns([3, 3, 4]), _BOXES.items(), strict=True):
        shown = [name for name in getattr(timing, field) if name in labels]
        state = synced_choice(f"timing.{field}", labels, shown, partial(_move, timing, field, set(labels)))
        box.multiselect(label, placeholder=placeholder, help=help_, **state)
    placed = {*timing.fixed, *timing.treatment, *timing.afterwards}
    if baseline := [label for name, label in labels.items() if name not in placed]:
        aside(f"Known at baseline: {listed(baseline, most=_MOST_NAMED)}.")
    if study.outcome and not study.settings["time"]:
        st.checkbox(
            "The outcome came after baseline and treatment",
            help="Clear this for a diagnosis, which may have caused what was measured at baseline.",
            **synced(
                "timing.outcome", timing.outcome_is_later, lambda it: _store(timing._replace(outcome_is_later=it))
            ),
        )
    show_refusal()


def _move(timing: Timing, field: str, offered: set[str], names: list[str]) -> None:
    """A variable that is put in one box leaves its old one. Those that are left out keep their place."""
    groups = {box: tuple(name for name in getattr(timing, box) if name not in names) for box in _BOXES}
    groups[field] = (*names, *(name for name in groups[field] if name not in offered))
    _store(Timing(groups["fixed"], groups["treatment"], groups["afterwards"], timing.outcome_is_later))


def _store(timing: Timing) -> None:
    change_knowledge(tiers=tiers_of(timing, session().study))
