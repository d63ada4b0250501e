"""The parts of the Effect page that the user acts on, and its row of measures."""

from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from bnexplore.analysis.sizes.size import ARCH, U_SHAPE
from bnexplore.models.effects import caveats, prose
from bnexplore.models.effects.effect import Effect
from bnexplore.models.effects.question import EffectSettings, with_answer
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.session import session
from bnexplore.ui.sizes import WIDTH, choose_basis
from bnexplore.ui.text import aside, problem


def chosen_level(found: Effect) -> Effect:
    """Of an exposure with several levels, the effect of the one that the user is looking at."""
    return replace(
        found, shown=min(session().table.memory.get(_level_key(found), found.shown), len(found.size.pairs) - 1)
    )


def choose_comparison(found: Effect) -> None:
    with st.container(horizontal=True):
        if len(found.size.pairs) > 1:
            texts = {place: contrast.text for place, contrast in enumerate(found.size.contrasts)}
            store = partial(session().table.memory.__setitem__, _level_key(found))
            st.selectbox("Comparison", width=WIDTH, **synced_choice("effect.level", texts, found.shown, store))
        if found.size.sign not in (U_SHAPE, ARCH):
            choose_basis(found.size.predictor, "effect")


def show_measures(found: Effect) -> None:
    cells = "".join(
        f"<div><dt>{escape(name)}</dt><dd>{escape(text)}</dd></div>" for name, text in prose.measures(found)
    )
    if cells:
        st.html(f'<dl class="bx-measures" aria-label="With 95% intervals">{cells}</dl>')


def ask_which_came_first(found: Effect) -> None:
    """One question at a time, since each answer changes the others."""
    tab, exposure = session(), found.question.exposure

    def answer(first: str, second: str) -> None:
        tab.edit(knowledge=with_answer(tab.study.knowledge, first, second))

    for doubt in found.doubts[:1]:
        problem(caveats.which_came_first(found, doubt))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("It came before the exposure", on_click=answer, args=(doubt.name, exposure))
            st.button("It came after the exposure", on_click=answer, args=(exposure, doubt.name))
            aside("Your answer is kept under Data › Knowledge.")


def choose_adjustment(found: Effect | None) -> None:
    """Without `found`, it still lets the user take back a set that can't be used."""
    tab, field = session(), EffectSettings.model_fields["adjust_for"]
    imposed, ends = tab.get("adjust_for"), (tab.get("outcome"), tab.get("exposure"))
    start = found.adjusted_for if found else ()
    state = synced("effect.imposed", imposed is not None, lambda on: tab.set("adjust_for", start if on else None))
    if st.toggle("Choose the adjustment myself", help=field.description, **state) and imposed is not None:
        used = [column.name for column in tab.study.table_in_use.columns if column.name not in ends]
        texts = {name: tab.study.labels.get(name, name) for name in (*used, *imposed)}
        box = synced_choice("effect.adjust_for", texts, list(imposed), partial(tab.set, "adjust_for"))
        st.multiselect(field.title or "", placeholder="No adjustment", **box)


def _level_key(found: Effect) -> str:
    return f"effect.level.{found.question.exposure}"
