"""One panel of a network figure as a self-contained page whose nodes can be dragged (pyvis)."""

from typing import Any

from bnexplore.core.paths import ASSETS
from bnexplore.figures.network.curves import point_at
from bnexplore.figures.network.figure import Edge, NetworkFigure, Panel
from bnexplore.figures.network.layout import FONT_SIZE
from bnexplore.figures.network.svg import KEY_SIZE, Painter, svg_element
from bnexplore.figures.style import PAPER

_SPREAD = 1.5  # Plain arcs need more room than routed links.
_DASHES = {"solid": False, "dashed": [6, 4], "dotted": [2, 4]}
_LOOKS = {
    "plain": (PAPER.node, PAPER.ink),
    "outcome": (PAPER.outcome, PAPER.on_outcome),
    "muted": (PAPER.paper, PAPER.faint),
}


def network_html(figure: NetworkFigure, panel: Panel) -> str:
    from pyvis.network import Network  # Imports IPython, which is slow.

    page = Network(directed=True, cdn_resources="in_line")
    numbers = {name: i for i, name in enumerate(figure.nodes)}
    for name, node in figure.nodes.items():
        box, role = figure.layout.boxes[name], "muted" if name in panel.muted else node.role
        fill, ink = _LOOKS[role]
        look = {"background": fill, "border": PAPER.faint}
        page.add_node(
            numbers[name],
            label="\n".join(box.lines),
            shape="box",
            x=_SPREAD * box.centre.real,
            y=_SPREAD * box.centre.imag,
            color=look | {"highlight": look},
            font={"color": ink, "size": FONT_SIZE + 2},
            shapeProperties={"borderDashes": [2, 2] if role == "muted" else False},
        )
    for edge in panel.edges:
        page.add_edge(
            numbers[edge.a],
            numbers[edge.b],
            label=figure.label_of(edge),
            width=edge.stroke.width,
            color=getattr(PAPER, edge.stroke.colour),
            dashes=_DASHES[edge.stroke.dash],
            arrows={"to": {"enabled": edge.head != "none", "scaleFactor": 0.7}},
            smooth=_bend(figure, edge),
            hollow=edge.head == "knowledge",
            tip=edge.tooltip,
        )
    # pyvis's own template fetches Bootstrap from the web, and turns some labels into HTML.
    template = page.templateEnv.overlay(autoescape=True).from_string((ASSETS / "network.html").read_text("utf-8"))
    legend = [(svg_element(KEY_SIZE, sample), text) for sample, text in Painter(figure, PAPER).legend()]
    words = {"title": panel.title or figure.title, "subtitle": panel.subtitle, "caption": figure.caption}
    return template.render(nodes=page.nodes, edges=page.edges, legend=legend, note=panel.note, **words)


def _bend(figure: NetworkFigure, edge: Edge) -> dict[str, Any] | bool:
    """A link bows to the side on which the figure routes it, where a straight one might cross a node."""
    start, end = (figure.layout.boxes[name].centre for name in (edge.a, edge.b))
    aside = ((point_at(figure.layout.routes[edge.a, edge.b], 0.5) - start) / (end - start)).imag
    return abs(aside) > 0.05 and {
        "type": "curvedCCW" if aside > 0 else "curvedCW",
        "roundness": min(1.5 * abs(aside), 0.8),
    }
