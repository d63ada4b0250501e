"""How often each link comes back when the patients are resampled."""

from functools import partial

import streamlit as st

from bnexplore.analysis.bootstrap import BootstrapSettings, run_bootstrap
from bnexplore.analysis.comparison import USUAL_ALGORITHMS, method_grid
from bnexplore.analysis.paired import paired_distances
from bnexplore.figures.stability import THRESHOLDS, consensus_figure, distance_distributions, frequency_chart
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.scores.formulas import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.ui.controls import choose_several, control
from bnexplore.ui.figures import Scrubber, show_chart, show_network
from bnexplore.ui.links import association_dialog
from bnexplore.ui.state import workspace
from bnexplore.ui.text import finding, say
from bnexplore.wording import counted

work = workspace()
data = work.data
headline = st.container()
with st.expander("Change the resampling", type="compact"), st.container(horizontal=True):
    control(BootstrapSettings, "resamples")
    control(BootstrapSettings, "scheme")

settings = work.settings(BootstrapSettings)
run = work.computations.learned(run_bootstrap, data, settings, work.knowledge)
scrubber = Scrubber("Show links found in at least", [f"{share:.0%}" for share in THRESHOLDS], THRESHOLDS.index(0.5))
threshold = THRESHOLDS[scrubber.position("consensus")]
with headline:
    finding(f"{counted(len(run.consensus(threshold)), 'link')} in at least {threshold:.0%} of the resamples.")
show_network(consensus_figure(data, run), "consensus", partial(association_dialog, data), scrubber)

st.header("Does the method matter?")
algorithms = choose_several("Other algorithms", "stability.algorithms", ALGORITHMS, USUAL_ALGORITHMS[::2])
scores = choose_several("Other scores", "stability.scores", SCORES, [])
grid = method_grid(settings, [settings.algorithm, *algorithms], [settings.score, *scores])
runs = [work.computations.learned(run_bootstrap, data, each, work.knowledge) for each in grid if not each.objection]
show_chart(frequency_chart(data, runs), "frequencies")

st.header("How far apart the methods end up")
if len(runs) < 2:
    say("Add an algorithm or a score above to compare it with the sidebar's.")
else:
    kind = control(DistanceSettings, "kind", width=300)
    show_chart(distance_distributions(paired_distances(runs, kind), kind), "distances")
