"""The figures of an exposure's effect: its estimate under each adjustment set, and the network around it."""

import numpy as np
import pandas as pd

from bnexplore.core.wording import counted, listed, percent
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Rule
from bnexplore.figures.network.figure import Edge, Head, Key, NetworkFigure, Panel, Stroke, nodes_of, width_for
from bnexplore.figures.results.sizes import beside, intervals, size_axis
from bnexplore.models.effects.effect import Effect
from bnexplore.models.effects.networks import X, Y
from bnexplore.models.effects.roles import COLLIDER, CONFOUNDER, MEDIATOR, UNRELATED

_MOST_SETS = 8
_LINKED, _DIRECTED = 0.5, 0.8  # of the networks, and of those with the link
_ASKED = Key("The effect asked about", Stroke("blue", width=3.0))
_GIVEN = Key("Direction that is given, not learned", head="knowledge")


def adjustment_chart(found: Effect) -> Chart:
    """The set that is used, the heaviest of those that the networks support, and no adjustment."""
    size, labels = found.size, found.question.data.labels
    others = [it for it in found.alternatives if it.size is not size]
    own = next(it for it in found.alternatives if it.size is size)
    shown = [own, *others[:_MOST_SETS]]
    contrasts = [it.size.contrasts[found.shown] for it in shown]
    names = [f"Used: {_named(size.adjusted_for, labels)}", *(_against(found, it.size.adjusted_for) for it in shown[1:])]
    weights = [percent(it.weight) if it.weight else "–" for it in shown]
    if all(it.size.adjusted_for for it in shown):
        crude = next((percent(it.weight) for it in others if not it.size.adjusted_for), "–")
        contrasts, names, weights = [*contrasts, found.crude], [*names, "No adjustment"], [*weights, crude]
    across, down, places = size_axis(size, contrasts), Axis(categories=names), list(range(len(names)))
    marks: list[Mark] = [
        Rule(size.none),
        intervals(size, contrasts[:1], places[:1], across, style=1),
        intervals(size, contrasts[1:], places[1:], across),
    ]
    texts = {"estimate": [size.with_interval(it) for it in contrasts], "share of networks": weights}
    title = f"{size.predictor.column.label} {found.contrast.text}"
    rest = others[_MOST_SETS:]
    return Chart(
        "The effect under each adjustment set",
        [Plot(marks, across, down, title), beside(dict(texts), down)],
        lambda: adjustment_table(found),
        "With 95% intervals. Each network that the data support implies a set to adjust for."
        + f" The numbers list {counted(len(rest), 'more set')}, from {percent(sum(it.weight for it in rest))} of "
        "the networks." * bool(rest),
        columns=2,
        height=100 + 30 * len(names),
    )


def spread_chart(found: Effect) -> Chart:
    """Every set, sorted by its estimate, and as wide as its weight."""
    size, table = found.size, found.by_adjustment.dropna().query("weight > 0").sort_values("estimate", kind="stable")
    edges = np.append(0, table["weight"].cumsum()).repeat(2)[1:-1] / (table["weight"].sum() or 1)
    every = [it.size.contrasts[found.shown] for it in found.alternatives]
    up, labels = size_axis(size, every), found.question.data.labels
    middle, low, high = table[["estimate", "low", "high"]].to_numpy().T.repeat(2, axis=1).clip(*up.limits or ())
    hover = [f"Adjusted for {_named(it, labels, 12)}" for it in table["adjusted_for"] for _ in range(2)]
    marks: list[Mark] = [Line(edges, middle, "Each set's estimate", hover=hover, band=(low, high))]
    marks.append(Rule(size.none, vertical=False))
    if up.limits and up.limits[0] < found.estimate < up.limits[1]:
        marks.append(Rule(found.estimate, vertical=False, name="The estimate that is used"))
    return Chart(
        "The effect across all adjustment sets",
        [Plot(marks, Axis("Share of the networks, sorted by their estimate", limits=(0, 1), percent=True), up)],
        lambda: adjustment_table(found),
        f"All {counted(len(table), 'set')}, with 95% intervals. A flat line means that the choice doesn't matter.",
        height=260,
    )


def has_many_sets(found: Effect) -> bool:
    return len(found.alternatives) > 1 + _MOST_SETS


def adjustment_table(found: Effect) -> pd.DataFrame:
    table, labels = found.by_adjustment, found.question.data.labels
    table["adjusted_for"] = [_named(names, labels, None) for names in table["adjusted_for"]]
    headers = ["Adjusted for", "Weight", "Resamples", "Posterior", found.measure.capitalize(), "Low", "High", "Used"]
    return table.set_axis(headers, axis=1)


def variables_table(found: Effect) -> pd.DataFrame:
    table = found.variables
    shown = {
        "Variable": table["variable"].map(found.question.data.labels),
        "Part": table["role"].astype("str").str.capitalize(),
    }
    return pd.DataFrame(shown | {"Why it is or isn't adjusted for": table["why"]})


def effect_network(found: Effect) -> NetworkFigure:
    """The links that most of the networks have, among the variables that play a part."""
    networks, roles, question = found.adjustment.networks, found.adjustment.roles, found.question
    playing = [it for it in networks.variables if roles.get(it) != UNRELATED or it in found.adjusted_for]
    nodes = nodes_of(question.data, playing)
    for name in playing[2:]:
        marked = f" ({roles[name]})" * (roles[name] in (CONFOUNDER, MEDIATOR, COLLIDER))
        nodes[name] = nodes[name]._replace(
            label=nodes[name].label + marked, role="adjusted" if name in found.adjusted_for else "plain"
        )
    arcs, names = networks.arcs, networks.variables
    allowed = question.data.constrained(question.knowledge).constraints(names, len(names)).allowed
    edges = [Edge(names[X], names[Y], _GIVEN.head, _ASKED.stroke, tooltip=found.size.with_interval(found.contrast))]
    for a, b in np.argwhere((arcs + arcs.T >= _LINKED) & ((arcs > arcs.T) | np.triu(arcs == arcs.T, 1))).tolist():
        if (a, b) != (X, Y) and {names[a], names[b]} <= nodes.keys():
            share = min(float(arcs[a, b] + arcs[b, a]), 1)
            learned = found.adjustment.is_oriented and arcs[a, b] > _DIRECTED * share
            head: Head = "knowledge" if not allowed[b, a] else "data" if learned else "none"
            stroke = Stroke("faint", width=width_for(0.75 * share))
            edges.append(
                Edge(names[a], names[b], head, stroke, tooltip=f"In {percent(share)} of the networks", strength=share)
            )
    return NetworkFigure(
        "The network around the effect",
        nodes,
        [Panel(edges=edges)],
        lambda: variables_table(found),
        [_ASKED, _GIVEN],
        "Links that at least half of the networks have. A weak confounder can be adjusted for without a link here.",
        aspect=1.6,
    )


def _named(names: tuple[str, ...], labels: dict[str, str], most: int | None = 3) -> str:
    return listed((labels[name] for name in names), most=most) or "no adjustment"


def _against(found: Effect, names: tuple[str, ...]) -> str:
    """A set, by itself or by how it differs from the one that is used, whichever is shorter."""
    labels, used = found.question.data.labels, found.adjusted_for
    added, dropped = tuple(it for it in names if it not in used), tuple(it for it in used if it not in names)
    if len(names) <= len(added) + len(dropped):
        return _named(names, labels) if names else "No adjustment"
    changes = [f"{word} {_named(each, labels)}" for word, each in (("with", added), ("without", dropped)) if each]
    return f"As used, but {'; '.join(changes)}"
