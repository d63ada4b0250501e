"""How probable each link is, over all networks."""

from functools import partial

import streamlit as st

from bnexplore.figures.posterior import CUTS, DEFAULT_CUT, weightings_figure
from bnexplore.posterior.reading import describe
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.ui.controls import control, remembered
from bnexplore.ui.figures import show_network
from bnexplore.ui.links import association_dialog, stop_if_nothing_to_link
from bnexplore.ui.posterior_sections import SECTIONS, computed, show_chains, show_disagreement
from bnexplore.ui.state import workspace
from bnexplore.ui.text import aside, bullets, finding

PREFIX = "posterior."  # The posterior has its own score and parent limit, apart from the sidebar's.

work = workspace()
data = work.data
headline = st.container()
stop_if_nothing_to_link(data)
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    control(PosteriorSettings, "method", PREFIX, width=200)
    cut = st.select_slider(
        "Least probability shown",
        CUTS,
        format_func=lambda share: f"{100 * share:g}%",
        help="Lower values also draw the less probable links.",
        **remembered(PREFIX + "cut", DEFAULT_CUT),
    )
    with st.popover("Posterior settings"):
        for name in ("score", "ess", "max_parents", "chains", "steps", "seed"):
            control(PosteriorSettings, name, PREFIX)

each = [work.settings(PosteriorSettings, PREFIX).replace(weighting=weighting) for weighting in WEIGHTINGS]
results = [computed(work, settings) for settings in each if not settings.objection]
trusted = [result for result in results if result.converged]
with headline:
    if trusted:
        finding(describe(trusted[0], data.labels, data.outcome))
    else:
        finding("The sampler has not converged, so there are no probabilities to show.")
    if len({result.verdict for result in results}) == 1:
        aside(results[0].verdict)
    else:
        bullets(f"{WEIGHTINGS[result.settings.weighting].label}: {result.verdict}" for result in results)
    if len(trusted) < len(results):
        aside("Raise the step budget or the number of chains under Posterior settings, or keep fewer variables.")
    bullets(dict.fromkeys(note for result in results for note in result.notes))

if trusted:
    show_network(weightings_figure(data, trusted, cut), "posterior", partial(association_dialog, data))
    if len(trusted) == 2:
        show_disagreement(work, *trusted)
    st.header("A closer look")
    chosen = st.segmented_control(
        "Topic",
        list(SECTIONS),
        required=True,
        label_visibility="collapsed",
        **remembered(PREFIX + "section", next(iter(SECTIONS))),
    )
    section = st.container()
if any(result.diagnostics for result in results):
    show_chains(work, results)
if trusted:
    with section:  # Last, so that the verdict on the chains shows even if this can't be computed.
        SECTIONS[chosen](work, trusted)
