"""Widgets that edit the knowledge. One that contradicts the rest is refused, and changes nothing."""

import re
from functools import partial
from typing import Any

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.state import Workspace
from bnexplore.ui.text import problem, say

_RELATIONS = {
    "required": "must point to",
    "forbidden": "can't point to",
    "unlinked": "can't be linked to",
    "beliefs": "probably comes before",
}
_REFUSAL = "knowledge.refusal"


def edit_tiers(work: Workspace) -> None:
    tiers, labels, card = work.knowledge.tiers, _labels(work), work.source.card
    if card:
        switch = synced(
            "knowledge.suggested", tiers == card.tiers, lambda on: _change(work, tiers=card.tiers if on else ())
        )
        st.toggle("Use the suggested tiers for this example", **switch)
    for place, tier in enumerate([*tiers, *[()] * max(2 - len(tiers), 1)]):
        st.multiselect(
            f"Tier {place + 1}" + " (earliest)" * (place == 0),
            placeholder="Such as age and sex" if place == 0 else "Variables that come later",
            **synced_choice(f"knowledge.tier.{place}", labels, list(tier), partial(_set_tier, work, place)),
        )
    _offer_tier_for_rest(work)


def _offer_tier_for_rest(work: Workspace) -> None:
    """Age and sex first and the outcome last settle nothing until the other variables are placed too."""
    tiers, outcome = work.knowledge.tiers, work.source.outcome
    placed = {name for tier in tiers for name in tier}
    rest = [name for name in work.labels if name not in placed]
    if tiers and rest:
        before_outcome = outcome in tiers[-1]
        place = len(tiers) - before_outcome
        st.button(
            f"Put the other {counted(len(rest), 'variable')} "
            + ("in a tier before the outcome's" if before_outcome else "in a last tier"),
            on_click=partial(_change, work, tiers=[*tiers[:place], rest, *tiers[place:]]),
        )


def edit_statements(work: Workspace) -> None:
    labels = _labels(work)
    variable: dict[str, Any] = {"options": list(labels), "format_func": labels.__getitem__, "index": None}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        a = st.selectbox("First variable", **variable)
        relation = st.selectbox("Statement", list(_RELATIONS), format_func=_RELATIONS.__getitem__, width=200)
        b = st.selectbox("Second variable", **variable)
        probability = 0.9
        if relation == "beliefs":
            help_ = "0.9 is a strong belief and 0.6 a weak one. Only the Posterior page uses beliefs."
            probability = st.number_input("Probability", 0.01, 0.99, 0.9, 0.05, help=help_, width=130)
        st.button("Add", on_click=_add, args=(work, relation, a, b, probability), disabled=a is None or b is None)
    for kind in ("required", "forbidden", "beliefs"):
        statements = getattr(work.knowledge, kind)
        for place, statement in enumerate(statements):
            (a, b), strength = (statement[0], f" ({statement[1]:g})") if kind == "beliefs" else (statement, "")
            rest = {kind: statements[:place] + statements[place + 1 :]}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Remove", key=f"knowledge.{kind}.{place}", on_click=_change, args=(work,), kwargs=rest)
                say(f"{labels[a]} {_RELATIONS[kind]} {labels[b]}{strength}")


def show_refusal() -> None:
    """Why the last edit was refused, if it was."""
    if refusal := st.session_state.pop(_REFUSAL, None):
        problem(f"That change was not made. {refusal}")


def _labels(work: Workspace) -> dict[str, str]:
    """Knowledge may name a column that has since been left out."""
    labels = work.labels
    return labels | {name: name for name in work.knowledge.names if name not in labels}


def _set_tier(work: Workspace, place: int, names: list[str]) -> None:
    """A variable that is put in one tier leaves its old one."""
    tiers = [[name for name in tier if name not in names] for tier in work.knowledge.tiers]
    tiers += [[] for _ in range(place + 1 - len(tiers))]
    tiers[place] = names
    while tiers and not tiers[-1]:
        tiers.pop()
    _change(work, tiers=tiers)


def _add(work: Workspace, relation: str, a: str, b: str, probability: float) -> None:
    known = work.knowledge
    if relation == "beliefs":
        others = [belief for belief in known.beliefs if set(belief[0]) != {a, b}]
        _change(work, beliefs=[*others, ((a, b), round(probability, 4))])
    else:
        kind, arcs = ("forbidden", [(a, b), (b, a)]) if relation == "unlinked" else (relation, [(a, b)])
        _change(work, **{kind: list(dict.fromkeys([*getattr(known, kind), *arcs]))})


def _change(work: Workspace, **changes: Any) -> None:
    try:
        work.source.knowledge = work.knowledge.replace(**changes)
    except InputError as error:
        labels = work.labels
        st.session_state[_REFUSAL] = re.sub("“(.*?)”", lambda name: f"“{labels.get(name[1], name[1])}”", str(error))
