"""Which links hold, and which came from a choice."""

from functools import partial

import streamlit as st

from bnexplore.analysis.association import associate
from bnexplore.analysis.verdicts.plan import plan_work
from bnexplore.figures.association import association_chart
from bnexplore.figures.findings import findings_figure, findings_table, first_figure
from bnexplore.figures.specification import specification_curve
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_chart, show_network
from bnexplore.ui.sheet_editor import offer_suggestions
from bnexplore.ui.state import workspace
from bnexplore.ui.text import aside, bullets, finding, say
from bnexplore.ui.verdicts import (
    assessment,
    choose_judged_link,
    evidence_card,
    is_assessed,
    pick,
    show_cautions,
    show_verdicts,
    single_network,
    verdict_settings,
)
from bnexplore.wording import listed

MOST_TO_OFFER = 60  # variables: more would be a long wait for one click

work = workspace()
data, labels = work.data, work.labels
headline = st.container(gap="xsmall")
drawing, card = st.columns([2.1, 1])

if not is_assessed(work):
    network = single_network(work)
    with headline:
        finding("Checking which of these links hold…")
        say(plan_work(data, verdict_settings(work).evidence).forecast)
    with drawing:
        show_network(first_figure(data, network), "findings")
    assessment(work)
    st.rerun()

result = assessment(work)
with headline:
    finding(result.summary)
    say(" ".join(result.lead))
    show_cautions(data)
    offer_suggestions(work)
with drawing:
    show_network(findings_figure(result), "findings", pick)
with card:
    if link := choose_judged_link(result):
        evidence_card(result, *link)
    if unselected := [label for name, label in labels.items() if name not in data.variables]:
        aside(
            f"Not selected as predictors, so not adjusted for: {listed(unselected, most=6)}. "
            "A link may run through one of them."
        )
        if len(labels) <= MOST_TO_OFFER:
            keep_all = partial(work.values.update, keep=len(labels) - 1)
            st.button(f"Analyse all {len(labels)} variables", on_click=keep_all)
bullets(result.remarks)

if link:
    st.header("The evidence for the chosen link")
    curve, patients = st.columns([3, 2], gap="medium")
    with curve:
        show_chart(specification_curve(result.grid, *link, labels), "specification")
    with patients:
        show_chart(association_chart(associate(data, *link)), "association")
    st.header("Every link")
    show_verdicts(findings_table(result))
    table_download("Verdicts", lambda: findings_table(result), "verdicts")

with st.expander("The rule, as a methods paragraph", type="compact"):
    aside(result.method)
