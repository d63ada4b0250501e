"""One panel of a network figure as a self-contained page whose nodes can be dragged (pyvis)."""

from bnexplore.figures.layout import FONT_SIZE
from bnexplore.figures.network import NetworkFigure, Panel
from bnexplore.figures.network_svg import KEY_SIZE, Painter, svg_element
from bnexplore.figures.style import PAPER
from bnexplore.paths import ASSETS

_SPREAD = 1.5  # Straight links need more room than routed ones.
_DASHES = {"solid": False, "dashed": [6, 4], "dotted": [2, 4]}


def network_html(figure: NetworkFigure, panel: Panel) -> str:
    from pyvis.network import Network  # Imports IPython, which is slow.

    page = Network(directed=True, cdn_resources="in_line")
    numbers = {name: i for i, name in enumerate(figure.nodes)}
    for name, node in figure.nodes.items():
        box, outcome = figure.layout.boxes[name], node.role == "outcome"
        page.add_node(
            numbers[name],
            label="\n".join(box.lines),
            shape="box",
            x=_SPREAD * box.centre.real,
            y=_SPREAD * box.centre.imag,
            color={"background": PAPER.outcome if outcome else PAPER.node, "border": PAPER.faint},
            font={"color": PAPER.on_outcome if outcome else PAPER.ink, "size": FONT_SIZE + 2},
        )
    for edge in panel.edges:
        page.add_edge(
            numbers[edge.a],
            numbers[edge.b],
            label=edge.label,
            width=edge.stroke.width,
            color=getattr(PAPER, edge.stroke.colour),
            dashes=_DASHES[edge.stroke.dash],
            arrows={"to": {"enabled": edge.head != "none", "type": "vee" if edge.head == "knowledge" else "arrow"}},
        )
    # pyvis's own template fetches Bootstrap from the web, and turns some labels into HTML.
    template = page.templateEnv.overlay(autoescape=True).from_string((ASSETS / "network.html").read_text("utf-8"))
    legend = [(svg_element(KEY_SIZE, sample), text) for sample, text in Painter(figure, PAPER).legend()]
    return template.render(nodes=page.nodes, edges=page.edges, legend=legend, title=panel.title or figure.title)
