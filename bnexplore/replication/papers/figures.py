"""The counterparts of the published studies' figures."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bnexplore.analysis.comparison import compare_methods
from bnexplore.data.examples import card
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Mark, Plot, Points, most_of
from bnexplore.figures.network.figure import NetworkFigure, pair_label, with_labels
from bnexplore.figures.results.comparison import comparison_figure
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.replication.papers import sensitivity_published as paper
from bnexplore.replication.papers.order_search import OrderStudy
from bnexplore.replication.papers.replication import Replication
from bnexplore.replication.papers.sensitivity import SensitivityStudy
from bnexplore.replication.papers.sensitivity_published import BDEU, GES, HC, K2, METHODS, STOPPING_TABU, TABU
from bnexplore.replication.papers.sensitivity_searches import Searches, TableRuns
from bnexplore.replication.simulation.figures import distance_chart

_MOST_BARS = 20


def study_figures(study: Replication) -> list[Chart | NetworkFigure]:
    if isinstance(study, SensitivityStudy):
        reference = study.searches.examples[paper.REFERENCE]
        return [_frequencies(reference), _bic_against_bdeu(reference), _distances(study.searches)]
    assert isinstance(study, OrderStudy)
    return [
        replace(distance_chart(trial.experiments["order"], "structure"), title=f"Table 5 as a chart: {trial.name}")
        for trial in study.trials
    ]


def _frequencies(runs: TableRuns) -> Chart:
    frequency = {method: runs.resampled[method].frequency for method in (HC, STOPPING_TABU, TABU)}
    mean, names = np.triu(np.mean(list(frequency.values()), axis=0)), np.array(runs.resampled[HC].variables)
    a, b = np.unravel_index(np.argsort(-mean, axis=None, kind="stable")[: np.count_nonzero(mean)], mean.shape)
    table = pd.DataFrame({"a": names[a], "b": names[b]} | {method: it[a, b] for method, it in frequency.items()})
    top, labels = table.head(_MOST_BARS), runs.data.labels
    marks = [
        Bars(top[method], top.index + 0.27 * (style - 1), method, style, horizontal=True, thickness=0.27)
        for style, method in enumerate(frequency)
    ]
    links = Axis(categories=[pair_label(labels, *pair) for pair in zip(top["a"], top["b"], strict=True)])
    gaps = {method: 100 * (table[method] - table[HC]).abs().max() for method in (STOPPING_TABU, TABU)}
    return Chart(
        "Figure 1. Link frequencies on resamples of breast cancer",
        [Plot(marks, Axis("Resamples that have the link", limits=(0, 1.02), percent=True), links)],
        lambda: with_labels(table, labels),
        caption=f"{most_of(len(top), len(table), 'links')}The paper finds the same frequencies for hill climbing and "
        f"tabu. Here stop-at-once tabu differs by at most {gaps[STOPPING_TABU]:.0f} points on any link, and real tabu "
        f"by {gaps[TABU]:.0f}.",
        height=110 + 30 * len(top),
    )


def _bic_against_bdeu(runs: TableRuns) -> NetworkFigure:
    comparison = compare_methods(runs.data, [METHODS[HC], METHODS[BDEU]], NO_KNOWLEDGE)
    figure, published = comparison_figure(runs.data, comparison, every_arrow=True), paper.FROM_HC[BDEU][paper.REFERENCE]
    return replace(
        figure,
        title="Figure 2. BIC against BDeu on breast cancer",
        caption=f"The published SHD is {published[0]:g}. Here it is {runs.distance(BDEU)}, and the class SHD is "
        f"{runs.distance(BDEU, 'class')}. {figure.caption}",
    )


def _distances(searches: Searches) -> Chart:
    methods, plots, tables = (STOPPING_TABU, TABU, GES, BDEU, K2), [], []
    for name, runs in searches.examples.items():
        spans = np.array([paper.FROM_HC.get(method, {}).get(name, (np.nan,) * 2) for method in methods])
        table = pd.DataFrame({"Data set": card(name).title, "Method": methods}).assign(
            **{"Published from": spans[:, 0], "Published to": spans[:, 1]},
            SHD=[runs.distance(method) for method in methods],
            **{"Class SHD": [runs.distance(method, "class") for method in methods]},
        )
        stated = np.flatnonzero(~np.isnan(spans[:, 0]))
        low, high = spans[stated].T
        marks: list[Mark] = [
            Points((low + high) / 2, stated - 0.22, "Published", 1, x_interval=(low, high)),
            Points(table["SHD"], table.index, "Here, counting every arrow", 0),
            Points(table["Class SHD"], table.index + 0.22, "Here, class SHD", 2),
        ]
        plots.append(Plot(marks, Axis("SHD"), Axis(categories=methods), card(name).title))
        tables.append(table)
    whole = pd.concat(tables, ignore_index=True)
    shared = Axis("SHD", limits=(-1, float(whole.max(numeric_only=True).max()) + 1))
    return Chart(
        "Figure 3. Distances from hill climbing under BIC",
        [replace(plot, x=shared) for plot in plots],
        lambda: whole,
        caption="The first three change the algorithm, and the last two the score. For K2 the paper's text gives only "
        "the range over its three data sets.",
        columns=len(plots),
    )
