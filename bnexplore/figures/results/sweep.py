"""The figures of one choice swept over its values."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.ensemble import Connections
from bnexplore.analysis.sweeps.choices import NO_BINS
from bnexplore.analysis.sweeps.feature_clusters import CLUSTER_CORRELATION
from bnexplore.analysis.sweeps.sweep import Sweep
from bnexplore.analysis.verdicts.departure import LinkVerdicts
from bnexplore.core.arrays import Bools
from bnexplore.core.wording import counted
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Points, Rule, most_of
from bnexplore.figures.network.figure import (
    NO_LINKS,
    UNSETTLED,
    Key,
    NetworkFigure,
    Panel,
    Stroke,
    edges_of,
    nodes_of,
    with_labels,
)
from bnexplore.figures.results.verdict_marks import judged_label, width_for_share, with_verdicts
from bnexplore.graphs.distance import DISTANCES

_ALWAYS = Key("At every value", Stroke("ink", width=1.6))
_IF_SELECTED = Key("Whenever both are selected", Stroke("blue", width=2.4))
_SOMETIMES = Key("Only at some", Stroke("orange", "dashed", 1.8))
_MOST_ROWS, _MOST_TRACKS = 40, 100
_COUNTS = {
    "variables": "Variables",
    "links": "Links",
    "distance": "Pairs unlike the current",
    "families": "Families of predictors",
}
_HEADERS = _COUNTS | {
    "distance": "Distance from current",
    "shared": "Shared variables",
    "refusal": "Why there is no network",
}


class Tracks(NamedTuple):
    """Named rows of a table that has one column a value."""

    title: str
    rows: list[tuple[str, list[str]]]


def dots(sweep: Sweep, connections: Connections) -> np.ndarray:
    """[value, ...]: ● for linked and ○ for not. Empty where a variable is not selected, or there is no network."""
    signs = np.array(["", "○", "●"])[np.sign(connections) + 1]
    signs[~sweep.grid.ran] = ""
    return signs


def sweep_tracks(sweep: Sweep, kind: str = "class", verdicts: LinkVerdicts | None = None) -> list[Tracks]:
    """The counts, the variables that come and go, and the links, those that come and go and the outcome's first."""
    measures, labels, ran = sweep.measures(kind), sweep.data.all_labels, sweep.grid.ran
    counts = [
        (text, ["" if pd.isna(amount) else f"{amount:,}" for amount in measures[name]])
        for name, text in _COUNTS.items()
        if name in measures
    ]
    selected, shares, pairs = sweep.networks.selected, sweep.shares.to_numpy(), sweep.networks.named_pairs
    variables = [
        (labels[sweep.networks.variables[place]], np.where(selected[:, place], "●", "").tolist())
        for place in np.flatnonzero(~selected[ran].all(axis=0))
    ]
    signs = dots(sweep, sweep.networks.connections())
    elsewhere = np.array([sweep.data.outcome not in pair for pair in pairs], np.bool_)
    order = np.lexsort((-shares, elsewhere, shares == 1))
    links = [(judged_label(labels, *pairs[i], verdicts=verdicts), signs[:, i].tolist()) for i in map(int, order)]
    varying = int((shares < 1).sum())
    groups = {
        "": counts,
        "Variables selected only at some values": variables,
        "Links that come and go (● linked, ○ not)": links[:varying],
        "Links at every value": links[varying:],
    }
    return [
        Tracks(title + f": the first {_MOST_TRACKS} of {len(rows):,}" * (len(rows) > _MOST_TRACKS), rows[:_MOST_TRACKS])
        for title, rows in groups.items()
        if rows
    ]


def value_names(sweep: Sweep) -> list[str]:
    return [sweep.choice.text(value) for value in sweep.values]


def sweep_figure(sweep: Sweep, kind: str = "class", verdicts: LinkVerdicts | None = None) -> NetworkFigure:
    """One panel a value, over every variable that some value selects."""
    networks, measures = sweep.networks, sweep.measures(kind).drop(columns="value")
    found = dict(zip(map(frozenset, networks.named_pairs), (networks.connections() > 0).sum(axis=0), strict=True))
    never_unlinked = set(map(frozenset, sweep.held_if_selected))
    total, panels = int(sweep.grid.ran.sum()), []
    for place, (name, member) in enumerate(zip(value_names(sweep), networks.members, strict=True)):
        current = place == sweep.current
        title = f"{sweep.choice.label}: " * (sweep.values[place] != NO_BINS) + name + " (current)" * current
        if refusal := sweep.grid.refusals[place]:
            panels.append(Panel(title, "Not applicable", note=refusal, applicable=False))
            continue
        edges = []
        for edge in edges_of(member.as_dag(sweep.data.constrained(sweep.grid.knowledge))):
            count = found[frozenset(edge[:2])]
            key = _ALWAYS if count == total else _IF_SELECTED if frozenset(edge[:2]) in never_unlinked else _SOMETIMES
            stroke = Stroke(width=width_for_share(count / total)) if verdicts else key.stroke
            edges.append(edge._replace(stroke=stroke, tooltip=f"At {count} of {counted(total, 'value')}"))
        muted = frozenset(networks.variables) - set(member.variables)
        subtitle = _standing(measures.iloc[place], current, len(sweep.data.variables))
        panels.append(Panel(title, subtitle, edges, "" if edges else NO_LINKS, muted=muted, highlighted=current))
    greyed = "Greyed variables are not selected at this value. " * any(panel.muted for panel in panels)
    figure = NetworkFigure(
        f"Networks by {sweep.choice.phrase}",
        nodes_of(sweep.data, networks.variables),
        panels,
        lambda: _link_table(sweep),
        keys=[_ALWAYS, _IF_SELECTED, _SOMETIMES] if never_unlinked else [_ALWAYS, _SOMETIMES],
        caption=f"{sweep.scores_used} {greyed}{UNSETTLED}".strip(),
    )
    return with_verdicts(figure, verdicts, "The thickest links are there at every value.")


def _standing(measures: pd.Series, current: bool, n_current: int) -> str:
    parts = [f"{counted(measures['links'], 'link')} among {counted(measures['variables'], 'variable')}"]
    if "families" in measures:
        parts.append(counted(measures["families"], "family of predictors", "families of predictors"))
    if not current and pd.notna(measures["distance"]):
        differ = counted(measures["distance"], "pair differs", "pairs differ")
        partly = bool(measures["shared"] < max(measures["variables"], n_current))
        parts.append(
            f"{differ} from the current network" + f", among the {measures['shared']} shared variables" * partly
        )
    return " · ".join(parts)


def measures_chart(sweep: Sweep, kind: str = "class") -> Chart:
    measures, names = sweep.measures(kind), value_names(sweep)
    ordered = not any(isinstance(value, str) and value != NO_BINS for value in sweep.values)
    shown = [name for name in ("links", "distance", "families") if name in measures]
    plots = []
    for name in shown:
        amounts, places = measures[name].to_numpy(float, na_value=np.nan), np.arange(len(names))
        hover = [f"{text}: {amount:g}" for text, amount in zip(names, amounts, strict=True)]
        top = Axis(limits=(-0.04 * (most := np.fmax.reduce(amounts, initial=4)), 1.1 * most))
        values = Axis(sweep.choice.label if ordered else "", categories=names)
        if ordered:
            marks: list[Mark] = [Rule(sweep.current, name="Current"), Line(places, amounts, hover=hover, markers=True)]
            plots.append(Plot(marks, values, top, _HEADERS[name]))
        else:  # Names read better down the side.
            marks = [Rule(sweep.current, False, "Current"), Points(amounts, places, hover=hover)]
            plots.append(Plot(marks, top, values, _HEADERS[name]))
    caption = "Distance is the number of pairs that are connected differently (SHD), among the variables that the two "
    caption += f"networks share. {DISTANCES[kind].description}"
    if sweep.families:
        clusters = f"clusters of predictors that correlate at {CLUSTER_CORRELATION} or more on average"
        caption += f" Families are {'the properties that predictors summarise' if sweep.families.given else clusters}."
    return Chart(
        f"Size and distance by {sweep.choice.phrase}",
        plots,
        lambda: measures.assign(value=names).rename(columns={"value": sweep.choice.label, **_HEADERS}),
        caption,
        columns=len(plots),
        height=230 if ordered else 90 + 22 * len(names),
    )


def links_chart(sweep: Sweep, verdicts: LinkVerdicts | None = None) -> Chart:
    """Each link's state at each value. Those that come and go are first, since the others are alike throughout."""
    shares = sweep.shares.to_numpy()
    order = np.lexsort((-shares, shares == 1))[:_MOST_ROWS]
    labels, pairs = sweep.data.all_labels, sweep.networks.named_pairs
    states = np.sign(sweep.networks.connections()[:, order])
    marks = [_dots(states == 1, "Linked", 0), _dots(states == 0, "Not linked", 1)]
    rows = Axis(categories=[judged_label(labels, *pairs[place], verdicts=verdicts) for place in map(int, order)])
    gaps = "A gap means that one of the two variables is not selected." * bool((states[sweep.grid.ran] < 0).any())
    return Chart(
        f"Links by {sweep.choice.phrase}",
        [Plot([Rule(sweep.current, name="Current"), *marks] if pairs else [], _value_axis(sweep), rows)],
        lambda: _link_table(sweep),
        most_of(len(order), len(pairs), "links") + gaps,
        height=120 + 20 * len(order),
    )


def variables_chart(sweep: Sweep) -> Chart:
    selected, labels = sweep.networks.selected, sweep.data.all_labels
    centre = np.arange(len(selected)) @ selected / selected.sum(axis=0)
    order = np.lexsort((centre, ~selected[sweep.grid.ran].all(axis=0)))[-_MOST_ROWS:]
    rows = Axis(categories=[labels[sweep.networks.variables[place]] for place in order])
    marks: list[Mark] = [Rule(sweep.current, name="Current"), _dots(selected[:, order], "Selected", 2)]
    return Chart(
        f"Variables by {sweep.choice.phrase}",
        [Plot(marks, _value_axis(sweep), rows)],
        lambda: sweep.variables.rename(index=labels, columns=sweep.choice.text).reset_index(names="Variable"),
        most_of(len(order), selected.shape[1], "variables"),
        height=80 + 20 * len(order),
    )


def _dots(present: Bools, name: str, style: int) -> Points:
    values, rows = np.nonzero(present)
    return Points(values, rows, name, style, [name] * len(rows))


def _value_axis(sweep: Sweep) -> Axis:
    return Axis(sweep.choice.label, categories=value_names(sweep))


def _link_table(sweep: Sweep) -> pd.DataFrame:
    table = sweep.links.rename(columns=dict(zip(sweep.values, value_names(sweep), strict=True)))
    return with_labels(table, sweep.data.all_labels, share="Share of values")
