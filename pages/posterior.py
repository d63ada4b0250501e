"""How probable each link is, over all networks."""

import streamlit as st

from bnexplore.figures.results.posterior import links_figure, weightings_figure
from bnexplore.figures.results.posterior_charts import describe_reliability
from bnexplore.posterior.mcmc.sampling import MAX_VARIABLES
from bnexplore.posterior.result import method_for
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.posterior.summary import describe
from bnexplore.scores.catalogue import SCORES
from bnexplore.study.settings import CUTS, DEFAULT_CUT
from bnexplore.ui.controls import choose_view, control, inside, page_link, remembered
from bnexplore.ui.links import (
    await_verdicts,
    choose_link,
    drawn_pairs,
    lead,
    show_judged_network,
    stop_if_nothing_to_link,
    verdicts_so_far,
)
from bnexplore.ui.posterior_sections import sections_for, show_chains, show_disagreement
from bnexplore.ui.session import ONE_SCORE, session
from bnexplore.ui.text import aside, bullets, finding, say

PREFIX = "posterior."
LINKS, DIRECTIONS = "Links", "Directions"
WHY_MISSED = (
    "Such a link is less than {cut:.0%} probable under this score ({score}){bins}. Findings tests each link in "
    "regressions of its own, so its probabilities can differ."
)

study = session().study
data = study.data
headline = st.container(gap="xsmall")
stop_if_nothing_to_link(data)
if len(data.variables) > MAX_VARIABLES:
    finding(
        f"This page can weigh the networks of up to {MAX_VARIABLES} variables, and there are {len(data.variables):,}."
    )
    say("Choose an outcome and fewer “Predictors to keep” in the sidebar, or leave some variables out.")
    page_link("variables", "Leave variables out")
    st.stop()
tools = st.container(horizontal=True, vertical_alignment="center", gap="medium")
with tools:
    view = choose_view("View", (LINKS, DIRECTIONS), PREFIX + "view")
    cut = st.select_slider(
        "Least probability shown",
        CUTS,
        format_func=lambda share: f"{100 * share:g}%",
        help="Lower values also draw the less probable links.",
        **remembered(PREFIX + "cut", DEFAULT_CUT),
    )
    with inside(st.popover("How it is computed"), "posterior", width=300):
        for name in ("method", "chains", "steps", "seed"):
            control(PosteriorSettings, name, PREFIX)

settings = study.posterior_settings
if study.settings[PREFIX + "own_score"]:
    aside(f"This study was saved with a score of its own for this page: {SCORES[settings.score].label}.")
    st.button("Use the same score as the other pages", on_click=session().edit, args=(ONE_SCORE,))
each = [settings.replace(weighting=weighting) for weighting in (WEIGHTINGS if view == DIRECTIONS else ["dag"])]
each = [settings for settings in each if not settings.objection]
if settings.chains < 2 and any(method_for(it, len(data.variables)) != "exact" for it in each):
    with headline:
        finding("One chain can't show that the sampling has settled, however long it runs.")
        aside("Choose two or more chains under “How it is computed”.")
    st.stop()
results, verdicts = [*map(study.posterior, each)], verdicts_so_far()
trusted = [result for result in results if result.converged]
with headline:
    if trusted:
        figure = (
            weightings_figure(data, trusted, cut, verdicts)
            if view == DIRECTIONS
            else links_figure(data, trusted[0], cut, verdicts)
        )
        why = WHY_MISSED.format(cut=cut, score=SCORES[settings.score].label, bins=" on bins" * settings.binned)
        lead(describe(trusted[0], data.labels, data.outcome), verdicts, figure, figure.panels[0], why)
    else:
        finding("The sampling has not settled, so there are no probabilities to show.")
    if len(trusted) < len(results):
        bullets(f"{WEIGHTINGS[it.settings.weighting].label}: {it.verdict}" for it in results if not it.converged)
        aside("Raise the step budget or the number of chains under “How it is computed”, or keep fewer variables.")
    bullets(study.knowledge.notes(data.variables, study.all_labels))

if trusted:
    with tools:
        choose_link(drawn_pairs(figure), verdicts, optional=True)
    show_judged_network(figure, "posterior", verdicts)
    aside(describe_reliability(trusted[0]))
    if len(trusted) == 2:
        show_disagreement(study, *trusted)
known = study.knowledge.notes(data.variables)
if notes := [*dict.fromkeys(note for result in results for note in result.notes if note not in known)]:
    with st.expander("Technical notes", type="compact"):
        bullets(notes)
if len(trusted) < len(results):
    st.header("Did the sampling settle?")
    show_chains(study, results)
if trusted:
    st.header("A closer look")
    sampled = len(trusted) == len(results) and any(result.diagnostics for result in results)
    sections = sections_for(trusted[0]) | ({"Did the sampling settle?": show_chains} if sampled else {})
    sections[choose_view("Topic", sections, PREFIX + "section")](study, trusted)
await_verdicts(verdicts)
