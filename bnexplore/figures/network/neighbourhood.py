"""The part of a large network figure around one variable."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bnexplore.figures.network.figure import NetworkFigure, Panel

MOST_NODES_AT_ONCE = 40
_NODES_AROUND = 16


def by_prominence(figure: NetworkFigure) -> list[str]:
    """The outcome, then the variables with the most links."""
    links = Counter(name for panel in figure.panels for edge in panel.edges for name in (edge.a, edge.b))
    return sorted(figure.nodes, key=lambda name: (figure.nodes[name].role != "outcome", -links[name], name))


def neighbourhood(figure: NetworkFigure, centre: str, also: Sequence[str] = ()) -> NetworkFigure:
    """The centre's neighbours and then, while there is room, theirs, with `also` in any case.

    Those linked in more panels come first.
    """
    around: dict[str, Counter[str]] = defaultdict(Counter)
    for panel in figure.panels:
        for edge in panel.edges:
            around[edge.a][edge.b] += 1
            around[edge.b][edge.a] += 1
    nearest = [name for name, _ in around[centre].most_common(MOST_NODES_AT_ONCE - 1)]
    further = sum((around[name] for name in nearest), Counter[str]())
    ranked = list(dict.fromkeys([centre, *nearest, *(name for name, _ in further.most_common())]))
    shown = {*ranked[: max(_NODES_AROUND, 1 + len(nearest))], *also}

    def part(panel: Panel) -> Panel:
        edges = [edge for edge in panel.edges if edge.a in shown and edge.b in shown]
        alone = f"{figure.nodes[centre].label} has no link here, though other variables have."
        return replace(panel, edges=edges, note=alone if panel.edges and not edges else panel.note)

    scope = f"Showing {len(shown)} of {len(figure.nodes):,} variables, around {figure.nodes[centre].label}."
    return replace(
        figure,
        nodes={name: node for name, node in figure.nodes.items() if name in shown},
        panels=list(map(part, figure.panels)),
        also_placed=list(map(part, figure.also_placed)),
        caption=f"{scope} {figure.caption}".strip(),
    )
