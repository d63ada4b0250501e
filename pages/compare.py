"""Networks side by side."""

from functools import partial

import streamlit as st

from bnexplore.analysis.comparison import USUAL_ALGORITHMS, USUAL_SCORES, method_grid
from bnexplore.figures.comparison import comparison_figure, distance_heatmap
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.scores.formulas import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.ui.controls import choose_several, control, remembered
from bnexplore.ui.figures import show_chart, show_network
from bnexplore.ui.links import association_dialog, choose_link, show_association
from bnexplore.ui.state import workspace
from bnexplore.ui.text import aside, bullets, finding

work = workspace()
data, search = work.data, work.search
headline = st.container()

with st.expander("Choose the algorithms and scores to compare", type="compact"):
    algorithms = choose_several("Algorithms", "compare.algorithms", ALGORITHMS, USUAL_ALGORITHMS)
    scores = choose_several("Scores", "compare.scores", SCORES, USUAL_SCORES)
    every_arrow = st.toggle(
        "Show every arrow",
        help="Also shows the directions that the search picked arbitrarily, as most software does.",
        **remembered("compare.every_arrow", False),
    )
    aside("The sidebar's algorithm and score are always included, and come first.")

grid = method_grid(search, [search.algorithm, *algorithms], [search.score, *scores])
comparison = work.computations.comparison(data, grid, work.knowledge)
with headline:
    finding(comparison.summary)
    bullets(work.knowledge.notes(data.variables, work.labels))
show_network(comparison_figure(data, comparison, every_arrow, search), "networks", partial(association_dialog, data))

if len(comparison.networks) > 1:
    st.header("How far apart the networks are")
    show_chart(distance_heatmap(comparison, control(DistanceSettings, "kind", width=300)), "distances")

if pairs := comparison.pairs:
    st.header("The patients behind a link")
    if link := choose_link(data, pairs, "compare.link"):
        show_association(data, *link, "association")
