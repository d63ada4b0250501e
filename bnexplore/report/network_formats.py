"""The files that one panel of a network figure can become."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted
from bnexplore.figures.network.figure import NetworkFigure, Panel
from bnexplore.figures.network.html import network_html
from bnexplore.models.fit import FitSettings, fit_network
from bnexplore.report.fitted_formats import bif_text, xmlbif_text
from bnexplore.report.graph_formats import dagitty_text, dot_text, graphml_text, model_string


class NetworkFormat(NamedTuple):
    """A format's key is its file suffix. `write` takes a figure and its panel, a DAG, or a fitted network."""

    label: str
    mime: str
    needs: Literal["links", "dag", "tables"]
    write: Callable[..., str]
    description: str


_XML, _TEXT = "application/xml", "text/plain"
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
