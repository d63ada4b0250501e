"""Networks side by side."""

from functools import partial

import streamlit as st

from bnexplore.figures.results.comparison import comparison_figure, distance_heatmap
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.ui.controls import choose_several, control, folded, remembered
from bnexplore.ui.figures import show_chart, show_network
from bnexplore.ui.links import association_dialog, choose_link, show_association
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding

EVERY_ARROW = "compare.every_arrow"

study = session().study
data, search = study.data, study.search
headline = st.container()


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
comparison = study.comparison
with headline:
    finding(comparison.summary)
    bullets(study.knowledge.notes(data.variables, study.all_labels))
with links:
    link = choose_link(data, comparison.pairs, optional=True) if comparison.pairs else None
figure = comparison_figure(data, comparison, study.settings[EVERY_ARROW], search)
show_network(figure, "networks", partial(association_dialog, data), chosen=link)

if link:
    st.header("The patients behind the highlighted link")
    show_association(data, *link, "association")
if len(comparison.networks) > 1:
    st.header("How far apart the networks are")
    show_chart(distance_heatmap(comparison, control(DistanceSettings, "kind", width=300)), "distances")
