"""Extends a partially directed graph to a DAG, even if tests on a sample gave it contradictory directions.

Dor and Tarsi (1992) remove one sink at a time. Where no variable can be a sink, this takes the one that loses the
fewest links, then reverses the fewest arcs, then makes the fewest new colliders.
"""

import numpy as np

from bnexplore.core.arrays import Bools, Floats
from bnexplore.core.jit import inner, kernel
from bnexplore.graphs.knowledge import Constraints
from bnexplore.graphs.pdag import Pdag, is_adjacent

_NEW_COLLIDER, _REVERSED_ARC, _LOST_LINK = 1.0, 1e3, 1e6


def nearest_dag(graph: Pdag, constraints: Constraints, strength: Floats) -> Bools:
    """Obeys the constraints. A variable with too many parents keeps the strongest."""
    dag = np.zeros_like(graph.arcs)
    _place_all(graph, constraints, strength, dag, np.zeros(len(dag), np.bool_))
    return dag


@kernel
def _place_all(graph: Pdag, constraints: Constraints, strength: Floats, dag: Bools, placed: Bools) -> None:
    for _ in range(len(dag)):
        last, least = -1, np.inf
        for node in range(len(dag) - 1, -1, -1):
            harm = np.inf if placed[node] else _harm(graph, constraints, placed, node)
            if harm < least:
                last, least = node, harm
            if least == 0:
                break
        placed[last] = True
        for _ in range(constraints.max_parents):
            best = -1
            for other in graph.adjacent[last, : graph.degree[last]]:
                available = constraints.allowed[other, last] and not (placed[other] or dag[other, last])
                if available and (best < 0 or strength[other, last] > strength[best, last] * (1 + 1e-9)):
                    best = other
            if best >= 0:
                dag[best, last] = True


@inner
def _harm(graph: Pdag, constraints: Constraints, placed: Bools, node: int) -> float:
    """What it costs to point all the node's remaining links at it."""
    around, harm, parents = graph.adjacent[node, : graph.degree[node]], 0.0, 0
    for other in around:
        if placed[other]:
            continue
        if constraints.required[node, other]:
            return np.inf
        parents += 1
        if parents > constraints.max_parents or not constraints.allowed[other, node]:
            harm += _LOST_LINK
        elif not graph.arcs[other, node]:
            harm += _REVERSED_ARC
        elif graph.arcs[node, other]:
            for third in around:
                harm += _NEW_COLLIDER * (
                    third != other and not (placed[third] or is_adjacent(graph.arcs, other, third))
                )
    return harm
