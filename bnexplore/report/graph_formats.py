"""One panel of a network figure as text for other programs: DOT, GraphML, DAGitty and bnlearn's model string."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bnexplore.figures.network.figure import Edge, NetworkFigure, Node, Panel, edges_of
from bnexplore.figures.style import PAPER
from bnexplore.graphs.dag import Dag, topological_order
from bnexplore.graphs.knowledge import find_cycle
from bnexplore.report.names import distinct, one_line

_DOT_HEADS = {"none": "dir=none", "data": "arrowhead=normal", "knowledge": "arrowhead=empty"}
_GRAPHML_KEYS = {
    "node": {"label": "string", "outcome": "boolean", "x": "double", "y": "double"},
    "edge": {"direction": "string", "strength": "double", "kind": "string", "note": "string"},
}

_DAGITTY_ROLES = ("outcome", "exposure", "adjusted")


def dot_text(figure: NetworkFigure, panel: Panel) -> str:
    """An unsettled link has `dir=none`. Positions are the figure's, for `neato -n`."""
    ids = distinct(_nodes(figure, panel), _dot_name)
    lines = ["digraph network {", '  node [shape=box, style="rounded,filled", fontname="Arial", fontsize=11];']
    lines += ['  edge [fontname="Arial", fontsize=10];', "  splines=true;"]  # neato would draw through the boxes.
    for name, node in _nodes(figure, panel).items():
        at = 1.5 * figure.layout.boxes[name].centre  # Graphviz doesn't wrap labels.
        fill, ink = (PAPER.outcome, PAPER.on_outcome) if node.role == "outcome" else (PAPER.node, PAPER.ink)
        look = f'pos="{at.real:.0f},{-at.imag:.0f}", fillcolor="{fill}", fontcolor="{ink}"'
        lines.append(f"  {_quoted(ids[name])} [label={_dot_label(node.label)}, {look}];")
    for edge in _edges(panel):
        stroke = edge.stroke
        look = f'color="{getattr(PAPER, stroke.colour)}", style={stroke.dash}, penwidth={stroke.width:g}'
        look += f", label={_dot_label(figure.label_of(edge))}" if edge.label else ""
        look += f", strength={_quoted(str(edge.strength))}" if edge.strength is not None else ""
        lines.append(f"  {_quoted(ids[edge.a])} -> {_quoted(ids[edge.b])} [{_DOT_HEADS[edge.head]}, {look}];")
    return "\n".join(lines) + "\n}\n"


def graphml_text(figure: NetworkFigure, panel: Panel) -> str:
    """An unsettled link is an arc each way, as in bnlearn and pcalg: most readers refuse a mixed graph."""
    ids = distinct(_nodes(figure, panel), one_line)
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, keys in _GRAPHML_KEYS.items():
        for key, kind in keys.items():
            SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
    graph = SubElement(root, "graph", edgedefault="directed")
    for name, node in _nodes(figure, panel).items():
        at, outcome = figure.layout.boxes[name].centre, str(node.role == "outcome").lower()
        element = SubElement(graph, "node", id=ids[name])
        _add_data(element, label=node.label, outcome=outcome, x=round(at.real), y=round(at.imag))
    kinds = {key.stroke: key.text for key in figure.keys}
    for edge in _edges(panel):
        direction = "unsettled" if edge.head == "none" else edge.head
        meaning = kinds.get(edge.stroke) if edge.strength is None else None
        for a, b in [(edge.a, edge.b), (edge.b, edge.a)][: 1 + (edge.head == "none")]:
            element = SubElement(graph, "edge", source=ids[a], target=ids[b])
            _add_data(element, direction=direction, strength=edge.strength, kind=meaning, note=edge.tooltip or None)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def dagitty_text(figure: NetworkFigure, panel: Panel) -> str:
    """A `dag` if every direction is settled, and otherwise a `pdag` whose unsettled links are `--`."""
    ids, edges = distinct(_nodes(figure, panel), _dagitty_name), _edges(panel)
    settled = all(edge.head != "none" for edge in edges) and not find_cycle([(edge.a, edge.b) for edge in edges])
    lines = ["dag {" if settled else "pdag {"]
    for name, node in _nodes(figure, panel).items():
        at = figure.layout.boxes[name].centre / 100
        lines.append(
            f'{_quoted(ids[name])} [{f"{node.role}," * (node.role in _DAGITTY_ROLES)}pos="{at.real:.3f},{at.imag:.3f}"]'
        )
    lines += [
        f"{_quoted(ids[edge.a])} {'--' if edge.head == 'none' else '->'} {_quoted(ids[edge.b])}" for edge in edges
    ]
    return "\n".join(lines) + "\n}\n"


def model_string(dag: Dag) -> str:
    """For bnlearn's `model2network`. The format has no escapes, so [, ], | and : in a name become _."""
    ids = list(distinct(dag.variables, lambda name: re.sub(r"[\[\]|:]", "_", one_line(name))).values())
    families = []
    for child in topological_order(dag.matrix):
        parents = ":".join(ids[parent] for parent in dag.matrix[:, child].nonzero()[0])
        families.append(f"[{ids[child]}|{parents}]" if parents else f"[{ids[child]}]")
    return "".join(families) + "\n"


def _nodes(figure: NetworkFigure, panel: Panel) -> dict[str, Node]:
    """A figure may have room for variables that this panel's network was learned without."""
    return {name: figure.nodes[name] for name in (panel.dag.variables if panel.dag else figure.nodes)}


def _edges(panel: Panel) -> list[Edge]:
    """Where the panel has a DAG, that says what is linked and settled, even if every arrow is on show."""
    if panel.dag is None:
        return list(panel.edges)
    shown = {frozenset((edge.a, edge.b)): edge for edge in panel.edges}
    return [
        shown.get(frozenset((edge.a, edge.b)), edge)._replace(a=edge.a, b=edge.b, head=edge.head)
        for edge in edges_of(panel.dag)
    ]


def _add_data(element: Element, **values: object) -> None:
    for key, value in values.items():
        if value is not None:
            SubElement(element, "data", key=key).text = one_line(str(value))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _dot_name(name: str) -> str:
    """DOT can't put a backslash before a quote, and Graphviz keeps a leading % for its own names."""
    return re.sub(r'\\(?="|$)|^%', "_", one_line(name))


def _dot_label(text: str) -> str:
    return _quoted(one_line(text).replace("\\", "\\\\").replace("&", "&amp;"))


def _dagitty_name(name: str) -> str:
    """A last backslash would escape the closing quote, and a node called "graph" holds the graph's options."""
    return re.sub(r"\\$|(?<=^graph)$", "_", one_line(name))
