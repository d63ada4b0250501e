"""The two published studies, run again."""

import streamlit as st

from bnexplore.figures.chart.figure import Chart
from bnexplore.replication.papers import STUDIES
from bnexplore.replication.papers.figures import study_figures
from bnexplore.replication.papers.replication import ReplicationSettings
from bnexplore.ui.controls import control, inside, remembered
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_chart, show_network
from bnexplore.ui.published import explain_terms, show_conclusions, show_counterpart
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, finding, say

PREFIX = "reproduce."
PARTS = ("Conclusions", "Tables", "Figures")
QUESTIONS = {
    "sensitivity": "This paper asked how much a network of clinical variables changes with the analyst's choices: the "
    "way of searching, the score, the number of bins and the selection of predictors.",
    "order-search": "This paper asked whether weighing many networks, helped by beliefs about what comes first, "
    "recovers a known network better than a single search does, when some causes are hidden.",
}

tab = session()
headline = st.container(gap="xsmall")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    name = st.segmented_control(
        "Study",
        list(STUDIES),
        format_func=lambda key: STUDIES[key].label,
        required=True,
        **remembered(PREFIX + "study", next(iter(STUDIES))),
    )
    part = st.segmented_control("Show", PARTS, required=True, **remembered(PREFIX + "part", PARTS[0]))
    with inside(st.popover("Other random numbers"), "seed"):
        control(ReplicationSettings, "seed", PREFIX)

with st.spinner("Running the study again…"):
    study = tab.study.cache.get(STUDIES[name].run, tab.settings(ReplicationSettings, PREFIX))
with headline:
    finding(study.summary)
    say(QUESTIONS[name])
    aside(f"“{study.title}”, run again on this computer. The sidebar and your own data play no part here.")

if part == "Conclusions":
    if numbers := st.toggle("Show the numbers behind each", **remembered(PREFIX + "evidence", False)):
        aside(study.key)
    show_conclusions(study.conclusions, numbers)
    explain_terms(claim + f" {evidence} {study.key}" * numbers for claim, _, evidence in study.conclusions)
    table_download(f"Conclusions of the {study.name}", lambda: study.verdicts, "conclusions")
elif part == "Tables":
    explain_terms(f"{table.title} {table.note} {table.frame.to_csv()}" for table in study.tables)
    for table in study.tables:
        show_counterpart(table)
else:
    for number, figure in enumerate(tab.study.cache.get(study_figures, study)):
        st.subheader(figure.title)
        if isinstance(figure, Chart):
            show_chart(figure, f"{name}-{number}")
        else:
            show_network(figure, f"{name}-{number}")

with st.expander("How it was run", type="compact"):
    for note in study.notes:
        say(note)
