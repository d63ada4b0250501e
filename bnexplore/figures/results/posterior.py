"""The networks of a posterior."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bnexplore.analysis.verdicts.departure import LinkVerdicts
from bnexplore.core.arrays import Bools
from bnexplore.core.wording import counted
from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import (
    Edge,
    Head,
    Key,
    NetworkFigure,
    Panel,
    Stroke,
    nodes_of,
    width_for,
    with_labels,
)
from bnexplore.figures.results.verdict_marks import with_verdicts
from bnexplore.graphs.consensus import consensus_links
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import METHODS, WEIGHTINGS
from bnexplore.posterior.summary import DISAGREEMENT, describe_method, differences, percent
from bnexplore.scores.catalogue import SCORES
from bnexplore.study.settings import CUTS, DEFAULT_CUT

SETTLED = 0.9  # the share of a link's probability that one direction needs to earn an arrowhead
_MOST_LINKS = 120  # More take long to lay out, and can't be read.
_MOST_LINKS_A_VARIABLE = 4  # A wide network is read one neighbourhood at a time.
_CHANGED = 0.1
_HEADERS = {"probability": "Linked", "forward": "A → B", "backward": "B → A"}
_LINKED = Key("Linked; thicker is more probable", Stroke(width=width_for(0.9)))
_HEADS = f"An arrowhead needs {SETTLED:.0%} of the link's probability to lie in one direction."
_LABELS = (
    "A label such as →62 (31) means a 62% probability that the link points the way of the small arrow or the "
    f"arrowhead, and 31% that it points back. {_HEADS}"
)
_WEIGHTINGS = (
    "The panels make different assumptions before seeing the data (the weightings): that all networks are equally "
    "likely, or that all orders of the variables are, which favours simpler networks. The second also favours some "
    "directions by itself, so it gets an arrowhead only where the first has one."
)


def links_figure(
    data: Dataset, result: Posterior, cut: float = DEFAULT_CUT, verdicts: LinkVerdicts | None = None
) -> NetworkFigure:
    """Each link with its probability in either direction."""
    panel = _panel("How probable each link is", data, result, cut, set(), _settled(result), _reversible(result))
    edges = [edge._replace(label=f"{percent(edge.strength or 0)}%", leans=False) for edge in panel.edges]
    figure = NetworkFigure(
        "Links by posterior probability",
        nodes_of(data),
        [replace(panel, edges=edges)],
        lambda: with_labels(_provenance(result).query(f"probability >= {CUTS[0]}"), data.labels, **_HEADERS),
        keys=[_LINKED],
        caption="A number is the probability that the two variables are linked, given these data (the posterior "
        f"probability). It is not a p-value. {describe_method(result)} {_HEADS}" + _on_agreement(result),
    )
    return _judged(figure, verdicts)


def weightings_figure(
    data: Dataset, results: Sequence[Posterior], cut: float = DEFAULT_CUT, verdicts: LinkVerdicts | None = None
) -> NetworkFigure:
    """One panel a weighting, `dag` first. With two, the pairs on which they disagree stand out."""
    marked = _pairs(differences(results[0], results[1])) if len(results) == 2 else set()
    named = {WEIGHTINGS[result.settings.weighting].label: result for result in results}
    panels = [
        _panel(title, data, result, cut, marked, _settled(result) & _settled(results[0]), _reversible(result))
        for title, result in named.items()
    ]
    keys = [_LINKED]
    if marked:
        keys.append(Key(f"The panels differ by {100 * DISAGREEMENT:.0f} points or more", _stroke(0.9, True)))
    figure = NetworkFigure(
        "Links by posterior probability",
        nodes_of(data),
        panels,
        lambda: _link_table(data, named, "Weighting"),
        keys=keys,
        caption=f"{describe_method(*results)} {_LABELS}"
        + _on_agreement(results[0])
        + f" {_WEIGHTINGS}" * (len(named) > 1),
        columns=len(panels),
        aspect=2.0 if len(panels) == 1 else 1.15,
    )
    return _judged(figure, verdicts)


def belief_figure(
    data: Dataset, a: str, b: str, results: Mapping[float, Posterior], cut: float, verdicts: LinkVerdicts | None = None
) -> NetworkFigure:
    """One panel for each strength of the belief that a comes before b. `results` includes 0.5, which is no belief."""
    panels, labels, by_data = [], data.labels, _settled(results[0.5]) & _reversible(results[0.5])
    for strength, result in results.items():
        changed = _pairs(differences(results[0.5], result, _CHANGED))
        panel = _panel("No belief about this pair", data, result, cut, changed, _settled(result), by_data)
        if strength != 0.5:
            title = f"{strength:.0%} sure that {labels[a]} comes before {labels[b]}"
            panel = replace(panel, title=title, subtitle=f"{panel.subtitle} · {counted(len(changed), 'pair')} changed")
        panels.append(panel)
    named = {f"{strength:.0%}": result for strength, result in results.items()}
    figure = NetworkFigure(
        "What a belief changes",
        nodes_of(data),
        panels,
        lambda: _link_table(data, named, "Belief"),
        keys=[Key(f"The belief moves an arrow by {100 * _CHANGED:.0f} points or more", _stroke(0.9, True))],
        caption=f"{describe_method(results[0.5])} {_LABELS}" + _on_agreement(results[0.5]),
    )
    return _judged(figure, verdicts)


def _judged(figure: NetworkFigure, verdicts: LinkVerdicts | None) -> NetworkFigure:
    """The strokes go to the verdicts, so a star takes over from the stroke that marked a pair."""
    if verdicts is None:
        return figure

    def starred(panel: Panel) -> Panel:
        edges = [edge._replace(label=edge.label + "*" * (edge.stroke.dash != "solid")) for edge in panel.edges]
        return replace(panel, edges=edges)

    stars = "".join(f" * {key.text}." for key in figure.keys if key != _LINKED)
    starred_figure = replace(figure, panels=[*map(starred, figure.panels)])
    return with_verdicts(starred_figure, verdicts, f"Thicker links are more probable.{stars}")


def _on_agreement(result: Posterior) -> str:
    return " A direction counts only as far as the linear score agrees." * result.favours_directions


def _settled(result: Posterior) -> Bools:
    arcs = result.arrows.to_numpy()
    return arcs > SETTLED * (arcs + arcs.T)


def _reversible(result: Posterior) -> Bools:
    """The arrows whose reverse the knowledge neither rules out nor believes less."""
    variables, knowledge = result.variables, result.knowledge
    believed = (knowledge.precedence(variables) > 0.5) & (result.method != "random")
    return knowledge.constraints(variables, len(variables)).allowed.T & ~believed


def _panel(
    title: str, data: Dataset, result: Posterior, cut: float, marked: set[frozenset[str]], heads: Bools, by_data: Bools
) -> Panel:
    arcs, labels, edges = result.arrows.to_numpy(), data.labels, []
    links = consensus_links(data.variables, np.minimum(arcs + arcs.T, 1), heads, cut)
    for first, second, probability, directed in links[: max(_MOST_LINKS, _MOST_LINKS_A_VARIABLE * len(labels))]:
        i, j = data.position(first), data.position(second)
        i, j = (i, j) if arcs[i, j] >= arcs[j, i] else (j, i)
        a, b, forward, backward = data.variables[i], data.variables[j], percent(arcs[i, j]), percent(arcs[j, i])
        head: Head = "none" if not directed else "data" if by_data[i, j] else "knowledge"
        tooltip = f"{labels[a]} → {labels[b]} {forward}%, the reverse {backward}%"
        stroke = _stroke(probability, frozenset((a, b)) in marked)
        edges.append(Edge(a, b, head, stroke, f"{forward} ({backward})", tooltip, probability, leans=not directed))
    shown = f"The likeliest {len(edges)} of " * (len(edges) < len(links)) + counted(len(links), "link")
    note = "" if links else "No link is this probable. Lower the least probability to see weaker ones."
    return Panel(title, f"{shown} of at least {100 * cut:g}%", edges, note)


def _pairs(table: pd.DataFrame) -> set[frozenset[str]]:
    return set(map(frozenset, zip(table["a"], table["b"], strict=True)))


def _stroke(probability: float, marked: bool) -> Stroke:
    return Stroke("orange", "dashed", width_for(probability)) if marked else Stroke(width=width_for(probability))


def _provenance(result: Posterior) -> pd.DataFrame:
    """The links, with what made them, since a downloaded table has no caption."""
    return result.links.assign(Score=SCORES[result.settings.score].label, Method=METHODS[result.method].label)


def _link_table(data: Dataset, results: Mapping[str, Posterior], header: str) -> pd.DataFrame:
    tables = [_provenance(result).assign(**{header: name}) for name, result in results.items()]
    return with_labels(pd.concat(tables).query(f"probability >= {CUTS[0]}"), data.labels, **_HEADERS)


def disagreement_table(data: Dataset, by_dag: Posterior, by_order: Posterior) -> pd.DataFrame:
    table = differences(by_dag, by_order)
    shown = table[["a", "b"]].copy()
    for weighting, prefix in ("dag", ""), ("order", "other_"):
        arrows = zip(table[f"{prefix}forward"], table[f"{prefix}backward"], strict=True)
        shown[f"{WEIGHTINGS[weighting].label}: % A → B (B → A)"] = [f"{percent(p)} ({percent(q)})" for p, q in arrows]
    return with_labels(shown, data.labels)
