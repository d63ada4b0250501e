"""The table, its bins, and what selection kept."""

import streamlit as st

from bnexplore.figures.results.variables import distribution_chart, selection_chart, selection_summary
from bnexplore.ui.figures import show_chart
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, first_bullets, problem, say

PLOTS_AT_ONCE, ROWS_SHOWN, COLUMNS_SHOWN = 15, 1000, 200

study = session().study
data, binned = study.data, study.binned
finding(selection_summary(data, len(binned.columns)))
if card := study.card:
    say(card.summary)
    aside(f"{card.credit} Licence: {card.licence}.")
    if card.caution:
        problem(card.caution)
first_bullets([data.account.summary, *data.notes], 4, "on how the table was prepared")

if data.selection:
    st.header("What selection kept, and why")
    chart = selection_chart(data.selection, binned.labels)
    passed_over = chart.table().iloc[len(data.selection.picks) :]
    bullets(passed_over["Predictor"].head(3) + ". " + passed_over["Why"].head(3))
    show_chart(chart, "selection")

st.header("How each variable is grouped")
if not study.search.binned:
    aside("The sidebar's score uses none of these bins. Other scores, selection and the charts behind a link do.")
names = [*data.variables, *(name for name in binned.variables if name not in data.variables)]
start = 0
if len(names) > PLOTS_AT_ONCE:
    start = st.selectbox(
        "Variables, those in the network first",
        range(0, len(names), PLOTS_AT_ONCE),
        format_func=lambda first: f"{first + 1} to {min(first + PLOTS_AT_ONCE, len(names))} of {len(names)}",
        width=300,
    )
show_chart(distribution_chart(binned, names[start : start + PLOTS_AT_ONCE]), "distributions")

st.header("The table")
shown = study.frame.iloc[:ROWS_SHOWN, :COLUMNS_SHOWN]
st.dataframe(shown, hide_index=True, placeholder="", column_config=dict(study.all_labels))
if shown.shape != study.frame.shape:
    aside(f"The first {len(shown):,} rows of {shown.shape[1]:,} columns.")
