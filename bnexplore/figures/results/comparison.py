"""Networks side by side: those of several methods, and those with and without the knowledge."""

import numpy as np

from bnexplore.analysis.comparison import Comparison
from bnexplore.analysis.verdicts.departure import LinkVerdicts
from bnexplore.core.wording import counted
from bnexplore.data.dataset import Dataset
from bnexplore.figures.chart.figure import Axis, Chart, Heatmap, Plot
from bnexplore.figures.network.figure import (
    UNSETTLED,
    Key,
    NetworkFigure,
    Panel,
    Stroke,
    edges_of,
    link_table,
    no_links,
    nodes_of,
    with_labels,
)
from bnexplore.figures.results.verdict_marks import width_for_share, with_verdicts
from bnexplore.graphs.distance import DISTANCES, connections, shd
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.network import Network
from bnexplore.search.settings import SearchSettings

_SHARED = Key("In every network", Stroke("ink", width=1.5))
_TURNS = Key("In every network, direction varies", Stroke("blue", width=2.2))
_DISPUTED = Key("Only in some", Stroke("orange", "dashed", 1.8))
_MOST_COLUMNS = 4
_MOST_NODES_IN_THREE = 18  # With more, a laptop's screen has room for two panels a row.
_IN_BOTH, _IN_ONE = Key("In both"), Key("In only one", Stroke("orange", "dashed", 1.8))


def comparison_figure(
    data: Dataset,
    comparison: Comparison,
    every_arrow: bool = False,
    current: SearchSettings | None = None,
    verdicts: LinkVerdicts | None = None,
) -> NetworkFigure:
    """The networks side by side, one row an algorithm and one column a score where that fits."""
    total = len(comparison.networks)
    stack = np.array([connections(network, "dag" if every_arrow else "class") for network in comparison.networks])
    turns = stack.sum(axis=0) % total > 0
    position = {name: i for i, name in enumerate(data.variables)}

    def panel(settings: SearchSettings, cell: Network | str) -> Panel:
        if isinstance(cell, str):
            return Panel(settings.label, "Not applicable", note=cell, applicable=False)
        edges = []
        for edge in edges_of(cell, every_arrow):
            a, b = position[edge.a], position[edge.b]
            support = comparison.support[a, b]
            key = _DISPUTED if support < total else _TURNS if turns[a, b] or turns[b, a] else _SHARED
            stroke = Stroke(width=width_for_share(support / total)) if verdicts else key.stroke
            tooltip = f"In {support} of {counted(total, 'network')}" + "; its direction varies" * (key is _TURNS)
            edges.append(edge._replace(stroke=stroke, tooltip=tooltip))
        note = "" if edges else no_links(settings.binned)
        return Panel(
            settings.label, _standing(comparison, cell), edges, note, highlighted=settings == current, dag=cell
        )

    panels = [panel(settings, cell) for settings, cell in comparison.cells.items()]
    n_scores = len(panels) // len({settings.algorithm for settings in comparison.cells})
    small = len(data.variables) <= _MOST_NODES_IN_THREE
    columns = n_scores if n_scores == _MOST_COLUMNS else min(n_scores if n_scores > 1 else len(panels), 3)
    unsettled = "Every arrow of the search is shown, arbitrary ones too." if every_arrow else UNSETTLED
    figure = NetworkFigure(
        "Networks by algorithm and score",
        nodes_of(data),
        panels,
        lambda: with_labels(comparison.links, data.labels, found_by="Found by"),
        keys=[_SHARED, _TURNS, _DISPUTED] if total > 1 else [Key("Link")],
        caption=f"{unsettled} Scores compare only within one kind of score; higher is better.",
        columns=columns,
        data=data,
        aspect=(2.0, 1.3, 1.0 if small else 1.3, 0.55 if small else 1.3)[columns - 1],
    )
    return with_verdicts(figure, verdicts, "The thickest links are in every network." * (total > 1))


def _standing(comparison: Comparison, network: Network) -> str:
    links = counted(int(network.matrix.sum()), "link")
    score = "score" if network.settings.uses_score else SCORES[network.settings.score].label
    best = "the optimum" if comparison.yardsticks[network.settings.score].optimal else "the best found"
    gap = comparison.gap(network)
    standing = best if gap < 1e-6 else f"{gap:,.1f} below {best}" if gap >= 0.05 else f"just below {best}"
    return f"{links} · {score} {network.score:,.1f} · {standing}".replace("-", "−")


def kind_as_drawn(kind: str, every_arrow: bool) -> str:
    """The distance that counts the arrowheads which the drawings show, unless `kind` ignores direction."""
    return kind if kind == "skeleton" else "dag" if every_arrow else "class"


def distance_heatmap(comparison: Comparison, kind: str) -> Chart:
    distances = comparison.distances(kind)
    numbers = [str(number) for number in range(1, len(distances) + 1)]  # Long names would overlap across the bottom.
    names = Axis(categories=[f"{name} ({number})" for name, number in zip(distances.index, numbers, strict=True)])
    heatmap = Heatmap(distances.to_numpy(), "Pairs that differ", (0, max(distances.to_numpy().max(), 1)), ".0f")
    return Chart(
        "Differences between networks",
        [Plot([heatmap], Axis("Network, by its number", numbers), names)],
        lambda: distances.reset_index(names="Network"),
        caption="Structural Hamming distance (SHD): the number of pairs of variables that two networks connect "
        f"differently. {DISTANCES[kind].description}",
        height=110 + 30 * len(distances),
    )


def knowledge_figure(data: Dataset, informed: Network, free: Network) -> NetworkFigure:
    """The network with the knowledge beside the one without it."""
    shared = connections(informed, "skeleton") & connections(free, "skeleton")
    position = {name: i for i, name in enumerate(data.variables)}

    def panel(title: str, network: Network) -> Panel:
        edges = [
            edge._replace(stroke=(_IN_BOTH if shared[position[edge.a], position[edge.b]] else _IN_ONE).stroke)
            for edge in edges_of(network)
        ]
        subtitle = f"{counted(len(edges), 'link')} · score {network.score:,.1f}".replace("-", "−")
        return Panel(title, subtitle, edges, "" if edges else no_links(network.settings.binned), dag=network)

    return NetworkFigure(
        "The effect of knowledge",
        nodes_of(data),
        [panel("With your knowledge", informed), panel("From the data alone", free)],
        lambda: link_table(informed, data),
        keys=[_IN_BOTH, _IN_ONE],
        caption=f"{informed.settings.label}. A much lower score with the knowledge means that the data contradict it.",
        columns=2,
        aspect=1.2,
        data=data,
    )


def knowledge_summary(informed: Network, free: Network) -> str:
    if not informed.knowledge.names:
        return "What you already know can settle directions that the data can't."
    possible = free.knowledge.constraints(free.variables, len(free.variables)).allowed  # but for the user's knowledge
    settled, changed = int((informed.known_directions & possible.T).sum()), shd(informed, free, "skeleton")
    return (
        f"Your knowledge settles the direction of {settled} of {counted(int(informed.matrix.sum()), 'link')}, "
        f"and adds or removes {changed or 'none'}."
    )
