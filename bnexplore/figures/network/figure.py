"""The description of a network figure: one set of nodes, and one or more panels of links among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import pandas as pd

from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.layout import Layout, lay_out
from bnexplore.graphs.dag import Dag

Head = Literal["none", "data", "knowledge"]


class Stroke(NamedTuple):
    colour: Literal["ink", "faint", "blue", "orange", "green"] = "ink"
    dash: Literal["solid", "dashed", "dotted"] = "solid"
    width: float = 1.4


class Edge(NamedTuple):
    """A head points at b: filled if the data settle the direction, hollow if the user's knowledge does."""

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
    role: Literal["plain", "outcome", "muted"] = "plain"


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
    also_placed: Sequence[Panel] = field(default=())  # not drawn, but given room, so that positions stay put
    data: Dataset | None = None  # what the panels' DAGs were learned from, for the formats that hold parameters

    @cached_property
    def layout(self) -> Layout:
        edges = [edge for panel in (*self.panels, *self.also_placed) for edge in panel.edges]
        links = [(edge.a, edge.b, edge.head != "none") for edge in edges]
        labels = {name: node.label for name, node in self.nodes.items()}
        return lay_out(labels, links, self.aspect, roomy=any(edge.label for edge in edges))

    @property
    def legend(self) -> list[Key]:
        heads = {edge.head for panel in self.panels for edge in panel.edges}
        heads -= {key.head for key in self.keys}  # A figure may say for itself what a head means.
        learned = _ANY_DIRECTION if any(panel.has_arbitrary_heads for panel in self.panels) else _FROM_DATA
        return [*self.keys, *(key for key in (learned, _FROM_KNOWLEDGE) if key.head in heads)]

    def label_of(self, edge: Edge) -> str:
        """The small arrow is chosen last, since a neighbourhood or a narrow page places the nodes anew."""
        way = self.layout.boxes[edge.b].centre - self.layout.boxes[edge.a].centre
        arrow = "←→"[way.real > 0] if abs(way.real) > abs(way.imag) else "↑↓"[way.imag > 0]
        return arrow * edge.leans + edge.label

    def only(self, panel: int) -> "NetworkFigure":
        """One panel, with its nodes where they are among all."""
        others = [*self.panels[:panel], *self.panels[panel + 1 :], *self.also_placed]
        return replace(self, panels=[self.panels[panel]], also_placed=others, columns=1)

    def _repr_svg_(self) -> str:
        from bnexplore.figures.network.sheet import network_sheet

        return network_sheet(self)


_FROM_DATA = Key("Direction from the data", head="data")
_ANY_DIRECTION = Key("Direction in this network; it may be arbitrary", head="data")
_FROM_KNOWLEDGE = Key("Direction from your knowledge", head="knowledge")
NO_LINKS = "No link is strong enough for this score at this number of patients. Fewer bins may show some."


def nodes_of(data: Dataset) -> dict[str, Node]:
    return {name: Node(label, "outcome" if name == data.outcome else "plain") for name, label in data.labels.items()}


def edges_of(dag: Dag, every_arrow: bool = False) -> list[Edge]:
    """An arrowhead shows only where the direction is settled, unless `every_arrow` asks for the raw DAG."""
    edges = []
    for a, b in zip(*dag.matrix.nonzero(), strict=True):
        head: Head = "data" if every_arrow or not dag.cpdag[b, a] else "none"
        if dag.knowledge and dag.known_directions[a, b]:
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
