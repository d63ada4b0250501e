"""Which links hold, and which came from a choice."""

from functools import partial

import streamlit as st

from bnexplore.figures.results.findings import findings_figure, findings_table, first_figure
from bnexplore.ui.controls import folded, page_link, picked_link
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_network
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, say
from bnexplore.ui.verdicts import (
    choose_judged_link,
    evidence_card,
    evidence_charts,
    show_cautions,
    show_outcome_sizes,
    show_verdicts,
)

study = session().study
data = study.data
headline = st.container(gap="xsmall")
drawing, card = st.columns([2.1, 1])

if not study.is_assessed:
    network = study.network
    with headline:
        finding("Checking which of these links hold…")
    with drawing:
        # Under the verdicts' key, a busy browser could keep this drawing when they follow at once.
        show_network(first_figure(data, network), "single-network")
    _ = study.assessment
    st.rerun()

result = study.assessment
with headline:
    finding(result.summary)
    for sentence in result.lead:
        say(sentence)
    show_cautions(result.data)
    if any(caution.remedy for caution in data.cautions):
        page_link("variables", "Answer the questions about your columns")
with card:
    link = choose_judged_link(result)
with drawing:
    show_network(findings_figure(result), "findings", chosen=link)
with card:
    if link:
        evidence_card(result, *link)
bullets(result.remarks)
with st.container(horizontal=True):
    if result.data.exposure:
        page_link("effect", "See the exposure's effect")
    page_link("compare", "See what one choice would have given")
    page_link("report", "Get the figures and the methods paragraph")
    page_link("guide", "How to read this")

if link:
    if picked_link():
        st.header("The evidence for the chosen link")
        evidence_charts(result, *link)
    else:
        folded("Charts of the evidence for the highlighted link", "evidence", partial(evidence_charts, result, *link))
    show_outcome_sizes(result)
    st.header("Every link")
    aside("Tick a row to see its evidence above. Settings and Resamples are the shares that find the link.")
    show_verdicts(result)
    table_download("Verdicts", lambda: findings_table(result), "verdicts")

with st.expander("The rule, as a methods paragraph", type="compact"):
    aside(result.method)
