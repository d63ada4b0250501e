"""The variable sheet: which columns are used and how, what deserves a second look, and what became of the gaps."""

import streamlit as st

from bnexplore.data.cautions import left_out, sheet_summary
from bnexplore.data.missing import MISSING_RULES
from bnexplore.data.settings import DataSettings
from bnexplore.errors import InputError
from bnexplore.ui.controls import control
from bnexplore.ui.sheet_editor import show_levels_panel, show_sheet
from bnexplore.ui.sidebar import choose_outcome
from bnexplore.ui.state import workspace
from bnexplore.ui.text import aside, bullets, finding, problem, say, show_table

work = workspace()
table = work.computations.table
settings = work.settings(DataSettings)

# The sheet is where a table that allows no analysis gets mended, so it shows even then.
binned = data = refusal = None
try:
    binned, data = work.computations.binned(settings), work.data
except InputError as error:
    refusal = str(error)
cautions = data.cautions if data else table.cautions

finding(sheet_summary(table, data))
with st.container():
    if data:
        say(data.account.summary)
    if refusal:
        problem(refusal)
    bullets(caution.text for caution in cautions[:4])
    if cautions[4:]:
        with st.expander(f"{len(cautions) - 4:,} more to look at"):
            bullets(caution.text for caution in cautions[4:])

outcome, rule, explanation = st.columns([3, 3, 5], vertical_alignment="bottom")
with outcome:
    choose_outcome(work, "page")
with rule:
    control(DataSettings, "missing")
with explanation:
    aside(MISSING_RULES[settings.missing].description)

show_sheet(work, binned, data)
aside("Double-click a cell to change it. Edits apply on every page, and your file stays as it is.")
bullets(left_out(table))  # Below the grid, which would otherwise move under the pointer with each tick.

st.header("Merge levels, or undo edits")
show_levels_panel(work)

if data:
    st.header("Account of rows and gaps")
    show_table(data.account.totals)
    rates, gaps = st.columns(2)
    if (by_level := data.account.rates_table) is not None:
        with rates:
            show_table(by_level)
    if len(by_variable := data.account.gaps_table):
        with gaps:
            show_table(by_variable)
