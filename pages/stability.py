"""How often each link comes back when the patients are resampled."""

from functools import partial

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
from bnexplore.ui.figures import Scrubber, show_chart, show_network
from bnexplore.ui.links import association_dialog, stop_if_nothing_to_link
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, say

METHODS = "Does the method matter?"

study = session().study
data = study.data
headline = st.container(gap="xsmall")
stop_if_nothing_to_link(data)


def change_resampling() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in ("resamples", "scheme", "reprepare"):
            control(BootstrapSettings, name)


folded("Change the resampling", "stability", change_resampling)
run, settings = study.bootstrap, study.group(BootstrapSettings)
floor = study.floor(settings) if study.has_floor(settings) else None
with headline:
    finding(run.describe(floor))
    aside(
        "A resample is a new set of patients drawn at random from yours. This is one method's view; the verdicts "
        "under Findings weigh several, and may differ."
    )
    bullets([*study.knowledge.notes(run.variables, study.all_labels), *(run.advice(floor) if floor else ())])
stops = list(cuts(floor))
show_network(
    consensus_figure(run, floor),
    "consensus",
    partial(association_dialog, study.binned),
    Scrubber("Least frequency shown", stops, stops.index(DEFAULT_CUT)),
)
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
show_chart(frequency_chart(runs, [study.floor(it.settings) for it in runs]), "frequencies")
if not any(it.frequency.any() for it in runs):
    say("No method finds a link in any resample.")

if len(runs) > 1:
    st.header("How far apart the methods end up")
    kind = control(DistanceSettings, "kind", width=300)
    show_chart(distance_distributions(paired_distances(runs, kind), kind), "distances")
elif comparing:
    say("Add an algorithm or a score above to compare it with the sidebar's.")
