"""Choosing a second table, and pairing its columns with the first's. All of it is remembered with the first table."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, quoted
from bnexplore.data.entries import headings_of
from bnexplore.data.sheet import EMPTY_SHEET
from bnexplore.models.external.matching import Match, described
from bnexplore.models.external.settings import NO_PAIRINGS, Pairings, SplitSettings
from bnexplore.models.external.split import divider_of
from bnexplore.models.external.tables import TwoTables
from bnexplore.reading import read_table
from bnexplore.study.second import SecondTable
from bnexplore.study.settings import NO_SPLIT
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.opening import identified
from bnexplore.ui.privacy import take_upload, where_it_runs
from bnexplore.ui.session import OpenedFile, session
from bnexplore.ui.text import aside, problem, say

FILE, SPLIT = WAYS = ("A second file", "Split this table")
_BOX_WIDTH, _MOST_LEVELS = 230, 20
_UNKNOWN = ""  # as a level: "not known"


@dataclass(eq=False)
class SecondChoice:
    way: str
    file: OpenedFile | None = None
    table: SecondTable | None = None
    waiting: OpenedFile | None = None  # to be read by the page's run
    problem: str = ""
    file_pairings: Pairings = NO_PAIRINGS
    split_pairings: Pairings = NO_PAIRINGS
    paired: str | None = None  # the variable that the editor shows

    @property
    def pairings(self) -> Pairings:
        return self.file_pairings if self.way == FILE else self.split_pairings

    def read_waiting(self) -> None:
        if (file := self.waiting) is None:
            return
        with st.spinner("Reading the file"):
            try:
                file = identified(file)
                frame = read_table(file.content, **dict(file.settings))
                self.file, self.table, self.problem = file, SecondTable(frame), ""
                self.file_pairings, self.paired = NO_PAIRINGS, None
            except InputError as error:
                self.problem = f"“{file.name}” could not be read. {error}"
            self.waiting = None


def second_choice() -> SecondChoice:
    tab = session()
    return tab.table.memory.setdefault("second", SecondChoice(FILE if tab.get("split") is None else SPLIT))


# Streamlit keeps a widget's callback after the widget has gone, so none of these may hold on to the choice.
def _set(name: str, value: object) -> None:
    setattr(second_choice(), name, value)


def set_pairings(pairings: Pairings) -> None:
    _set("file_pairings" if second_choice().way == FILE else "split_pairings", pairings)


def _receive(key: str) -> None:
    if upload := take_upload(key):
        session().set("second.received", session().get("second.received", 0) + 1)
        _set("waiting", OpenedFile(upload.name, upload.getvalue()))


def _choose_sheet(sheet: str | None) -> None:
    if file := second_choice().file:
        _set("waiting", replace(file, settings=file.settings.replace(sheet=sheet)))


def close_second_file() -> None:
    session().jobs.stop()
    session().table.memory["second"] = SecondChoice(FILE, split_pairings=second_choice().split_pairings)


def choose_second(choice: SecondChoice) -> SecondTable | SplitSettings | None:
    """None until enough is chosen."""
    choice.read_waiting()
    with st.container(horizontal=True, vertical_alignment="center" if choice.way == FILE else "bottom"):
        state = synced("second.way", choice.way, partial(_set, "way"))
        st.segmented_control("The second table", WAYS, required=True, label_visibility="collapsed", **state)
        if choice.way == SPLIT:
            return _choose_split()
        if file := choice.file:
            if len(file.sheets) > 1:
                box = synced_choice("second.sheet", {it: it for it in file.sheets}, file.settings.sheet, _choose_sheet)
                st.selectbox("Sheet", index=None, placeholder="Automatic", width=_BOX_WIDTH, **box)
            st.button("Close the second file", icon=":material/close:", key="second.close", on_click=close_second_file)
            aside(f"“{session().study.title}” is tried on “{file.name}”.")
    if choice.problem:
        problem(choice.problem)
    if choice.file is None:
        key = f"second.upload.{session().get('second.received', 0)}"
        st.file_uploader("Other patients, with the same variables", key=key, on_change=_receive, args=(key,))
        aside(
            f"{where_it_runs()} The file is held in memory, for this tab only, until you close it or the first table."
        )
    return choice.table


def _choose_split() -> SplitSettings | None:
    tab, fields = session(), SplitSettings.model_fields
    study, chosen = tab.study, tab.study.group(SplitSettings)
    barred = {study.settings[name] for name in ("outcome", "time", "exposure")} - {chosen.split}
    texts = {entry.name: entry.label for entry in study.table.entries if entry.name not in barred}

    def store(changes: dict[str, Any]) -> None:
        session().edit({**NO_SPLIT, "split": chosen.split, **changes})
        set_pairings(NO_PAIRINGS)

    def titled(name: str) -> dict[str, Any]:
        return {"label": fields[name].title, "help": fields[name].description, "width": _BOX_WIDTH}

    box = synced_choice("second.split", texts, chosen.split, lambda name: store({"split": name}))
    st.selectbox(index=None, placeholder="Site, year…", **titled("split"), **box)
    if chosen.split is None:
        return None
    divider = divider_of(study.table, study.frame, chosen.split)
    if values := {it: it for it in chosen.held_out} | {it: f"{it} ({n:,})" for it, n in divider.choices.items()}:
        box = synced_choice("second.held_out", values, [*chosen.held_out], lambda its: store({"held_out": its}))
        st.multiselect(placeholder="Choose values", **titled("held_out"), **box)
    if divider.is_numeric:
        state = synced("second.from", chosen.held_out_from, lambda start: store({"held_out_from": start}))
        options: dict[str, Any] = (
            titled("held_out_from") | {"width": 170} | ({} if values else {"label": "Second part, from"})
        )
        st.number_input(value=None, step=1.0, format="%g", placeholder="A number or year", **options, **state)
    elif not values:
        problem(f"“{divider.label}” has too many different values to split by. Choose another column.")
    return chosen if chosen.held_out or chosen.held_out_from is not None else None


def pairing_editor(choice: SecondChoice, tables: TwoTables) -> None:
    """One variable at a time, those that need it first."""
    matches = dict(sorted(tables.matches.items(), key=lambda item: item[1].remedy is None))
    texts = {name: it.first.label + " (not compared)" * (it.second is None) for name, it in matches.items()}
    name = choice.paired if choice.paired in matches else next(iter(matches))
    match, pairings = matches[name], choice.pairings

    def store(field: str, value: Any) -> None:
        """A variable's levels and factor belong to its column, and a column to one variable."""
        _set("paired", name)
        changed = pairings
        if field == "columns":
            changed = changed.replace(columns=[pair for pair in changed.columns if pair[1] != value])
            changed = changed.with_entry("levels", name, None).with_entry("factors", name, None)
        set_pairings(changed.with_entry(field, name, value))

    with st.container(horizontal=True):
        box = synced_choice("second.paired", texts, name, partial(_set, "paired"))
        st.selectbox("Variable", width=320, **box)
        if choice.way == FILE and choice.table:
            names = {it.name: it.name for it in headings_of(choice.table.frame, EMPTY_SHEET)}
            box = synced_choice("second.column", names, match.source, partial(store, "columns"))
            st.selectbox("Its column in the second table", index=None, placeholder="None", width=_BOX_WIDTH, **box)
        if match.source and match.first.levels is None:
            st.number_input(
                "Multiply the second table's values by",
                min_value=0.0,
                value=None,
                format="%g",
                placeholder="1, if the unit is the same",
                width=260,
                **synced("second.factor", dict(pairings.factors).get(name), lambda it: store("factors", it or None)),
            )
    say(f"In the first table: {described(match.first)}.")
    _pair_levels(match, dict(dict(pairings.levels).get(name, ())), partial(store, "levels"))


def _pair_levels(match: Match, given: dict[str, str], store: Any) -> None:
    texts = {level: level for level in match.offered} | {_UNKNOWN: "Not known"}
    for number, (text, level) in enumerate(match.levels[:_MOST_LEVELS]):
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(width=320):
                say(f"Read the second table's {quoted([text])} as")
            box = synced_choice(
                f"second.level.{number}",
                texts,
                given.get(text, level),
                partial(_store_level, store, given, text),
            )
            st.selectbox(f"Level {number + 1}", index=None, label_visibility="collapsed", width=_BOX_WIDTH, **box)
    if rest := match.levels[_MOST_LEVELS:]:
        aside(f"And {counted(len(rest), 'more value')}. To pair so many, recode the column in the file.")


def _store_level(store: Any, given: dict[str, str], text: str, level: str | None) -> None:
    store(tuple(pair for pair in (given | {text: level}).items() if pair[1] is not None))
