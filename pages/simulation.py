"""What the methods learn when the truth is known and part of it is hidden."""

import streamlit as st

from bnexplore.core.wording import counted
from bnexplore.replication.simulation.experiment import Experiment, run_experiment, run_once
from bnexplore.replication.simulation.figures import (
    distance_chart,
    generating_figure,
    hint_chart,
    learned_figure,
    pair_answers,
    pair_types,
)
from bnexplore.replication.simulation.methods import has_exact_answer, is_quick
from bnexplore.replication.simulation.settings import MOST_STEPS, BeliefSettings, HintSettings, SimulationSettings
from bnexplore.replication.simulation.truth import Truth
from bnexplore.replication.simulation.weightings import compare_weightings
from bnexplore.ui.controls import choose_view, control, folded, inside, remembered
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_chart, show_network
from bnexplore.ui.session import session
from bnexplore.ui.simulation import PREFIX, choose_source, choose_truth
from bnexplore.ui.text import aside, finding, say, show_table

VIEWS = {False: "Mean probability", True: "Share as the likeliest answer"}
JUDGED = {"structure": "Paths of arrows (structure)", "blanket": "What bears on each variable (Markov blanket)"}

tab = session()
headline = st.container(gap="xsmall")
with st.container(horizontal=True, vertical_alignment="bottom"):
    source = choose_source()
    control(SimulationSettings, "cases", PREFIX, width=140)
    beliefs = control(BeliefSettings, "beliefs", PREFIX, width=190)
    with inside(st.popover("How it is run"), "simulation"):
        for name in ("seed", "weighting", "steps", "repeats"):
            control(SimulationSettings, name, PREFIX)
        control(HintSettings, "samples", PREFIX)
truth, settings = choose_truth(source), tab.settings(SimulationSettings, PREFIX)
if truth is None:
    with headline:
        finding("Open a network in BIF to draw cases from it.")
    st.stop()

show_network(generating_figure(truth), "generating")
once = tab.study.cache.get(run_once, truth, settings, beliefs)
with headline:
    finding(once.summary)
    aside(
        f"Made-up patients from a known network, with {counted(len(truth.hidden), 'variable')} hidden. "
        "Your own data play no part here."
    )
st.header("What each method finds")
if unsettled := sum(outcome.converged is False for outcome in once.outcomes.values()):
    with st.container(horizontal=True, vertical_alignment="center"):
        say(
            f"The budget of {settings.steps:,} steps is kept short, so that the samplers differ. "
            f"It leaves {unsettled} of them not yet settled. With more steps, they near the exact answer."
        )
        if (longer := min(10 * settings.steps, MOST_STEPS)) > settings.steps:
            st.button(f"Allow {longer:,} steps", on_click=tab.set, args=(PREFIX + "steps", longer))
show_network(learned_figure(once), "learned")


def whole_experiment(truth: Truth) -> Experiment:
    if not is_quick(truth) and not st.toggle(
        "Run the whole comparison",
        help="With this many variables it can take minutes.",
        **remembered(PREFIX + "whole", False),
    ):
        st.stop()
    return tab.study.cache.get(run_experiment, truth, settings)


def nearness(truth: Truth) -> None:
    if not has_exact_answer(truth, settings.weighting):
        say("These are too many variables to weigh all networks, so distances are to the truth alone.")
    state = remembered(PREFIX + "measure", "structure")
    measure = st.segmented_control("Judge by", list(JUDGED), format_func=JUDGED.__getitem__, required=True, **state)
    show_chart(distance_chart(whole_experiment(truth), measure), "distances")


def by_type_of_pair(truth: Truth) -> None:
    say(
        "A pair is causal if a path of arrows leads from one, X, to the other, Y. It is confounded if a hidden "
        "variable has separate paths to both. The right answer is X → Y under Causal and Both, and No path under the "
        "other two."
    )
    say(" · ".join(f"{kind}: {counted(count, 'pair')}" for kind, count in truth.counts.items()))
    likeliest = st.segmented_control(
        "Show", list(VIEWS), format_func=VIEWS.__getitem__, required=True, **remembered(PREFIX + "likeliest", False)
    )
    pairs = pair_answers(whole_experiment(truth), likeliest)
    show_table(pairs)
    aside("Sampling is at its largest budget, settled or not: its rows are estimates, to compare with Exact.")
    table_download(f"{VIEWS[likeliest]} by type of pair", lambda: pairs, "pairs")
    folded("The type of every pair", "types", lambda: every_pair(truth))


def every_pair(truth: Truth) -> None:
    types = pair_types(truth)
    show_table(types)
    table_download("The type of every pair", lambda: types, "types")


def hidden_causes(truth: Truth) -> None:
    say(
        "Networks can be weighed under two starting assumptions, or weightings. The order-search paper takes a pair on "
        "which they disagree to have a hidden common cause. Here, where the truth is known, that can be checked."
    )
    if has_exact_answer(truth, "dag"):
        weightings = tab.study.cache.get(compare_weightings, truth, tab.settings(HintSettings, PREFIX))
        say(f"{weightings.hint.answer} {weightings.hint.sentence}")
        show_chart(hint_chart(weightings), "hint")
    else:
        say("This needs all networks to be weighed. Record fewer variables to see it.")


TOPICS = {
    "How near each method comes": nearness,
    "Causal and confounded pairs": by_type_of_pair,
    "Can a hidden cause be spotted?": hidden_causes,
}
st.header("A closer look")
TOPICS[choose_view("Topic", TOPICS, PREFIX + "topic")](truth)
