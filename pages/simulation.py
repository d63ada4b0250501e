"""What the methods learn when the truth is known and part of it is hidden."""

import streamlit as st

from bnexplore.analysis.simulation.experiment import MEASURES, run_experiment, run_once
from bnexplore.analysis.simulation.methods import has_exact_answer, is_quick
from bnexplore.analysis.simulation.settings import BeliefSettings, HintSettings, SimulationSettings
from bnexplore.analysis.simulation.weightings import compare_weightings
from bnexplore.figures.simulation import distance_chart, generating_figure, hint_chart, learned_figure
from bnexplore.ui.controls import control, remembered
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_chart, show_network
from bnexplore.ui.simulation import PREFIX, choose_source, choose_truth
from bnexplore.ui.state import workspace
from bnexplore.ui.text import aside, finding, say, show_table
from bnexplore.wording import counted

VIEWS = {False: "Mean probability", True: "Share as the likeliest answer"}

work = workspace()
headline = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    source = choose_source()
    control(SimulationSettings, "cases", PREFIX, width=140)
    control(SimulationSettings, "seed", PREFIX, width=130)
    beliefs = control(BeliefSettings, "beliefs", PREFIX, width=190)
    with st.popover("More settings"):
        for name in ("weighting", "steps", "repeats"):
            control(SimulationSettings, name, PREFIX)
        control(HintSettings, "samples", PREFIX)
truth, settings = choose_truth(work, source), work.settings(SimulationSettings, PREFIX)
if truth is None:
    with headline:
        finding("Open a network in BIF to draw cases from it.")
    st.stop()

show_network(generating_figure(truth), "generating")
once = work.computations.get(run_once, truth, settings, beliefs)
with headline:
    finding(once.summary)
    aside(
        f"Made-up patients from a known network, with {counted(len(truth.hidden), 'variable')} hidden. "
        "The sidebar and your own data play no part here."
    )
show_network(learned_figure(once), "learned")

st.header("How near each method comes")
if not has_exact_answer(truth, settings.weighting):
    say("These are too many variables for the exact posterior, so distances are to the truth alone.")
if not is_quick(truth) and not st.toggle(
    "Run the whole comparison",
    help="With this many variables it can take minutes.",
    **remembered(PREFIX + "whole", False),
):
    st.stop()
measure = st.segmented_control(
    "Distance",
    list(MEASURES),
    format_func=lambda key: MEASURES[key].label,
    required=True,
    **remembered(PREFIX + "measure", "structure"),
)
experiment = work.computations.get(run_experiment, truth, settings)
show_chart(distance_chart(experiment, measure), "distances")

st.header("By type of pair")
say(
    "A pair is causal if a path of arrows leads from one, X, to the other, Y. It is confounded if a hidden variable "
    "has separate paths to both. The right answer is X → Y under Causal and Both, and No path under the other two."
)
say(" · ".join(f"{kind}: {counted(count, 'pair')}" for kind, count in truth.counts.items()))
likeliest = st.segmented_control(
    "Show", list(VIEWS), format_func=VIEWS.__getitem__, required=True, **remembered(PREFIX + "likeliest", False)
)
pairs = experiment.pair_table(likeliest)
show_table(pairs)
aside("Samplers are at their largest budget, converged or not: their rows are estimates, to compare with Exact.")
table_download(f"{VIEWS[likeliest]} by type of pair", lambda: pairs, "pairs")
with st.expander("The type of every pair", type="compact"):
    show_table(truth.table)

st.header("Does disagreement between the weightings mark a hidden cause?")
if has_exact_answer(truth, "dag"):
    weightings = work.computations.get(compare_weightings, truth, work.settings(HintSettings, PREFIX))
    say(weightings.hint.sentence)
    show_chart(hint_chart(weightings), "hint")
else:
    say("This needs the exact posterior. Record fewer variables to see it.")
