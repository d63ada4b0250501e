"""The figures of the verdicts."""

import pandas as pd

from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.figures.network import Edge, NetworkFigure, Panel, nodes_of, with_labels


def findings_figure(assessment: Assessment) -> NetworkFigure:
    links = assessment.links.query("verdict == 'robust'")
    edges = [Edge(a, b) for a, b in zip(links["a"], links["b"], strict=True)]
    return NetworkFigure(
        "Findings", nodes_of(assessment.data), [Panel(edges=edges)], lambda: findings_table(assessment)
    )


def findings_table(assessment: Assessment) -> pd.DataFrame:
    return with_labels(assessment.links, assessment.data.labels)
