"""The variable sheet as an editable grid, and a panel for what doesn't fit in a cell."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import quoted
from bnexplore.data.cautions import Suggestion, reversals
from bnexplore.data.column import TIME_OF_OUTCOME, Entry, named
from bnexplore.data.dataset import Dataset
from bnexplore.data.sheet import KINDS, Edit, Sheet, as_text, split_list
from bnexplore.study.study import Study
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.session import session, widget_value
from bnexplore.ui.text import aside, problem

_REFUSAL, _VERSION, _APPLIED = "sheet.refusal", "sheet.version", "sheet.applied"
_ASKED = "sheet.asked"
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
    show_refusal("grid")
    st.data_editor(
        pd.DataFrame(rows),
        hide_index=True,
        height=min(len(rows), _ROWS_SHOWN) * 30 + 38,
        row_height=30,
        column_config=_grid_columns(),
        disabled=["name", "gaps", "levels"],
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
        show_refusal(place)


def _accept(accepted: list[Suggestion], place: str) -> None:
    sheet = session().study.sheet
    try:
        for suggestion in accepted:
            sheet = sheet.extended(suggestion.column.name, **suggestion.changes)
        session().edit(sheet=sheet)
    except InputError as error:
        refuse(place, error)
    redraw_grid()


def show_levels_panel(study: Study) -> None:
    """Merging one variable's levels, the side that its cut points close, and undoing its edits."""
    entries = {entry.name: entry for entry in study.table.entries}
    picker, body = st.columns([1, 2], gap="medium")
    with picker:
        name = pick_variable("Variable", "sheet.variable", entries, key=lambda entry: min(len(entry.choices), 3))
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
        show_refusal("panel")


def pick_variable(label: str, place: str, entries: dict[str, Entry], key: Callable[[Entry], int]) -> str:
    """Any column, by its display name. The box starts on the first that has the highest `key`."""
    memory, labels = session().table.memory, {name: entry.label for name, entry in entries.items()}
    if memory.get(place) not in entries:
        memory[place] = max(entries.values(), key=key).name
    st.selectbox(label, **synced_choice(place, labels, memory[place], lambda name: memory.update({place: name})))
    return memory[place]


def _row(entry: Entry, edit: Edit, levels: dict[str, str], analysed: Dataset | None) -> dict[str, Any]:
    shown = levels.get(entry.name, entry.contents)
    if entry.reason == TIME_OF_OUTCOME:
        shown = f"Outcome's time: {shown}"
    elif entry.reason:
        shown = f"Left out: {entry.reason}"
    elif analysed and entry.name == analysed.outcome:
        shown = f"Outcome: {shown}"
    elif analysed and entry.name not in analysed.variables:
        shown = f"Not selected: {shown}"
    return {
        "use": entry.used or entry.reason == TIME_OF_OUTCOME,
        "name": entry.name,
        "label": entry.label,
        "kind": KINDS[entry.kind].label,
        "missing_codes": "; ".join(entry.missing_codes),
        "cuts": "; ".join(map(as_text, edit.cuts)),
        "levels": shown,
        "gaps": entry.n_missing,
        "always_keep": edit.always_keep,
    }


def _grid_columns() -> dict[str, Any]:
    """All but the last fit a window of 1280 pixels."""

    def described(name: str, width: int, hint: str = "") -> dict[str, Any]:
        field = Edit.model_fields[name]
        return {"label": field.title, "help": f"{field.description} {hint}".strip(), "width": width}

    config, several = st.column_config, "Separate several with semicolons."
    return {
        "use": config.CheckboxColumn(**described("use", 62), pinned=True),
        "name": config.TextColumn("Column", width=90, pinned=True),
        "label": config.TextColumn(**described("label", 140)),
        "kind": config.SelectboxColumn(
            **described("kind", 88), options=[kind.label for kind in KINDS.values()], required=True
        ),
        "missing_codes": config.TextColumn(
            **described("missing_codes", 122, f"{several} Delete one to keep it as a value.")
        ),
        "cuts": config.TextColumn(**described("cuts", 100, several)),
        "levels": config.TextColumn("Levels, or why it is left out", width=310),
        "gaps": config.NumberColumn("Empty", width=56, format="localized", help="Cells without a value."),
        "always_keep": config.CheckboxColumn(**described("always_keep", 116)),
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
                session().edit(sheet=_edited(session().study, name, field, value))
            except InputError as error:
                refuse("grid", error)
                redraw_grid()
            if (field == "label" and not value) or (field == "missing_codes" and _shows_others(name, value)):
                redraw_grid()


def _edited(study: Study, name: str, field: str, value: Any) -> Sheet:
    if field == "missing_codes":
        return _with_codes(study.sheet, _entry(study, name), split_list(value or ""))
    if field == "cuts":
        return study.sheet.edited(name, cuts=split_list(value or "", numbers=True))
    if field == "always_keep" and value:
        return study.sheet.edited(name, always_keep=True, use=None)
    if field == "kind":
        value = next((kind for kind, option in KINDS.items() if option.label == value), value)
    return study.sheet.edited(name, **{field: value if isinstance(value, bool) else value or None})


def _entry(study: Study, name: str) -> Entry:
    return study.table.entries[study.table.names.index(name)]


def _with_codes(sheet: Sheet, entry: Entry, typed: list[str]) -> Sheet:
    """Typing in a cell replaces its text. So a new code adds to those found, and only a deletion makes one a value."""
    if added := [code for code in typed if code not in entry.missing_codes]:
        return sheet.extended(entry.name, missing_codes=added)
    deleted = [code for code in entry.missing_codes if code not in typed]
    return sheet.extended(entry.name, real_values=deleted) if deleted else sheet


def _shows_others(name: str, typed: str | None) -> bool:
    return "; ".join(_entry(session().study, name).missing_codes) != (typed or "")


def _merge_form(entry: Entry, edit: Edit) -> None:
    merged = {level for _, members in edit.merge for level in members}
    single = [level for level in entry.choices if level not in merged]
    keys = [f"sheet.merge.{part}.{session().chosen}.{entry.name}.{hash(edit.merge)}" for part in ("levels", "name")]

    def merge() -> None:
        members, group = map(widget_value, keys)
        name = group.strip() or " or ".join(members)
        others = [*(level for level in single if level not in members), *dict(edit.merge)]
        if len(members) < 2 and not (members and group.strip()):
            refuse("panel", InputError("Pick two or more levels to merge, or one level and its new name."))
        elif taken := next((level for level in others if level.casefold() == name.casefold()), None):
            session().table.memory[_ASKED] = (entry.name, taken, members)
        else:
            _merge(entry.name, name, members)

    with st.form("sheet.merge", border=False):
        levels, group, button = st.columns([5, 3, 2], vertical_alignment="bottom")
        levels.multiselect("Levels to merge", single, key=keys[0])
        group.text_input("New name", placeholder="Optional", key=keys[1])
        button.form_submit_button("Merge", on_click=merge, width="stretch")
    if (asked := session().table.memory.pop(_ASKED, None)) and asked[0] == entry.name:
        _, taken, members = asked
        problem(f"{quoted([taken])} is already a level. Put {quoted(members, 6)} into it? Nothing has changed yet.")
        with st.container(horizontal=True):
            st.button(
                "Yes, make them one level", on_click=_merge, args=(entry.name, taken, [*members, *{taken} & {*single}])
            )
            st.button("No, choose another name")
    for place, (name, members) in enumerate(edit.merge):
        text, undo = st.columns([8, 2], vertical_alignment="center")
        with text:
            aside(f"“{name}” holds {' | '.join(members)}")
        undo.button("Split", key=f"sheet.split.{place}", on_click=_split, args=(entry.name, name), width="stretch")


def _merge(name: str, group: str, members: list[str]) -> None:
    """Whatever named one of the levels follows it to its new name."""
    study = session().study
    edit = study.sheet.of(name)
    merge = dict(edit.merge) | {group: (*dict(edit.merge).get(group, ()), *members)}
    roles = {role: group for role in ("event", "censored") if name == study.outcome and study.settings[role] in members}
    try:
        session().edit(roles, study.sheet.edited(name, merge=merge))
    except InputError as error:
        refuse("panel", error)
    redraw_grid()


def _split(name: str, group: str) -> None:
    study = session().study
    edit = study.sheet.of(name)
    merge, reference = [pair for pair in edit.merge if pair[0] != group], edit.reference
    _from_panel(name, merge=merge, reference=None if reference == group else reference)
    if name == study.outcome and session().study is not study:
        session().edit({role: None for role in ("event", "censored") if study.settings[role] == group})


def _from_panel(name: str, **changes: Any) -> None:
    try:
        session().edit(sheet=session().study.sheet.edited(name, **changes))
    except InputError as error:
        refuse("panel", error)
    redraw_grid()


def redraw_grid() -> None:
    """A new key makes the grid forget its own record of edits, and show the sheet as it is."""
    session().values[_VERSION] = session().values.get(_VERSION, 0) + 1


def refuse(place: str, error: InputError) -> None:
    session().values[_REFUSAL] = (place, f"{error} That edit was not applied.")


def show_refusal(place: str) -> None:
    with st.container():  # Always there, so that what follows keeps its place and its scroll position.
        if session().values.get(_REFUSAL, ("",))[0] == place:
            problem(session().values.pop(_REFUSAL)[1])
