"""What becomes of the network when the choices behind it change."""

from functools import partial

import streamlit as st

from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.ranking import RankingSettings
from bnexplore.analysis.sweeps.sweep import Sweep
from bnexplore.figures.results.specification import grid_table, ranking_chart, specification_curve
from bnexplore.figures.results.sweep import (
    links_chart,
    measures_chart,
    sweep_figure,
    sweep_tracks,
    value_names,
    variables_chart,
)
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.ui.controls import choose_several, choose_view, control, folded, synced_choice
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import Scrubber, show_chart
from bnexplore.ui.links import (
    await_verdicts,
    beside_card,
    choose_link,
    drawn_pairs,
    lead,
    show_judged_network,
    stop_if_nothing_to_link,
    verdicts_so_far,
    why_one_network_misses,
)
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, say, show_table
from bnexplore.ui.verdicts import ShownPatients

CHOICE = "sensitivity.choice"

study = session().study
data, search = study.data, study.search
unselected = study.binned
stop_if_nothing_to_link(unselected)
headline, tools = st.container(gap="xsmall"), st.container(horizontal=True, vertical_alignment="center")
verdicts = verdicts_so_far()


def one_choice() -> None:
    texts = {name: choice.label for name, choice in CHOICES.items() if not choice.idle(data, search)}
    name = study.swept_choice
    box = synced_choice(CHOICE, texts, name, partial(session().set, CHOICE))
    tools.selectbox("Choice to vary", label_visibility="collapsed", width=250, **box)
    sweep, kind = study.sweep, study.group(DistanceSettings).kind
    figure, key = sweep_figure(sweep, kind, verdicts), f"sweep-{name}"
    scrubber = Scrubber(sweep.choice.label, value_names(sweep), sweep.current, sweep_tracks(sweep, kind, verdicts))
    at = scrubber.position(key)
    setting = f"{sweep.choice.label}: {scrubber.values[at]}"
    with headline:
        subject = "This setting" if at == sweep.current else f"“{setting}”"
        lead(sweep.summary, verdicts, figure, figure.panels[at], why_one_network_misses(sweep.has_bins(at)), subject)
    with tools:
        choose_link(drawn_pairs(figure), verdicts, optional=True)

    def patients() -> ShownPatients | None:
        return (
            ShownPatients(study.cache.get(Sweep.binned_at, sweep, at), setting) if sweep.changes_patients(at) else None
        )

    show_judged_network(figure, key, verdicts, scrubber, patients)
    bullets([sweep.choice.description, *study.worded(sweep.notes)])

    def charts() -> None:
        show_chart(measures_chart(sweep, control(DistanceSettings, "kind", width=300)), "measures")
        show_chart(links_chart(sweep, verdicts), "links")
        if not sweep.variables.to_numpy().all():
            show_chart(variables_chart(sweep), "variables")

    folded("The table as charts, to download", "sweep", charts)


def all_together() -> None:
    with st.expander("Choose what to vary", type="compact"):
        names = choose_several("Every combination of these is tried", "sensitivity.choices", CHOICES)
    grid = study.grid
    with headline:
        finding(grid.summary)
        aside(
            "Each setting gives one network, with only the links that its method favours. Findings "
            "also tests each link without bins, so a robust link can be missing under many settings."
        )
    links = grid.links.sort_values("depends_on", key=lambda choice: choice.isna(), kind="stable")  # Varying ones first.
    if len(links) and (link := choose_link(zip(links["a"], links["b"], strict=True), verdicts)):
        with beside_card(verdicts):
            say(grid.explain(*link))
            show_chart(specification_curve(grid, *link, unselected.labels), "curve")
        st.header("Every link")
        aside("Shares of the settings. A link depends most on the choice whose change most often adds or removes it.")
        table = partial(grid_table, grid, unselected.labels, verdicts)
        show_table(table())
        table_download("Links under every setting", table, "grid")
    idle = {CHOICES[name].label: CHOICES[name].idle(data, search) for name in names if name not in grid.axes}
    bullets(
        [*(f"{label} is not varied. {reason}" for label, reason in idle.items() if reason), *study.worded(grid.notes)]
    )


def what_matters_most() -> None:
    with st.expander("Change the resampling", type="compact"), st.container(horizontal=True):
        control(RankingSettings, "resamples", "ranking.")
        control(RankingSettings, "scheme", "ranking.")
        kind = control(DistanceSettings, "kind")
    ranking = study.ranking
    with headline:
        finding(ranking.describe(kind))
    show_chart(ranking_chart(ranking, kind), "ranking")
    if {"score", "algorithm"} <= set(ranking.distances(kind)):
        st.header("Score or algorithm?")
        say(ranking.contrast("score", "algorithm", kind).summary)


VIEWS = {"One choice": one_choice, "All choices together": all_together, "What matters most": what_matters_most}
with tools:
    view = choose_view("View", VIEWS, "sensitivity.view")
VIEWS[view]()
await_verdicts(verdicts)
