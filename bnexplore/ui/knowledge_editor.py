"""Widgets that edit the knowledge. One that contradicts the rest is refused, and changes nothing."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed
from bnexplore.graphs.knowledge import Knowledge, with_design
from bnexplore.study.study import Study
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.session import session
from bnexplore.ui.text import problem, say

_RELATIONS = {
    "required": "must point to",
    "forbidden": "can't point to",
    "unlinked": "can't be linked to",
    "beliefs": "probably comes before",
}
_REFUSAL = "knowledge.refusal"
_MOST_NAMED = 30


def edit_tiers(study: Study) -> None:
    labels, card, placed = _labels(study), study.card, _placed(study)
    if card:
        are_suggested = study.knowledge.tiers == card.tiers
        switch = synced(
            "knowledge.suggested", are_suggested, lambda on: change_knowledge(tiers=card.tiers if on else ())
        )
        st.toggle("Use the suggested tiers for this example", **switch)
    for place, tier in enumerate([*placed, ()]):
        shown = [name for name in tier if name in labels]
        st.multiselect(
            f"Tier {place + 1}" + " (earliest)" * (place == 0),
            placeholder="Such as age and sex" if place == 0 else "Variables that come later",
            **synced_choice(f"knowledge.tier.{place}", labels, shown, partial(_set_tier, place)),
        )
    if placed:
        _show_rest(study, placed)


def _placed(study: Study) -> tuple[tuple[str, ...], ...]:
    """The tiers that have a box. The last holds whatever those don't, unless a saved study leaves some free."""
    tiers = study.knowledge.tiers if _leaves_some_free(study) else study.knowledge.tiers[:-1]
    return _trimmed(tiers, study)


def _leaves_some_free(study: Study) -> bool:
    return not set(_labels(study)) <= set().union(*study.knowledge.tiers)


def _trimmed(tiers: Sequence[Sequence[str]], study: Study) -> tuple[tuple[str, ...], ...]:
    labels = _labels(study)
    last = max((place for place, tier in enumerate(tiers) if labels.keys() & tier), default=-1)
    return tuple(map(tuple, tiers[: last + 1]))


def _show_rest(study: Study, placed: tuple[tuple[str, ...], ...]) -> None:
    labels, in_a_box = _labels(study), set().union(*placed)
    if not (rest := [name for name in labels if name not in in_a_box]):
        return
    names = listed((labels[name] for name in rest), most=_MOST_NAMED)
    if _leaves_some_free(study):
        say(f"In no tier, and so free, as the study was saved: {names}. Once you change a tier, they come last.")
    else:
        say(f"Last, after all of these: {names}.")
    if study.outcome in placed[-1]:
        st.button(
            f"Put the other {counted(len(rest), 'variable')} in a tier before the outcome's",
            on_click=partial(_set_tiers, [*placed[:-1], rest, placed[-1]]),
        )


def edit_statements(study: Study) -> None:
    labels = _labels(study)
    variable: dict[str, Any] = {"options": list(labels), "format_func": labels.__getitem__, "index": None}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        a = st.selectbox("First variable", **variable)
        relation = st.selectbox("Statement", list(_RELATIONS), format_func=_RELATIONS.__getitem__, width=200)
        b = st.selectbox("Second variable", **variable)
        probability = 0.9
        if relation == "beliefs":
            help_ = "0.9 is a strong belief and 0.6 a weak one. Only the Posterior page uses beliefs."
            probability = st.number_input("Probability", 0.01, 0.99, 0.9, 0.05, help=help_, width=130)
        st.button("Add", on_click=_add, args=(relation, a, b, probability), disabled=a is None or b is None)
    for kind in ("required", "forbidden", "beliefs"):
        statements = getattr(study.knowledge, kind)
        for place, statement in enumerate(statements):
            (a, b), strength = (statement[0], f" ({statement[1]:g})") if kind == "beliefs" else (statement, "")
            rest = {kind: statements[:place] + statements[place + 1 :]}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Remove", key=f"knowledge.{kind}.{place}", on_click=change_knowledge, kwargs=rest)
                say(f"{labels[a]} {_RELATIONS[kind]} {labels[b]}{strength}")


def show_refusal() -> None:
    """Why the last edit was refused, if it was."""
    if refusal := session().values.pop(_REFUSAL, None):
        problem(f"That change was not made. {refusal}")


def _labels(study: Study) -> dict[str, str]:
    """An arc or a belief may name a column that has since been left out."""
    labels = {name: label for name, label in study.labels.items() if name != study.settings["time"]}
    return labels | {name: study.all_labels[name] for name in study.knowledge.paired if name not in labels}


def _set_tier(place: int, names: list[str]) -> None:
    """A variable that is put in one tier leaves its old one. Those that are left out keep their place."""
    study = session().study
    tiers, labels = [[name for name in tier if name not in names] for tier in (*_placed(study), ())], _labels(study)
    tiers[place] = [*names, *(name for name in tiers[place] if name not in labels)]
    _set_tiers(_trimmed(tiers, study))


def _set_tiers(tiers: Sequence[Sequence[str]]) -> None:
    """Every other column is written into a last tier, so that the library reads a saved study in the same way."""
    placed = set().union(*tiers)
    change_knowledge(
        tiers=[*tiers, [name for name in session().study.table.names if name not in placed]] if tiers else ()
    )


def _add(relation: str, a: str, b: str, probability: float) -> None:
    known = session().study.knowledge
    if relation == "beliefs":
        others = [belief for belief in known.beliefs if set(belief[0]) != {a, b}]
        change_knowledge(beliefs=[*others, ((a, b), round(probability, 4))])
    else:
        kind, arcs = ("forbidden", [(a, b), (b, a)]) if relation == "unlinked" else (relation, [(a, b)])
        change_knowledge(**{kind: list(dict.fromkeys([*getattr(known, kind), *arcs]))})


def change_knowledge(**changes: Any) -> None:
    tab = session()
    try:
        knowledge = tab.study.knowledge.replace(**changes)
        # Refuses a new arc that the design rules out. An older one can still be removed.
        added = Knowledge(required=tuple(set(knowledge.required) - set(tab.study.knowledge.required)))
        with_design(
            added, tab.get("time") and tab.study.outcome, tab.get("exposure") if tab.get("randomised") else None
        )
        tab.edit(knowledge=knowledge)
    except InputError as error:
        (tab.values[_REFUSAL],) = tab.study.worded([str(error)])
