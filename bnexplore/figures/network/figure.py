"""The description of a network figure: one set of nodes, and one or more panels of links among them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.layout import Layout, lay_out
from bnexplore.graphs.dag import Dag

Head = Literal["none", "data", "knowledge"]
NO_LINKS = "No link is strong enough for this score at this number of patients."
UNSETTLED = "The data don't settle the direction of a link without an arrowhead."
MOST_NODES_AT_ONCE = 40
_NODES_AROUND = 16


class Stroke(NamedTuple):
    colour: Literal["ink", "faint", "blue", "orange", "green"] = "ink"
    dash: Literal["solid", "dashed", "dotted"] = "solid"
    width: float = 1.4


class Edge(NamedTuple):
    """A head points at b: filled if the data settle the direction, hollow if knowledge or b's form does."""

    a: str
    b: str
    head: Head = "none"
    stroke: Stroke = Stroke()
    label: str = ""
    tooltip: str = ""
    strength: float | None = None  # a frequency or a probability, for the graph formats
    leans: bool = False  # The label is about a → b, and gets a small arrow that points that way.


class Node(NamedTuple):
    label: str
    role: Literal["plain", "outcome", "muted", "exposure", "adjusted"] = "plain"
    childless: bool = False  # as a time to event is


class Key(NamedTuple):
    """One entry of the legend."""

    text: str
    stroke: Stroke = Stroke()
    head: Head = "none"


@dataclass(frozen=True)
class Panel:
    title: str = ""
    subtitle: str = ""
    edges: Sequence[Edge] = ()
    note: str = ""  # why the panel is empty
    applicable: bool = True  # if not, the note stands in place of the network
    muted: frozenset[str] = frozenset()  # nodes greyed in this panel only
    highlighted: bool = False
    dag: Dag | None = None  # if the panel shows one network; some file formats need it

    @property
    def has_arbitrary_heads(self) -> bool:
        """Whether it shows an arrow of its DAG that the data don't settle."""
        if self.dag is None:
            return False
        settled = {(edge.a, edge.b) for edge in edges_of(self.dag) if edge.head != "none"}
        return any(edge.head == "data" and (edge.a, edge.b) not in settled for edge in self.edges)


@dataclass(frozen=True, eq=False)
class NetworkFigure:
    """All panels share node positions. `table` gives the figure's numbers when they are asked for."""

    title: str
    nodes: dict[str, Node]
    panels: Sequence[Panel]
    table: Callable[[], pd.DataFrame]
    keys: Sequence[Key] = ()
    caption: str = ""
    columns: int = 1
    aspect: float = 2.0  # the width over the height that suits a panel
    spread: float = 1.0  # widens the gaps between the nodes
    also_placed: Sequence[Panel] = field(default=())  # not drawn, but given room, so that positions stay put
    data: Dataset | None = None  # what the panels' DAGs were learned from, for the formats that hold parameters

    @cached_property
    def layout(self) -> Layout:
        edges = [edge for panel in (*self.panels, *self.also_placed) for edge in panel.edges]
        links = [(edge.a, edge.b, edge.head != "none") for edge in edges]
        labels = {name: node.label for name, node in self.nodes.items()}
        return lay_out(labels, links, self.aspect, roomy=any(edge.label for edge in edges), spread=self.spread)

    @property
    def legend(self) -> list[Key]:
        heads = {edge.head for panel in self.panels for edge in panel.edges}
        heads -= {key.head for key in self.keys}  # A figure may say for itself what a head means.
        learned = _ANY_DIRECTION if any(panel.has_arbitrary_heads for panel in self.panels) else _FROM_DATA
        ends = (self.nodes[edge.b] for panel in self.panels for edge in panel.edges if edge.head == "knowledge")
        sources = [_SOURCES[childless] for childless in sorted({node.childless for node in ends})]
        known = Key(f"Direction from {' or from '.join(sources)}", head="knowledge")
        return [*self.keys, *(key for key in (learned, known) if key.head in heads)]

    def label_of(self, edge: Edge) -> str:
        """The small arrow is chosen last, since a neighbourhood or a narrow page places the nodes anew."""
        way = self.layout.boxes[edge.b].centre - self.layout.boxes[edge.a].centre
        arrow = "←→"[way.real > 0] if abs(way.real) > abs(way.imag) else "↑↓"[way.imag > 0]
        return arrow * edge.leans + edge.label

    def only(self, panel: int) -> "NetworkFigure":
        """One panel, with its nodes where they are among all."""
        others = [*self.panels[:panel], *self.panels[panel + 1 :], *self.also_placed]
        return replace(self, panels=[self.panels[panel]], also_placed=others, columns=1)


_FROM_DATA = Key("Direction from the data", head="data")
_ANY_DIRECTION = Key("Direction in this network; it may be arbitrary", head="data")
_SOURCES = ("your knowledge", "the outcome being a time to event")


def nodes_of(data: Dataset, names: Iterable[str] | None = None) -> dict[str, Node]:
    """Of the variables analysed, or of `names`, which may include some that selection left out."""
    labels, names = (data.labels, data.variables) if names is None else (data.all_labels, names)
    nodes = {name: Node(labels[name], "exposure" if name == data.exposure else "plain") for name in names}
    if data.outcome in nodes:
        nodes[data.outcome] = Node(labels[data.outcome], "outcome", data.follow_up is not None)
    return nodes


def no_links(binned: bool) -> str:
    return NO_LINKS + " Fewer bins may show some." * binned


def link_table(dag: Dag, data: Dataset) -> pd.DataFrame:
    """For readers, with where each direction comes from."""
    links = dag.links
    if data.follow_up:
        links.loc[links["b"] == data.outcome, "direction"] = "time to event"
    return with_labels(links, data.labels, direction="Direction A → B from")


def edges_of(dag: Dag, every_arrow: bool = False) -> list[Edge]:
    """An arrowhead shows only where the direction is settled, unless `every_arrow` asks for the raw DAG."""
    edges, informed = [], bool(dag.knowledge)
    for a, b in np.argwhere(dag.matrix).tolist():
        head: Head = "data" if every_arrow or not dag.cpdag[b, a] else "none"
        if informed and dag.known_directions[a, b]:
            head = "knowledge"
        edges.append(Edge(dag.variables[a], dag.variables[b], head))
    return edges


def width_for(strength: float) -> float:
    """The line width for a frequency or a probability."""
    return round(0.5 + 3.5 * strength**2, 2)


def with_labels(table: pd.DataFrame, labels: dict[str, str], **headers: str) -> pd.DataFrame:
    """A result's table for readers: display names in columns `a` and `b`, and plain headers."""
    shown = table.assign(a=table["a"].map(labels), b=table["b"].map(labels))
    return shown.rename(columns={"a": "Variable A", "b": "Variable B", **headers})


def by_prominence(figure: NetworkFigure) -> list[str]:
    """The outcome, then the variables with the most links."""
    links = Counter(name for panel in figure.panels for edge in panel.edges for name in (edge.a, edge.b))
    return sorted(figure.nodes, key=lambda name: (figure.nodes[name].role != "outcome", -links[name], name))


def neighbourhood(
    figure: NetworkFigure, centre: str, also: Sequence[str] = (), most: int = MOST_NODES_AT_ONCE
) -> NetworkFigure:
    """The centre's neighbours and then, while there is room, theirs, with `also` in any case.

    Those linked in more panels come first.
    """
    around: dict[str, Counter[str]] = defaultdict(Counter)
    for panel in figure.panels:
        for edge in panel.edges:
            around[edge.a][edge.b] += 1
            around[edge.b][edge.a] += 1
    nearest = [name for name, _ in around[centre].most_common(most - 1)]
    further = sum((around[name] for name in nearest), Counter[str]())
    ranked = list(dict.fromkeys([centre, *nearest, *(name for name, _ in further.most_common())]))
    shown = {*ranked[: max(min(_NODES_AROUND, most), 1 + len(nearest))], *also}

    def part(panel: Panel) -> Panel:
        edges = [edge for edge in panel.edges if edge.a in shown and edge.b in shown]
        alone = f"{figure.nodes[centre].label} has no link here, though other variables have."
        return replace(panel, edges=edges, note=alone if panel.edges and not edges else panel.note)

    scope = f"Showing {len(shown)} of {len(figure.nodes):,} variables, around {figure.nodes[centre].label}."
    return replace(
        figure,
        nodes={name: node for name, node in figure.nodes.items() if name in shown},
        panels=list(map(part, figure.panels)),
        also_placed=list(map(part, figure.also_placed)),
        caption=f"{scope} {figure.caption}".strip(),
    )


def pair_label(labels: dict[str, str], a: str, b: str) -> str:
    return f"{labels[a]} — {labels[b]}"
