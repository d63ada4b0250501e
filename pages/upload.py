"""Opening one's own table: the check of what was guessed, how it was read, and a preview."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted
from bnexplore.data.cautions import MAX_VARIABLES, by_reason, objection, table_cautions
from bnexplore.data.column import named
from bnexplore.data.settings import DataSettings
from bnexplore.data.survival import table_for
from bnexplore.reading import ReadSettings, limits
from bnexplore.reading.settings import DATE_ORDERS, DECIMAL_MARKS, ENCODINGS
from bnexplore.ui.controls import page_link, page_path, synced
from bnexplore.ui.opening import offer_edits, opening
from bnexplore.ui.outcome import choose_outcome
from bnexplore.ui.privacy import where_it_runs
from bnexplore.ui.questions import ask_questions, confirm
from bnexplore.ui.session import OpenedFile, session
from bnexplore.ui.sheet_editor import offer_reversals
from bnexplore.ui.text import aside, finding, first_bullets, problem, say
from bnexplore.ui.timing_editor import edit_timing

PREVIEW_ROWS, PREVIEW_COLUMNS, REASONS_SHOWN = 100, 200, 6
tab, files = session(), opening()
files.read_waiting()
study, uploader = tab.study, files.uploader


def reading_controls(file: OpenedFile) -> None:
    def widget(name: str) -> dict[str, Any]:
        field = ReadSettings.model_fields[name]
        state = synced(f"upload.{name}", getattr(file.settings, name), partial(files.change, name))
        return {"label": field.title, "help": field.description, "placeholder": "Automatic", "width": 180, **state}

    def choice(name: str, labels: Mapping[str, str]) -> None:
        st.selectbox(options=list(labels), index=None, format_func=labels.__getitem__, **widget(name))

    with st.container(horizontal=True):
        if len(file.sheets) > 1:
            choice("sheet", {name: name for name in file.sheets})
        if file.kind in ("text", "workbook"):
            st.number_input(min_value=0, value=None, step=1, **widget("header_row"))
        if file.kind not in ("workbook", "parquet"):
            choice("encoding", ENCODINGS)
        choice("decimal", {mark: option.label for mark, option in DECIMAL_MARKS.items()})
        choice("date_order", {order: option.label for order, option in DATE_ORDERS.items()})
    if file.kind == "sas7bdat":
        uploader("Catalog of value labels (.sas7bcat), if you have one", "catalog")


def check() -> None:
    """What only the user knows, with the guesses filled in."""
    choose_outcome("upload")
    with st.container():
        try:
            table_for(study.table, study.group(DataSettings))
        except InputError as error:
            problem(str(error))
    guesses = ask_questions(study)
    with st.container(gap="xsmall"):
        st.header("When was each variable known?")
        edit_timing(study)
    with st.container(horizontal=True):
        if st.button("Show the network", type="primary"):
            confirm(guesses)
            st.switch_page(page_path("findings"))
        if st.button("Check the variables"):
            st.switch_page(page_path("variables"))


if files.has_study:
    finding("Open a saved study." if files.saved or files.offered else "The study file could not be opened.")
    files.show_study()
    if not (files.saved or files.offered):
        st.button("Back", on_click=files.cancel)
        uploader("Open another file")
elif files.refused:
    finding(f"“{files.refused.name}” could not be read.")
    problem(files.problem)
    if not tab.lost:
        say(f"Nothing has changed: you are still working on “{study.title}”.")
    if files.refused.kind:
        reading_controls(files.refused)
    if tab.table.file:
        st.button("Back to the earlier file", on_click=files.cancel)
    uploader("Open another file")
elif file := tab.table.file:
    frame = study.frame
    reason = objection(study.table_in_use)
    with st.container(gap="xsmall"):
        finding(f"“{file.name}” has {counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}.")
        if not reason:
            aside("Check what is filled in below. It was guessed from the columns' values and names.")
        files.show_study()
        offer_edits()
    with st.container():
        if reason:
            problem(reason)
            page_link("variables", "Check the variables")
        else:
            check()
            if gone := [f"{named(it, 4)} ({why})" for why, it in by_reason(study.table_in_use).items()]:
                aside(f"Left out: {'; '.join(gone[:REASONS_SHOWN])}{'; and more' * (len(gone) > REASONS_SHOWN)}.")
            cautions = table_cautions(study.table_in_use)
            first_bullets([caution.text for caution in cautions if not caution.remedy], 3, "to look at")
            offer_reversals(study)
    st.header("How it was read")
    notes = frame.attrs["notes"] or ["The file is a plain table, and nothing in it was skipped or respelt."]
    first_bullets(notes, 4, "on how it was read")
    reading_controls(file)
    preview = frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(preview, hide_index=True, height=min(280, 36 * len(preview) + 38), placeholder="")
    if preview.shape != frame.shape:
        aside(f"The first {counted(len(preview), 'row')} of {counted(preview.shape[1], 'column')}.")
    uploader("Open another file")
else:
    finding("Open the table from your own study.")
    say("One row a patient and one column a variable. It needs no cleaning first. A saved study opens here too.")
    files.show_study()
    uploader("CSV or other delimited text, Excel, ODS, SPSS, Stata, SAS or Parquet")
    aside(
        f"{where_it_runs()} The file is held in memory, for this browser tab only. It is not saved, and "
        f"closing the tab forgets it. The limits are {limits.MAX_BYTES // limits.MEGABYTE} MB, "
        f"{limits.MAX_ROWS:,} rows and {limits.MAX_COLUMNS:,} columns, of which {MAX_VARIABLES:,} can be analysed."
    )
