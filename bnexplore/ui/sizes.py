"""Choosing what a size is given for: a reference level, or an amount of a measurement."""

import streamlit as st

from bnexplore.analysis.sizes.terms import Regressor
from bnexplore.data.sheet import Edit
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.session import session

WIDTH = 260


def choose_basis(term: Regressor, place: str) -> None:
    """A box that is left empty shows, greyed, what the table decides."""
    tab, column = session(), term.column
    name = "reference" if term.levels else "per"
    field, key = Edit.model_fields[name], f"{place}.{name}.{tab.chosen}.{column.name}"

    def store(value: object) -> None:
        tab.edit(sheet=tab.study.sheet.edited(column.name, **{name: value or None}))

    if term.levels and column.levels:
        texts = {column.levels[level]: column.levels[level] for level in sorted(term.levels)}
        box = synced_choice(key, texts, column.reference if column.reference in texts else None, store)
        usual = column.levels[term.levels[0]]
        st.selectbox(field.title or "", index=None, placeholder=usual, help=field.description, width=WIDTH, **box)
    else:
        look = {"format": "%g", "placeholder": term.text(term.step), "help": field.description, "width": WIDTH}
        st.number_input(field.title or "", 0.0, value=None, step=term.step, **look, **synced(key, column.per, store))  # type: ignore[call-overload]
