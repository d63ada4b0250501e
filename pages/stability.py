"""How often each link comes back when the patients are resampled."""

from functools import partial

import streamlit as st

from bnexplore.analysis.bootstrap import paired_distances
from bnexplore.analysis.comparison import USUAL_ALGORITHMS
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.core.errors import InputError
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
from bnexplore.study.study import with_other_methods
from bnexplore.ui.controls import choose_several, control
from bnexplore.ui.expanders import choose_view, folded
from bnexplore.ui.figures import Scrubber, show_chart, show_network
from bnexplore.ui.links import association_dialog, stop_if_nothing_to_link
from bnexplore.ui.noise import floor_if_measured, measure_floor
from bnexplore.ui.state import workspace
from bnexplore.ui.studies import current_study
from bnexplore.ui.text import aside, bullets, finding, say

METHODS = "Does the method matter?"

work = workspace()
data = work.data
headline = st.container(gap="xsmall")
stop_if_nothing_to_link(data)


def change_resampling() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in ("resamples", "scheme", "reprepare"):
            control(BootstrapSettings, name)


folded("Change the resampling", "stability", change_resampling)
study, settings = current_study(work), work.settings(BootstrapSettings)
run, floor = study.resampled(settings), floor_if_measured(study, settings)
with headline:
    finding(run.describe(floor))
    aside(
        "A resample is a new set of patients drawn at random from yours. This is one method's view; the verdicts "
        "under Findings weigh several, and may differ."
    )
    bullets([*work.knowledge.notes(run.variables), *(run.advice(floor) if floor else ())])
stops = list(cuts(floor))
show_network(
    consensus_figure(run, floor),
    "consensus",
    partial(association_dialog, current_study(work).binned),
    Scrubber("Least frequency shown", stops, stops.index(DEFAULT_CUT)),
)
if floor is None:
    measure_floor(study, settings)
    st.rerun()

st.header("A closer look")
algorithms, scores = [], []
if comparing := choose_view("Topic", ["Each link's frequency", METHODS], "stability.view") == METHODS:
    algorithms = choose_several("Other algorithms", "stability.algorithms", ALGORITHMS, USUAL_ALGORITHMS[::2])
    scores = choose_several("Other scores", "stability.scores", SCORES, [])
runs, refusals = {}, {}
methods = with_other_methods(settings, algorithms, scores)
for method in methods:
    try:
        if method.label not in runs:
            runs[method.label] = study.resampled(method)
    except InputError as error:
        refusals[method.label] = f"{method.label} is left out. {error}"
bullets(refusals.values())
floors = [measure_floor(study, it.settings) for it in runs.values()]
show_chart(frequency_chart([*runs.values()], floors), "frequencies")
if not any(it.frequency.any() for it in runs.values()):
    say("No method finds a link in any resample.")

if len(runs) > 1:
    st.header("How far apart the methods end up")
    kind = control(DistanceSettings, "kind", width=300)
    show_chart(distance_distributions(paired_distances([*runs.values()], kind), kind), "distances")
elif comparing:
    say("Add an algorithm or a score above to compare it with the sidebar's.")
