"""Opening one's own table: how it was read, a preview, and the choice of outcome."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from bnexplore.core.wording import counted
from bnexplore.data.cautions import MAX_VARIABLES, objection, table_cautions
from bnexplore.reading import ReadSettings, limits
from bnexplore.reading.settings import DATE_ORDERS, DECIMAL_MARKS, ENCODINGS
from bnexplore.ui.controls import synced
from bnexplore.ui.hosting import where_it_runs
from bnexplore.ui.opened_file import OpenedFile, uploads
from bnexplore.ui.sheet_editor import offer_reversals, offer_suggestions, table_in_use
from bnexplore.ui.shell import page_path
from bnexplore.ui.sidebar import choose_outcome
from bnexplore.ui.state import UPLOAD, workspace
from bnexplore.ui.text import aside, finding, first_bullets, problem, say

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 200
work, files = workspace(), uploads()


def uploader(label: str, as_catalog: bool = False, **options: Any) -> None:
    key = f"upload.{as_catalog}.{files.n_received}"
    st.file_uploader(label, key=key, on_change=files.receive, args=(key, as_catalog), **options)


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
        uploader("Catalog of value labels (.sas7bcat), if you have one", as_catalog=True)


def next_step() -> None:
    if work.chosen != UPLOAD:
        st.button("Use this file", type="primary", on_click=work.use_upload, args=(work.sources[UPLOAD],))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=300):
            choose_outcome(work, "upload")
        if st.button("Show the network", type="primary"):
            st.switch_page(page_path("findings"))
        if st.button("Check the variables"):
            st.switch_page(page_path("variables"))


if files.waiting:
    with st.spinner("Reading the file"):
        files.read_waiting(work)
    st.rerun()  # the sidebar was drawn before the file was read

if files.refused:
    finding(f"“{files.refused.name}” could not be read.")
    problem(files.refused.problem)
    say(f"Nothing has changed: you are still working on “{work.source.title}”.")
    if files.refused.kind:
        reading_controls(files.refused)
    if files.in_use:
        st.button("Back to the earlier file", on_click=files.forget_refused)
    uploader("Open another file")
elif files.in_use:
    frame = work.sources[UPLOAD].frame
    summary, another = st.columns([5, 2])
    with summary:
        finding(f"“{files.in_use.name}” has {counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}.")
        next_step()
    with another:
        uploader("Open another file")
    cautions = st.container()
    st.header("How it was read")
    notes = frame.attrs["notes"] or ["The file is a plain table, and nothing in it was skipped or respelt."]
    first_bullets(notes, 4, "on how it was read")
    reading_controls(files.in_use)
    preview = frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(preview, hide_index=True, height=min(280, 36 * len(preview) + 38), placeholder="")
    if preview.shape != frame.shape:
        aside(f"The first {counted(len(preview), 'row')} of {counted(preview.shape[1], 'column')}.")
    if work.chosen == UPLOAD:
        with cautions:
            table = table_in_use(work)
            if reason := objection(table):
                problem(reason)
            else:
                first_bullets([caution.text for caution in table_cautions(table)], 3, "to look at")
                offer_suggestions(work)
                offer_reversals(work)
else:
    finding("Open the table from your own study.")
    say("One row a patient and one column a variable. It needs no cleaning first.")
    uploader("CSV or other delimited text, Excel, ODS, SPSS, Stata, SAS or Parquet")
    aside(
        f"{where_it_runs()} The file is held in memory, for this browser tab only. It is not saved, and "
        f"reloading the page forgets it. The limits are {limits.MAX_BYTES // limits.MEGABYTE} MB, "
        f"{limits.MAX_ROWS:,} rows and {limits.MAX_COLUMNS:,} columns, of which {MAX_VARIABLES:,} can be analysed."
    )
