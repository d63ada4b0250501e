"""Structural Hamming distance (SHD): the number of pairs of variables that two graphs connect differently.

By default it compares CPDAGs, so that two DAGs which no data can tell apart are at distance 0. Tsamardinos, Brown and
Aliferis (2006), "The max-min hill-climbing Bayesian network structure learning algorithm", Machine Learning 65.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.errors import InputError, check_names
from bnexplore.core.settings import OneOf, Option, Settings
from bnexplore.graphs.dag import Dag, dag_from_arcs
from bnexplore.graphs.knowledge import Arc

DISTANCES = {
    "class": Option("Links and settled directions", "Ignores directions that the data can't tell apart."),
    "dag": Option("Every arrow", "Counts every reversed arrow, even one that the search chose arbitrarily."),
    "skeleton": Option("Links only", "Ignores direction."),
}


class DistanceSettings(Settings):
    kind: Annotated[str, OneOf("distance", DISTANCES)] = Field(
        "class", title="Count as a difference", description="What has to match for two networks to agree on a pair."
    )


def shd(first: Dag | Iterable[Arc], second: Dag | Iterable[Arc], kind: str = "class") -> int:
    """The number of pairs whose connection (absent, →, ←, undirected) differs, over the shared variables.

    `kind` is "class" (equivalence classes, with each network's knowledge applied), "dag" or "skeleton".
    A list of arcs may stand in for a network. Beside a network, it may name only that network's variables.
    """
    kind = DistanceSettings(kind=kind).kind
    dags = [graph if isinstance(graph, Dag) else dag_from_arcs(graph) for graph in (first, second)]
    # A list of arcs can't name its unconnected variables, so it rules none out.
    limits = [set(graph.variables) for graph in (first, second) if isinstance(graph, Dag)]
    named = dict.fromkeys(name for dag in dags for name in dag.variables)
    if len(limits) == 1:
        check_names(named, sorted(limits[0]))
    shared = [name for name in named if all(name in limit for limit in limits)]
    if limits and not shared:
        raise InputError("The two networks share no variable. Compare networks learned from the same table.")
    return int(count_differences(*(restrict(connections(dag, kind), dag.variables, shared) for dag in dags)))


def connections(dag: Dag, kind: str) -> Bools:
    """The matrix that a distance compares."""
    if kind == "class":
        return dag.cpdag
    return dag.matrix if kind == "dag" else dag.matrix | dag.matrix.T


def count_differences(first: Bools, second: Bools) -> Ints:
    """The SHD of two matrices, or of two stacks of them."""
    differs = first != second
    return np.count_nonzero(differs | differs.swapaxes(-1, -2), axis=(-1, -2)) // 2


def restrict(matrix: Bools, variables: Sequence[str], wanted: Sequence[str]) -> Bools:
    """The matrix over `wanted`. A variable that it doesn't have is unconnected."""
    position = {name: i for i, name in enumerate(variables)}
    picks = np.array([position.get(name, -1) for name in wanted], dtype=np.int64)
    return np.pad(matrix, (0, 1))[np.ix_(picks, picks)]
