"""Time tiers, required and forbidden arcs, and beliefs about order."""

import streamlit as st

from bnexplore.figures.results.comparison import knowledge_figure, knowledge_summary
from bnexplore.ui.figures import show_network
from bnexplore.ui.knowledge_editor import edit_statements, edit_tiers, show_refusal
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding

study = session().study
headline = st.container()

st.header("What comes first")
aside("No arrow points from a later tier to an earlier one. The variables that you don't place come last.")
edit_tiers(study)
with st.container():
    show_refusal()
st.header("Single links")
edit_statements(study)

data, informed, free = study.data, study.network, study.network_without_knowledge
with headline:
    finding(knowledge_summary(informed, free))
    bullets(study.knowledge.notes(data.variables, study.all_labels))
if study.knowledge:
    st.header("What it changes")
    show_network(knowledge_figure(data, informed, free), "knowledge")
