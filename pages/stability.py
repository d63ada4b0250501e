"""How often each link comes back when the patients are resampled."""

import streamlit as st

from bnexplore.analysis.bootstrap import paired_distances
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.figures.results.stability import (
    DEFAULT_CUT,
    consensus_figure,
    cuts,
    distance_distributions,
    frequency_chart,
)
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.ui.controls import choose_several, choose_view, control, folded
from bnexplore.ui.figures import Scrubber, show_chart
from bnexplore.ui.links import (
    await_verdicts,
    choose_link,
    drawn_pairs,
    lead,
    show_judged_network,
    stop_if_nothing_to_link,
    verdicts_so_far,
)
from bnexplore.ui.session import session
from bnexplore.ui.text import bullets, finding, say

METHODS = "Does the method matter?"
WHY_MISSED = (
    "Missed here does not mean chance. This page counts only how often one method{} finds a link; Findings also tests "
    "each link in a regression, which can confirm one that comes back less often."
)

study = session().study
data = study.data
headline = st.container(gap="xsmall")
stop_if_nothing_to_link(data)


def change_resampling() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in ("resamples", "scheme", "reprepare"):
            control(BootstrapSettings, name)


resampling, links = st.columns([3, 2])
with resampling:
    folded("Change the resampling", "stability", change_resampling)
run, settings, verdicts = study.bootstrap, study.group(BootstrapSettings), verdicts_so_far()
floor = study.floor(settings) if study.has_floor(settings) else None
figure, stops = consensus_figure(run, floor, verdicts), list(cuts(floor))
scrubber = Scrubber("Least frequency shown", stops, stops.index(DEFAULT_CUT))
with headline:
    if floor:
        at = scrubber.position("consensus")
        subject = "This setting" if at == scrubber.default else f"A cut at {stops[at]}"
        why = WHY_MISSED.format(" with bins" * settings.binned)
        lead(run.describe(floor), verdicts, figure, figure.panels[at], why, subject)
    else:
        finding(run.describe(floor))
    bullets([*study.knowledge.notes(run.variables, study.all_labels), *(run.advice(floor) if floor else ())])
with links:
    choose_link(drawn_pairs(figure), verdicts, optional=True)
show_judged_network(figure, "consensus", verdicts, scrubber)
if floor is None:
    study.floor(settings)
    st.rerun()

st.header("A closer look")
runs = [run]
if comparing := choose_view("Topic", ["Each link's frequency", METHODS], "stability.view") == METHODS:
    choose_several("Other algorithms", "stability.algorithms", ALGORITHMS)
    choose_several("Other scores", "stability.scores", SCORES)
    runs, refusals = study.resampled_methods
    bullets(refusals)
show_chart(frequency_chart(runs, [study.floor(it.settings) for it in runs], verdicts), "frequencies")
if not any(it.frequency.any() for it in runs):
    say("No method finds a link in any resample.")

if len(runs) > 1:
    st.header("How far apart the methods end up")
    kind = control(DistanceSettings, "kind", width=300)
    show_chart(distance_distributions(paired_distances(runs, kind), kind), "distances")
elif comparing:
    say("Add an algorithm or a score above to compare it with the sidebar's.")
await_verdicts(verdicts)
