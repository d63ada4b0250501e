"""What the user's knowledge does to the network."""

from bnexplore.core.wording import counted
from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import (
    NO_LINKS,
    Key,
    NetworkFigure,
    Panel,
    Stroke,
    edges_of,
    nodes_of,
    with_labels,
)
from bnexplore.graphs.distance import connections, shd
from bnexplore.search.network import Network

_SHARED, _CHANGED = Key("In both"), Key("In only one", Stroke("orange", "dashed", 1.8))


def knowledge_figure(data: Dataset, informed: Network, free: Network) -> NetworkFigure:
    """The network with the knowledge beside the one without it."""
    shared = connections(informed, "skeleton") & connections(free, "skeleton")
    position = {name: i for i, name in enumerate(data.variables)}

    def panel(title: str, network: Network) -> Panel:
        edges = [
            edge._replace(stroke=(_SHARED if shared[position[edge.a], position[edge.b]] else _CHANGED).stroke)
            for edge in edges_of(network)
        ]
        subtitle = f"{counted(len(edges), 'link')} · score {network.score:,.1f}".replace("-", "−")
        return Panel(title, subtitle, edges, "" if edges else NO_LINKS, dag=network)

    return NetworkFigure(
        "The effect of knowledge",
        nodes_of(data),
        [panel("With your knowledge", informed), panel("From the data alone", free)],
        lambda: with_labels(informed.links, data.labels, direction="Direction A → B from"),
        keys=[_SHARED, _CHANGED],
        caption=f"{informed.settings.label}. A much lower score with the knowledge means that the data contradict it.",
        columns=2,
        aspect=1.2,
        data=data,
    )


def knowledge_summary(informed: Network, free: Network) -> str:
    if not informed.knowledge:
        return "What you already know can settle directions that the data can't."
    settled, changed = int(informed.known_directions.sum()), shd(informed, free, "skeleton")
    return (
        f"Your knowledge settles the direction of {settled} of {counted(int(informed.matrix.sum()), 'link')}, "
        f"and adds or removes {changed or 'none'}."
    )
