"""The files that one panel of a network figure can become, among them a page whose nodes can be dragged (pyvis)."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.paths import ASSETS
from bnexplore.core.wording import counted, listed
from bnexplore.figures.network.figure import Edge, NetworkFigure, Panel
from bnexplore.figures.network.layout import FONT_SIZE, point_at
from bnexplore.figures.network.svg import KEY_SIZE, Painter
from bnexplore.figures.sheet import matplotlib_lock, svg_element
from bnexplore.figures.style import PAPER
from bnexplore.models.fit import FitSettings, fit_network
from bnexplore.report.fitted_formats import bif_text, xmlbif_text
from bnexplore.report.graph_formats import dagitty_text, dot_text, graphml_text, model_string
from bnexplore.search.network import Network

_SPREAD = 1.5  # Plain arcs need more room than routed links.
_DASHES = {"solid": False, "dashed": [6, 4], "dotted": [2, 4]}
_LOOKS = {
    "plain": (PAPER.node, PAPER.ink),
    "outcome": (PAPER.outcome, PAPER.on_outcome),
    "muted": (PAPER.paper, PAPER.faint),
}
_XML, _TEXT = "application/xml", "text/plain"


def network_html(figure: NetworkFigure, panel: Panel) -> str:
    with matplotlib_lock:
        from pyvis import network  # Imports IPython, which is slow.

    page = network.Network(directed=True, cdn_resources="in_line")
    numbers = {name: i for i, name in enumerate(figure.nodes)}
    for name, node in figure.nodes.items():
        box, role = figure.layout.boxes[name], "muted" if name in panel.muted else node.role
        fill, ink = _LOOKS.get(role, _LOOKS["plain"])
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


class NetworkFormat(NamedTuple):
    """A format's key is its file suffix. `write` takes a figure and its panel, a DAG, or a fitted network."""

    label: str
    mime: str
    needs: Literal["links", "dag", "tables"]
    write: Callable[..., str]
    description: str


NETWORK_FORMATS = {
    "html": NetworkFormat("HTML", "text/html", "links", network_html, "An offline page whose nodes can be dragged."),
    "dot": NetworkFormat("DOT", "text/vnd.graphviz", "links", dot_text, "For Graphviz."),
    "graphml": NetworkFormat("GraphML", _XML, "links", graphml_text, "For Cytoscape, Gephi, igraph and networkx."),
    "dagitty": NetworkFormat("DAGitty", _TEXT, "links", dagitty_text, "Model code for DAGitty and its R package."),
    "bnlearn": NetworkFormat("bnlearn", _TEXT, "dag", model_string, "The model string for bnlearn in R."),
    "bif": NetworkFormat("BIF", _TEXT, "tables", bif_text, "With probability tables. Names become single words."),
    "xmlbif": NetworkFormat("XMLBIF", _XML, "tables", xmlbif_text, "With probability tables."),
}


def objection(figure: NetworkFigure, panel: Panel, format_: str) -> str:
    """Why the panel has no such file, if so."""
    label, needs = NETWORK_FORMATS[format_].label, NETWORK_FORMATS[format_].needs
    if not panel.applicable:
        return f"This panel has no network. {panel.note}"
    if needs != "links" and panel.dag is None:
        return f"{label} holds one network with a direction on every link, and this is not one. Use GraphML or DOT."
    if needs == "tables" and figure.data is None:
        return f"{label} holds probability tables, which need the data that the network was learned from."
    return ""


def direction_caveat(panel: Panel) -> str:
    """What the formats that need a DAG can't say for themselves."""
    unsettled = 0 if panel.dag is None else int((panel.dag.cpdag & panel.dag.cpdag.T).sum()) // 2
    if not unsettled:
        return ""
    return (
        f"bnlearn, BIF and XMLBIF need a direction on every link, so they give an arbitrary one to "
        f"{counted(unsettled, 'link')} that the data leave unsettled."
    )


def binning_caveat(figure: NetworkFigure, panel: Panel) -> str:
    """What the formats that hold probability tables can't say for themselves."""
    data, network = figure.data, panel.dag
    if data is None or not isinstance(network, Network) or network.settings.binned:
        return ""
    coarsened = ["binned measurements"] * any(column.cuts for column in data.columns)
    coarsened += [f"the event {data.follow_up.endpoint.by_horizon}"] if data.follow_up else []
    return (
        f"This network was learned without bins. BIF and XMLBIF keep its links, with tables of {listed(coarsened)} in "
        "place of its regressions."
    ) * bool(coarsened)


def network_file(figure: NetworkFigure, panel: Panel, format_: str, fit: FitSettings | None = None) -> bytes:
    """`fit` says how the probability tables are made, in the formats that hold them."""
    if format_ not in NETWORK_FORMATS:
        raise unknown_name("network format", format_, NETWORK_FORMATS)
    if reason := objection(figure, panel, format_):
        raise InputError(reason)
    kind = NETWORK_FORMATS[format_]
    if kind.needs == "tables":
        assert figure.data is not None and panel.dag is not None
        return kind.write(fit_network(figure.data, panel.dag, fit or FitSettings.model_construct())).encode()
    return (kind.write(panel.dag) if kind.needs == "dag" else kind.write(figure, panel)).encode()
