"""The variable sheet as an editable grid, and a panel for what doesn't fit in a cell."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.data.cautions import Suggestion, reversals
from bnexplore.data.column import TIME_OF_OUTCOME, Entry, named
from bnexplore.data.dataset import Dataset
from bnexplore.data.sheet import KINDS, Edit, as_text, split_list
from bnexplore.study.study import Study
from bnexplore.ui.controls import synced
from bnexplore.ui.session import session, widget_value
from bnexplore.ui.text import aside, problem

_REFUSAL, _VERSION, _APPLIED = "sheet.refusal", "sheet.version", "sheet.applied"
_ROWS_SHOWN = 14


def show_sheet(study: Study, binned: Dataset | None, analysed: Dataset | None) -> None:
    """The data sets are None while the table or the settings allow none."""
    entries = study.table_in_use.entries
    levels = {variable.name: " | ".join(variable.levels) for variable in binned.columns} if binned else {}
    if binned and binned.outcome and binned.follow_up:  # The sheet edits the status, not the event by the horizon.
        del levels[binned.outcome]
    rows = [_row(entry, study.sheet.of(entry.name), levels, analysed) for entry in entries]
    key = f"sheet.grid.{session().chosen}.{session().get(_VERSION, 0)}"
    if widget_value(key) is None:
        session().set(_APPLIED, {})
    _show_refusal("grid")
    st.data_editor(
        pd.DataFrame(rows),
        hide_index=True,
        height=min(len(rows), _ROWS_SHOWN) * 30 + 38,
        row_height=30,
        column_config=_grid_columns(status_width=105 if all(entry.used for entry in entries) else 150),
        disabled=["name", "status", "gaps", "levels"],
        placeholder="",
        key=key,
        on_change=lambda: _apply_grid(entries, key),
    )


def offer_reversals(study: Study) -> None:
    """What was decided for the user, each with its reason and a button that undoes it."""
    _offer(reversals(study.table_in_use), "reversals", ":material/undo:")


def _offer(offered: Iterable[Suggestion], place: str, icon: str) -> None:
    by_action = defaultdict(list)
    for suggestion in offered:
        by_action[suggestion.action].append(suggestion)
    if not by_action:
        return
    with st.container(gap="xsmall"):
        for action, alike in by_action.items():
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.button(action, icon=icon, on_click=_accept, args=(alike, place))
                aside(alike[0].remark.format(named([suggestion.column for suggestion in alike])))
        _show_refusal(place)


def _accept(accepted: list[Suggestion], place: str) -> None:
    sheet = session().study.sheet
    try:
        for suggestion in accepted:
            sheet = sheet.extended(suggestion.column.name, **suggestion.changes)
        session().edit(sheet=sheet)
    except InputError as error:
        _refuse(place, error)
    redraw_grid()


def show_levels_panel(study: Study) -> None:
    """Merging one variable's levels, the side that its cut points close, and undoing its edits."""
    entries = {entry.name: entry for entry in study.table.entries}
    picker, body = st.columns([1, 2], gap="medium")
    name = picker.selectbox(
        "Variable",
        list(entries),
        index=int(np.argmax([min(len(entry.choices), 3) for entry in entries.values()])),
        format_func=lambda name: entries[name].label,
        key=f"sheet.variable.{session().chosen}",
    )
    entry, edit = entries[name], study.sheet.of(name)
    with picker:
        aside(entry.contents)
    picker.button(
        "Undo its edits",
        disabled=name not in dict(study.sheet.variables),
        on_click=lambda: _from_panel(name, **dict(Edit())),
    )
    with body:
        if entry.choices:
            _merge_form(entry, edit)
        elif edit.cuts:
            field = Edit.model_fields["cuts_start_bins"]
            store = synced("sheet.side", edit.cuts_start_bins, lambda up: _from_panel(name, cuts_start_bins=up))
            st.toggle(field.title or "", help=field.description, **store)
        else:
            aside("Only a categorical variable has levels to merge. Group a measurement by giving it cut points.")
        _show_refusal("panel")


def _row(entry: Entry, edit: Edit, levels: dict[str, str], analysed: Dataset | None) -> dict[str, Any]:
    if entry.reason == TIME_OF_OUTCOME:
        status = "Outcome's time"
    elif entry.reason:
        status = str(entry.reason)
    elif analysed is None:
        status = ""
    elif entry.name == analysed.outcome:
        status = "Outcome"
    else:
        status = "Analysed" if entry.name in analysed.variables else "Not selected"
    return {
        "use": entry.used or entry.reason == TIME_OF_OUTCOME,
        "name": entry.name,
        "label": entry.label,
        "status": status,
        "kind": KINDS[entry.kind].label,
        "missing_codes": "; ".join(entry.missing_codes),
        "cuts": "; ".join(map(as_text, edit.cuts)),
        "always_keep": edit.always_keep,
        "gaps": entry.n_missing,
        "levels": levels.get(entry.name, entry.contents),
    }


def _grid_columns(status_width: int) -> dict[str, Any]:
    def described(name: str, width: int, hint: str = "") -> dict[str, Any]:
        field = Edit.model_fields[name]
        return {"label": field.title, "help": f"{field.description} {hint}".strip(), "width": width}

    config, several = st.column_config, "Separate several with semicolons."
    return {
        "use": config.CheckboxColumn(**described("use", 64), pinned=True),
        "name": config.TextColumn("Column", width=100, pinned=True),
        "label": config.TextColumn(**described("label", 150)),
        "status": config.TextColumn(
            "Status", width=status_width, help="Whether it is analysed, or why it is left out."
        ),
        "kind": config.SelectboxColumn(
            **described("kind", 88), options=[kind.label for kind in KINDS.values()], required=True
        ),
        "missing_codes": config.TextColumn(**described("missing_codes", 126, several)),
        "cuts": config.TextColumn(**described("cuts", 102, several)),
        "always_keep": config.CheckboxColumn(**described("always_keep", 116)),
        "gaps": config.NumberColumn("Empty", width=56, format="localized", help="Cells without a value."),
        "levels": config.TextColumn("Levels", width=420),
    }


def _apply_grid(entries: tuple[Entry, ...], key: str) -> None:
    """The grid reports every edit since it was made, so those already applied are skipped."""
    edited = {
        (entries[int(row)].name, field): value
        for row, fields in widget_value(key)["edited_rows"].items()
        for field, value in fields.items()
    }
    applied, session().values[_APPLIED] = session().values[_APPLIED], edited
    for (name, field), value in edited.items():
        if (name, field) not in applied or applied[name, field] != value:
            try:
                session().edit(sheet=session().study.sheet.edited(name, **_changes(field, value)))
            except InputError as error:
                _refuse("grid", error)
                redraw_grid()
            if field == "label" and not value:
                redraw_grid()


def _changes(field: str, value: Any) -> dict[str, Any]:
    if field in ("missing_codes", "cuts"):
        return {field: split_list(value or "", numbers=field == "cuts")}
    if field == "always_keep" and value:
        return {field: True, "use": None}
    return {field: value if isinstance(value, bool) else value or None}


def _merge_form(entry: Entry, edit: Edit) -> None:
    merged = {level for _, members in edit.merge for level in members}
    keys = [f"sheet.merge.{part}.{session().chosen}.{entry.name}.{len(edit.merge)}" for part in ("levels", "name")]

    def merge() -> None:
        members, group = map(widget_value, keys)
        if len(members) < 2 and not (members and group.strip()):
            _refuse("panel", InputError("Pick two or more levels to merge, or one level and its new name."))
        else:
            _from_panel(entry.name, merge=(*edit.merge, (group.strip() or " or ".join(members), members)))

    with st.form("sheet.merge", border=False):
        levels, group, button = st.columns([5, 3, 2], vertical_alignment="bottom")
        levels.multiselect("Levels to merge", [level for level in entry.choices if level not in merged], key=keys[0])
        group.text_input("New name", placeholder="Optional", key=keys[1])
        button.form_submit_button("Merge", on_click=merge, width="stretch")
    for place, (name, members) in enumerate(edit.merge):
        text, undo = st.columns([8, 2], vertical_alignment="center")
        with text:
            aside(f"“{name}” holds {' | '.join(members)}")
        others = edit.merge[:place] + edit.merge[place + 1 :]
        undo.button(
            "Split",
            key=f"sheet.split.{place}",
            on_click=_from_panel,
            args=(entry.name,),
            kwargs={"merge": others},
            width="stretch",
        )


def _from_panel(name: str, **changes: Any) -> None:
    try:
        session().edit(sheet=session().study.sheet.edited(name, **changes))
    except InputError as error:
        _refuse("panel", error)
    redraw_grid()


def redraw_grid() -> None:
    """A new key makes the grid forget its own record of edits, and show the sheet as it is."""
    session().values[_VERSION] = session().values.get(_VERSION, 0) + 1


def _refuse(place: str, error: InputError) -> None:
    session().values[_REFUSAL] = (place, f"{error} That edit was not applied.")


def _show_refusal(place: str) -> None:
    with st.container():  # Always there, so that what follows keeps its place and its scroll position.
        if session().values.get(_REFUSAL, ("",))[0] == place:
            problem(session().values.pop(_REFUSAL)[1])
