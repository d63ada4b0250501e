"""The partially directed graph that kernels edit in place. A DAG is one with no undirected edge."""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.jit import inlined, inner, kernel


class Pdag(NamedTuple):
    arcs: Bools  # [a, b] alone is a → b; with [b, a] it is a — b
    adjacent: Ints  # row a lists the nodes joined to a, so that sparse graphs cost no n² scans
    degree: Ints
    stack: Ints  # scratch
    marked: Bools  # scratch


def empty_pdag(n: int) -> Pdag:
    return Pdag(
        np.zeros((n, n), np.bool_),
        np.empty((n, n), np.int64),
        np.zeros(n, np.int64),
        np.empty(n, np.int64),
        np.empty(n, np.bool_),
    )


def pdag_from(arcs: Bools) -> Pdag:
    graph = empty_pdag(len(arcs))
    if np.count_nonzero(arcs):
        graph.arcs[:] = arcs
        _list_adjacent(graph)
    return graph


@kernel
def _list_adjacent(graph: Pdag) -> None:
    for a in range(len(graph.degree)):
        for b in range(len(graph.degree)):
            if is_adjacent(graph.arcs, a, b):
                graph.adjacent[a, graph.degree[a]] = b
                graph.degree[a] += 1


@inner
def is_adjacent(arcs: Bools, a: int, b: int) -> bool:
    return arcs[a, b] | arcs[b, a]


@inner
def is_directed(arcs: Bools, a: int, b: int) -> bool:
    return arcs[a, b] > arcs[b, a]


@inner
def is_undirected(arcs: Bools, a: int, b: int) -> bool:
    return arcs[a, b] & arcs[b, a]


@inner
def set_arc(graph: Pdag, a: int, b: int) -> None:
    """Make the connection a → b, whatever it was."""
    if not is_adjacent(graph.arcs, a, b):
        for node, other in ((a, b), (b, a)):
            graph.adjacent[node, graph.degree[node]] = other
            graph.degree[node] += 1
    graph.arcs[a, b] = True
    graph.arcs[b, a] = False


@inner
def disconnect(graph: Pdag, a: int, b: int) -> None:
    for node, other in ((a, b), (b, a)):
        graph.arcs[node, other] = False
        graph.degree[node] -= 1
        for i in range(graph.degree[node]):
            if graph.adjacent[node, i] == other:
                graph.adjacent[node, i] = graph.adjacent[node, graph.degree[node]]


@inner
def copy_into(target: Pdag, source: Pdag) -> None:
    for a in range(len(source.degree)):
        for b in target.adjacent[a, : target.degree[a]]:
            target.arcs[a, b] = False
        target.degree[a] = source.degree[a]
        for i in range(source.degree[a]):
            b = target.adjacent[a, i] = source.adjacent[a, i]
            target.arcs[a, b] = source.arcs[a, b]


@inner
def list_parents(graph: Pdag, child: int, parents: Ints) -> int:
    """Write the child's parents to the front of `parents` and return their number."""
    count = 0
    for other in graph.adjacent[child, : graph.degree[child]]:
        if is_directed(graph.arcs, other, child):
            parents[count] = other
            count += 1
    return count


@inner
def list_column(dag: Bools, child: int, parents: Ints) -> int:
    """`list_parents` for a bare matrix, in ascending order."""
    count = 0
    for parent in range(len(dag)):
        if dag[parent, child]:
            parents[count] = parent
            count += 1
    return count


@inlined
def has_indirect_path(graph: Pdag, start: int, goal: int, blocked: Ints) -> bool:
    """Whether two or more edges lead from start to goal, never against an arrow or through a blocked node."""
    for node in range(len(graph.marked)):
        graph.marked[node] = node == goal
    for node in blocked:
        graph.marked[node] = True
    graph.stack[0] = goal
    waiting = 1
    while waiting:
        waiting -= 1
        node = graph.stack[waiting]
        for earlier in graph.adjacent[node, : graph.degree[node]]:
            if not graph.arcs[earlier, node] or graph.marked[earlier]:
                continue
            if earlier != start:
                graph.marked[earlier] = True
                graph.stack[waiting] = earlier
                waiting += 1
            elif node != goal:
                return True
    return False
