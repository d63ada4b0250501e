"""The networks of a posterior."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bnexplore.data.dataset import Dataset
from bnexplore.figures.network import Edge, Head, Key, NetworkFigure, Panel, Stroke, nodes_of, width_for, with_labels
from bnexplore.graphs.consensus import consensus_links
from bnexplore.posterior.reading import DISAGREEMENT, differences, percent
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import WEIGHTINGS
from bnexplore.wording import counted

CUTS = (0.0001, 0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 0.95)
DEFAULT_CUT = 0.5
SETTLED = 0.9  # the share of a link's probability that one direction needs to earn an arrowhead
_MOST_LINKS = 120  # More take long to lay out, and can't be read.
_CHANGED = 0.1
_HEADERS = {"probability": "Linked", "forward": "A → B", "backward": "B → A"}
_LABELS = (
    "A label such as 62 (31) gives the percent probability of the arrow as drawn, or downward if it has no head, and "
    f"in brackets of its reverse. An arrowhead needs {SETTLED:.0%} of the link's probability."
)


def weightings_figure(data: Dataset, results: Sequence[Posterior], cut: float = DEFAULT_CUT) -> NetworkFigure:
    """One panel a weighting. With two, the pairs on which they disagree stand out."""
    marked = _pairs(differences(*results)) if len(results) == 2 else set()
    panels = []
    for result in results:
        weighting = WEIGHTINGS[result.settings.weighting]
        panels.append(_panel(weighting.label, data, result, cut, marked))
    keys = [Key("Linked; thicker is more probable", _stroke(0.9, False))]
    keys += [Key(f"The weightings differ by {100 * DISAGREEMENT:.0f} points or more", _stroke(0.9, True))] * bool(
        marked
    )
    named = {WEIGHTINGS[result.settings.weighting].label: result for result in results}
    return _read_downward(
        NetworkFigure(
            "Links by posterior probability",
            nodes_of(data),
            panels,
            lambda: _link_table(data, named, "Weighting"),
            keys=keys,
            caption=_LABELS,
            columns=len(panels),
            aspect=2.0 if len(panels) == 1 else 1.15,
        )
    )


def belief_figure(data: Dataset, a: str, b: str, results: Mapping[float, Posterior], cut: float) -> NetworkFigure:
    """One panel for each strength of the belief that a comes before b. `results` includes 0.5, which is no belief."""
    panels, labels = [], data.labels
    for strength, result in results.items():
        changed = _pairs(differences(results[0.5], result, _CHANGED))
        title = f"{strength:.0%} sure that {labels[a]} comes before {labels[b]}"
        detail = "" if strength == 0.5 else f" · {counted(len(changed), 'pair')} changed"
        panels.append(
            _panel("No belief about this pair" if strength == 0.5 else title, data, result, cut, changed, detail)
        )
    named = {f"{strength:.0%}": result for strength, result in results.items()}
    return _read_downward(
        NetworkFigure(
            "What a belief changes",
            nodes_of(data),
            panels,
            lambda: _link_table(data, named, "Belief"),
            keys=[Key(f"The belief moves an arrow by {100 * _CHANGED:.0f} points or more", _stroke(0.9, True))],
            caption=_LABELS,
        )
    )


def _panel(
    title: str, data: Dataset, result: Posterior, cut: float, marked: set[frozenset[str]], detail: str = ""
) -> Panel:
    arcs, position = result.arcs.to_numpy(), {name: place for place, name in enumerate(data.variables)}
    linked, labels = np.minimum(arcs + arcs.T, 1), data.labels
    allowed = result.knowledge.constraints(data.variables, len(arcs)).allowed
    links, edges = consensus_links(data.variables, linked, arcs > SETTLED * linked, cut), []
    for a, b, probability, directed in links[:_MOST_LINKS]:
        forward, backward = percent(arcs[position[a], position[b]]), percent(arcs[position[b], position[a]])
        head: Head = "none" if not directed else "data" if allowed[position[b], position[a]] else "knowledge"
        tooltip = f"{labels[a]} → {labels[b]} {forward}%, the reverse {backward}%"
        stroke = _stroke(probability, frozenset((a, b)) in marked)
        edges.append(Edge(a, b, head, stroke, f"{forward} ({backward})", tooltip, probability))
    shown = (
        counted(len(links), "link")
        if len(links) <= _MOST_LINKS
        else f"The likeliest {_MOST_LINKS} of {len(links):,} links"
    )
    note = "" if links else "No link is this probable. Lower the least probability to see weaker ones."
    return Panel(title, f"{shown} of at least {100 * cut:g}%{detail}", edges, note)


def _read_downward(figure: NetworkFigure) -> NetworkFigure:
    """Put the downward direction first in the label of each link without a head, now that positions are known."""
    boxes = figure.layout.boxes
    for panel in figure.panels:
        for place, edge in enumerate(panel.edges):
            if edge.head == "none" and boxes[edge.a].centre.imag > boxes[edge.b].centre.imag:
                forward, backward = edge.label.rstrip(")").split(" (")
                panel.edges[place] = edge._replace(label=f"{backward} ({forward})")  # type: ignore[index]
    return figure


def _pairs(table: pd.DataFrame) -> set[frozenset[str]]:
    return set(map(frozenset, zip(table["a"], table["b"], strict=True)))


def _stroke(probability: float, marked: bool) -> Stroke:
    return Stroke("orange", "dashed", width_for(probability)) if marked else Stroke(width=width_for(probability))


def _link_table(data: Dataset, results: Mapping[str, Posterior], header: str) -> pd.DataFrame:
    tables = [result.links.assign(**{header: name}) for name, result in results.items()]
    return with_labels(pd.concat(tables).query(f"probability >= {CUTS[0]}"), data.labels, **_HEADERS)


def disagreement_table(data: Dataset, by_dag: Posterior, by_order: Posterior) -> pd.DataFrame:
    table = differences(by_dag, by_order)
    shown = table[["a", "b"]].assign(
        dag=[f"{percent(p)} ({percent(q)})" for p, q in zip(table["forward"], table["backward"], strict=True)],
        order=[
            f"{percent(p)} ({percent(q)})" for p, q in zip(table["other_forward"], table["other_backward"], strict=True)
        ],
    )
    return with_labels(shown, data.labels, **{key: f"{it.label}: A → B (B → A)" for key, it in WEIGHTINGS.items()})
