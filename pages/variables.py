"""The variable sheet: which columns are used and how, what deserves a second look, and what became of the gaps."""

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.data.cautions import left_out, table_cautions
from bnexplore.data.settings import MISSING_RULES, DataSettings
from bnexplore.figures.results.variables import sheet_summary
from bnexplore.ui.controls import control
from bnexplore.ui.downloads import table_download
from bnexplore.ui.opening import offer_edits
from bnexplore.ui.questions import ask_questions, confirm
from bnexplore.ui.row_conditions import show_conditions
from bnexplore.ui.session import session
from bnexplore.ui.sheet_editor import offer_reversals, show_levels_panel, show_sheet
from bnexplore.ui.text import aside, bullets, finding, first_bullets, problem, say, show_table

study = session().study
table = study.table_in_use
settings = study.group(DataSettings)

# The sheet is where a table that allows no analysis gets mended, so it shows even then.
binned = data = refusal = None
try:
    binned, data = study.binned, study.data
except InputError as error:
    refusal = str(error)
cautions = data.cautions if data else table_cautions(table)

finding(sheet_summary(table, data))
with st.container():
    if data:
        say(data.account.summary)
        bullets(data.survival_notes)
    if refusal:
        problem(refusal)
    first_bullets([caution.text for caution in cautions if not caution.remedy], 4, "to look at")
    offer_edits()
    if guesses := ask_questions(study):
        st.button("These answers are right", on_click=confirm, args=(guesses,))
    offer_reversals(study)

rule, explanation = st.columns([3, 8], vertical_alignment="bottom")
with rule:
    control(DataSettings, "missing")
with explanation:
    aside(MISSING_RULES[settings.missing].description)

show_sheet(study, binned, data)
aside("Double-click a cell to edit it; scroll right for “Always keep”. Edits apply on every page, not to your file.")
bullets(left_out(table))  # Below the grid, which would otherwise move under the pointer with each tick.

st.header("Leave out rows")
show_conditions(study)

st.header("Merge levels, or undo edits")
show_levels_panel(study)

if data:
    st.header("Account of rows and gaps")
    account = data.account
    tables = {"Rows and cells": account.totals, "Gaps": account.missing_table, "Outcome rates": account.rates_table}
    for title, numbers in tables.items():
        if numbers is not None and len(numbers):
            show_table(numbers)
            table_download(title, numbers.copy, title)
