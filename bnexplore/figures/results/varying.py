"""What figures share when their networks need not have the variables of the data set in hand."""

from collections.abc import Iterable

from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import Node


def nodes_among(data: Dataset, names: Iterable[str]) -> dict[str, Node]:
    labels = data.all_labels
    return {name: Node(labels[name], "outcome" if name == data.outcome else "plain") for name in names}


def pair_label(labels: dict[str, str], a: str, b: str) -> str:
    return f"{labels[a]} — {labels[b]}"


def most_of(shown: int, total: int, things: str) -> str:
    """The start of a caption, if the chart leaves some out."""
    return f"{shown} of {total:,} {things}; the numbers list them all. " if shown < total else ""
