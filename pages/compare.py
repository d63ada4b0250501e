"""Networks side by side."""

import streamlit as st

from bnexplore.figures.results.comparison import comparison_figure, distance_heatmap, kind_as_drawn
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.ui.controls import choose_several, folded, remembered, synced
from bnexplore.ui.figures import show_chart
from bnexplore.ui.links import (
    await_verdicts,
    choose_link,
    lead,
    show_judged_network,
    verdicts_so_far,
    why_one_network_misses,
)
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets

EVERY_ARROW = "compare.every_arrow"

study = session().study
data, search = study.data, study.search
headline = st.container(gap="xsmall")


def choose_methods() -> None:
    choose_several("Algorithms", "compare.algorithms", ALGORITHMS)
    choose_several("Scores", "compare.scores", SCORES)
    st.toggle(
        "Show every arrow",
        help="Also shows the directions that the search picked arbitrarily, as most software does.",
        **remembered(EVERY_ARROW),
    )
    aside(
        "The sidebar's algorithm and score are always included, and come first. Without bins, the linear score stands "
        "in for regression under GES and on a large table, unless you choose both."
    )


methods, links = st.columns([3, 2])
with methods:
    folded("Choose the algorithms and scores to compare", "compare", choose_methods)
comparison, verdicts, every_arrow = study.comparison, verdicts_so_far(), study.settings[EVERY_ARROW]
figure = comparison_figure(data, comparison, every_arrow, search, verdicts)
with headline:
    lead(comparison.summary, verdicts, figure, figure.panels[0], why_one_network_misses(search.binned))
    bullets(study.knowledge.notes(data.variables, study.all_labels))
with links:
    choose_link(comparison.pairs, verdicts, optional=True)
show_judged_network(figure, "networks", verdicts)

if len(comparison.networks) > 1:
    st.header("How far apart the networks are")
    kind = kind_as_drawn(study.group(DistanceSettings).kind, every_arrow)
    ignoring = synced(
        "page.skeleton", kind == "skeleton", lambda on: session().set("kind", "skeleton" if on else "class")
    )
    st.toggle("Ignore direction", help="Otherwise the arrowheads count as they are drawn above.", **ignoring)
    show_chart(distance_heatmap(comparison, kind), "distances")
await_verdicts(verdicts)
