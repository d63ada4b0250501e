"""A result's figure, and saving figures, networks and tables. A file's suffix gives its format."""

import warnings
from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from bnexplore.analysis.association import Association
from bnexplore.analysis.bootstrap import Bootstrap
from bnexplore.analysis.comparison import Comparison
from bnexplore.analysis.sizes.size import Size
from bnexplore.analysis.sweeps.ranking import ChoiceRanking
from bnexplore.analysis.sweeps.sweep import Sweep
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.core.errors import InputError, check_names, unknown_name
from bnexplore.core.files import write_files
from bnexplore.data.dataset import Dataset
from bnexplore.figures.chart.figure import Chart
from bnexplore.figures.files import FORMATS, Figure, draw, for_notebook
from bnexplore.figures.network.figure import NO_LINKS, Key, NetworkFigure, Node, Panel, edges_of, nodes_of
from bnexplore.figures.results import (
    comparison,
    effect,
    external,
    findings,
    posterior,
    posterior_charts,
    prediction,
    sizes,
    specification,
    stability,
    variables,
)
from bnexplore.figures.results import sweep as sweeps
from bnexplore.graphs.dag import Dag
from bnexplore.models.answer import Answer
from bnexplore.models.effects.effect import Effect
from bnexplore.models.external.result import ExternalValidation
from bnexplore.models.fit import FitSettings
from bnexplore.models.prediction import Prediction
from bnexplore.models.validation import Validation
from bnexplore.posterior.result import Posterior
from bnexplore.report.network_formats import NETWORK_FORMATS, binning_caveat, direction_caveat, network_file
from bnexplore.report.table_formats import TABLE_FORMATS, table_file
from bnexplore.search.network import Network
from bnexplore.study.export_settings import ExportSettings
from bnexplore.study.study import study_of

Data = Dataset | pd.DataFrame | None
_OTHER_SUFFIXES = {"tif": "tiff", "htm": "html", "gv": "dot", "xml": "xmlbif"}


def _dag_figure(dag: Dag, data: Dataset | None) -> NetworkFigure:
    nodes = nodes_of(data) if data else {name: Node(name) for name in dag.variables}
    check_names(dag.variables, nodes)
    title, edges = dag.settings.label if isinstance(dag, Network) else "", edges_of(dag)
    panel = Panel(title, edges=edges, note="" if edges else NO_LINKS, dag=dag)
    return NetworkFigure("Network", nodes, [panel], lambda: dag.links, [Key("Link")], data=data)


def _consensus(run: Bootstrap) -> NetworkFigure:
    return stability.consensus_figure(run, run.floor).only(list(stability.cuts(run.floor).values()).index(None))


def _needed(data: Dataset | None) -> Dataset:
    if data is None:
        raise InputError("This result doesn't hold its variables' labels. Pass the data too: figure(result, data).")
    return data


# Each result's figures, the main one first.
_FIGURES: dict[type, dict[str, Callable[[Any, Dataset | None], Figure]]] = {
    Association: {"patients": lambda result, _: variables.association_chart(result)},
    Dag: {"network": _dag_figure},
    Assessment: {
        "network": lambda result, _: findings.findings_figure(result),
        "forest": lambda result, _: sizes.forest_chart(result),
    },
    Size: {"size": lambda result, _: sizes.size_chart(result)},
    Effect: {
        "adjustment": lambda result, _: effect.adjustment_chart(result),
        "spread": lambda result, _: effect.spread_chart(result),
        "network": lambda result, _: effect.effect_network(result),
        "size": lambda result, _: sizes.size_chart(result.size),
    },
    Comparison: {
        "network": lambda result, data: comparison.comparison_figure(_needed(data), result),
        "distances": lambda result, _: comparison.distance_heatmap(result, "class"),
    },
    Bootstrap: {
        "network": lambda run, _: _consensus(run),
        "frequencies": lambda run, _: stability.frequency_chart([run], [run.floor]),
    },
    Posterior: {
        "network": lambda result, data: posterior.weightings_figure(_needed(data), [result]),
        "ancestors": lambda result, data: posterior_charts.ancestor_chart(_needed(data), result),
    },
    Sweep: {
        "network": lambda result, _: sweeps.sweep_figure(result),
        "measures": lambda result, _: sweeps.measures_chart(result),
        "links": lambda result, _: sweeps.links_chart(result),
    },
    ChoiceRanking: {"ranking": lambda result, _: specification.ranking_chart(result)},
    Prediction: {
        "outcome": lambda result, _: (prediction.curve_chart if result.endpoint else prediction.risk_chart)(result),
        "findings": lambda result, _: prediction.risk_chart(result),
        "methods": lambda result, _: prediction.outcome_chart(result),
        "variables": lambda result, _: prediction.marginals_chart(result),
    },
    Answer: {
        "outcome": lambda result, _: prediction.outcome_chart(result),
        "variables": lambda result, _: prediction.marginals_chart(result),
    },
    Validation: {"accuracy": lambda result, _: prediction.accuracy_chart(result)},
    ExternalValidation: {
        "links": lambda result, _: external.replication_chart(result),
        "calibration": lambda result, _: external.external_calibration_chart(result),
    },
}


def figure(result: Any, data: Data = None, *, kind: str | None = None) -> Figure:
    """The dashboard's figure of a result. It shows in Jupyter. `kind` names another than the main one.

    `data` gives labels and the outcome to a network, a comparison or a posterior.
    """
    if isinstance(result, NetworkFigure | Chart):
        return result
    kinds = next((kinds for type_, kinds in _FIGURES.items() if isinstance(result, type_)), None)
    if kinds is None:
        raise InputError(f"A {type(result).__name__} has no figure. Pass a result, such as that of learn or assess.")
    if kind is not None and kind not in kinds:
        raise unknown_name("figure of this result", kind, kinds)
    return for_notebook(kinds[kind or next(iter(kinds))](result, None if data is None else study_of(data).data))


def save_figure(result: Any, path: str | PathLike[str], data: Data = None, **settings: Any) -> Path:
    """Save a figure, or a result's main one, as SVG, PDF, PNG or TIFF. `settings` are `width`, `colour` and `dpi`.

    Warns if the text is under 7 pt, the figure is taller than a page, or no font has one of its characters.
    """
    format_, chosen = _format(path, "figure", FORMATS), ExportSettings(**settings)
    drawing = draw(figure(result, data), chosen.page)
    for note in drawing.notes:
        warnings.warn(note, stacklevel=2)
    return _write(path, drawing.file(format_, chosen.dpi))


def save_network(
    result: Any, path: str | PathLike[str], data: Data = None, *, panel: str | None = None, **settings: Any
) -> Path:
    """Save a network as .html, .dot, .graphml, .dagitty, .bnlearn, .bif or .xmlbif.

    `panel` is the title of one of several networks. The last two formats need `data`, and take `fit`'s `settings`.
    """
    format_, shown = _format(path, "network", NETWORK_FORMATS), figure(result, data)
    if not isinstance(shown, NetworkFigure):
        raise InputError(f"“{shown.title}” is a chart and has no network. Use save_figure or save_table.")
    panels = {each.title: each for each in shown.panels}
    if panel is None and len(shown.panels) > 1:
        raise InputError(f"This figure has several networks. Pass panel= one of: {', '.join(panels)}.")
    if panel is not None and panel not in panels:
        raise unknown_name("panel", panel, panels)
    chosen = shown.panels[0] if panel is None else panels[panel]
    content = network_file(shown, chosen, format_, FitSettings(**settings))
    if NETWORK_FORMATS[format_].needs != "links" and (caveat := direction_caveat(chosen)):
        warnings.warn(caveat, stacklevel=2)
    if NETWORK_FORMATS[format_].needs == "tables" and (caveat := binning_caveat(shown, chosen)):
        warnings.warn(caveat, stacklevel=2)
    return _write(path, content)


def save_table(table: pd.DataFrame | Figure, path: str | PathLike[str]) -> Path:
    """Save a table, or a figure's numbers, as CSV or xlsx. No text in it can run as a formula."""
    format_ = _format(path, "table", TABLE_FORMATS)
    if isinstance(table, NetworkFigure | Chart):
        return _write(path, table_file(table.table(), format_, table.title))
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"A {type(table).__name__} is not a table. Pass a DataFrame, such as its .links, or a figure.")
    return _write(path, table_file(table, format_))


def _format(path: str | PathLike[str], kind: str, formats: Collection[str]) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if (format_ := _OTHER_SUFFIXES.get(suffix, suffix)) not in formats:
        raise InputError(f"“{Path(path).name}” doesn't name a {kind} format. End it with .{', .'.join(formats)}.")
    return format_


def _write(path: str | PathLike[str], content: bytes) -> Path:
    write_files({Path(path): content})
    return Path(path)
