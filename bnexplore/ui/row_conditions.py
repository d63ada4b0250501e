"""Leaving out rows by a condition, such as adults only."""

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted
from bnexplore.data.column import Entry
from bnexplore.data.conditions import AMONG_VALUES, RELATIONS, Condition
from bnexplore.study.study import Study
from bnexplore.ui.session import session, widget_value
from bnexplore.ui.sheet_editor import pick_variable, redraw_grid, refuse, show_refusal
from bnexplore.ui.text import aside, say


def show_conditions(study: Study) -> None:
    entries = {entry.name: entry for entry in study.table.entries}
    picker, body = st.columns([1, 2], gap="medium")
    with picker:
        name = pick_variable("Analyse only rows in which", "sheet.rows", entries, key=lambda entry: entry.used)
    with body:
        _condition_form(entries[name])
    show_refusal("rows")
    conditions = [(name, condition) for name, edit in study.sheet.variables for condition in edit.rows]
    for place, (name, condition) in enumerate(conditions):
        with st.container(horizontal=True, vertical_alignment="center"):
            rest = [other for other in study.sheet.of(name).rows if other != condition]
            st.button("Remove", key=f"sheet.rows.remove.{place}", on_click=_set_conditions, args=(name, rest))
            say(condition.describe(entries[name].label))
    if conditions:
        table = study.table
        aside(
            f"This keeps {counted(table.n_rows, 'row')} and leaves out {table.n_excluded:,}. "
            "An empty cell meets no condition except “is not”."
        )


def _condition_form(entry: Entry) -> None:
    edit = session().study.sheet.of(entry.name)
    new_names = {level: group for group, members in edit.merge for level in members}
    levels = list(dict.fromkeys(new_names.get(level, level) for level in entry.choices))
    keys = [f"sheet.rows.{part}.{session().chosen}.{entry.name}.{hash(edit)}" for part in ("relation", "value")]

    def add() -> None:
        relation, given = map(widget_value, keys)
        if values := tuple(given if levels else filter(None, [given.strip()])):
            _set_conditions(entry.name, [*edit.rows, Condition(relation, values)])
        else:
            refuse("rows", InputError("Give the value to compare with."))

    with st.form("sheet.rows", border=False):
        relation, value, button = st.columns([3, 5, 2], vertical_alignment="bottom")
        relation.selectbox(
            "Condition", AMONG_VALUES if levels else RELATIONS, format_func=RELATIONS.__getitem__, key=keys[0]
        )
        if levels:
            value.multiselect("Any of", levels, key=keys[1])
        else:
            value.text_input("Value", placeholder=entry.contents, key=keys[1])
        button.form_submit_button("Apply", on_click=add, width="stretch")


def _set_conditions(name: str, conditions: list[Condition]) -> None:
    try:
        session().edit(sheet=session().study.sheet.edited(name, rows=conditions))
    except InputError as error:
        refuse("rows", error)
    redraw_grid()
