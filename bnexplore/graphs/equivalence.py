"""From a DAG to its Markov equivalence class and back.

Two DAGs imply the same conditional independences exactly if they have the same links and the same colliders a → c ← b
with a and b unlinked. The class's CPDAG directs a link only if all its members do so alike.

Meek (1995), "Causal inference and causal explanation with background knowledge", gives the orientation rules. Dor and
Tarsi (1992), "A simple algorithm to construct a consistent extension of a partially oriented graph", give the way back.
"""

from bnexplore.core.arrays import Bools
from bnexplore.core.jit import inner, kernel
from bnexplore.graphs.pdag import Pdag, is_adjacent, is_directed, is_undirected, list_parents, pdag_from


def dag_to_cpdag(dag: Bools, allowed: Bools | None = None) -> Bools:
    """The class of a DAG: an edge stays directed if it points the same way in every member that `allowed` permits."""
    graph = pdag_from(dag)
    complete(graph)
    if allowed is not None:
        impose(graph, allowed)
    return graph.arcs


def cpdag_to_dag(cpdag: Bools, allowed: Bools | None = None) -> Bools | None:
    """One member of the class that uses only allowed arcs, or None if there is none."""
    graph = pdag_from(cpdag)
    possible = (allowed is None or impose(graph, allowed)) and extend(graph)
    return graph.arcs if possible else None


@kernel
def complete(graph: Pdag) -> None:
    """Turn a DAG, or a PDAG that has an extension, into the CPDAG of its class."""
    for child in range(len(graph.degree)):
        parents = graph.stack[: list_parents(graph, child, graph.stack)]
        for parent in parents:
            in_collider = False
            for other in parents:
                in_collider |= other != parent and not is_adjacent(graph.arcs, parent, other)
            graph.arcs[child, parent] = not in_collider
    apply_meek_rules(graph)


@kernel
def impose(graph: Pdag, allowed: Bools) -> bool:
    """Narrow a CPDAG to the members that use only allowed arcs. False if there is none.

    Edges are directed one at a time, with Meek's rules in between, so a clash shows as a forbidden compelled arc.
    """
    for a in range(len(graph.degree)):
        for b in graph.adjacent[a, : graph.degree[a]]:
            if graph.arcs[a, b] and not allowed[a, b]:
                if not (graph.arcs[b, a] and allowed[b, a]):
                    return False
                graph.arcs[a, b] = False
                apply_meek_rules(graph)
    return True


@kernel
def extend(graph: Pdag) -> bool:
    """Direct every edge with no new collider or cycle, earlier nodes first. False if that can't be done."""
    removed = graph.marked
    remaining = len(removed)
    for node in range(remaining):
        removed[node] = False
    while remaining:
        before = remaining
        for node in range(len(removed) - 1, -1, -1):
            if not removed[node] and _can_be_last(graph, node, removed):
                for other in graph.adjacent[node, : graph.degree[node]]:
                    graph.arcs[node, other] &= removed[other]
                removed[node] = True
                remaining -= 1
        if remaining == before:
            return False
    return True


@inner
def apply_meek_rules(graph: Pdag) -> None:
    changed = True
    while changed:
        changed = False
        for a in range(len(graph.degree)):
            for b in graph.adjacent[a, : graph.degree[a]]:
                if is_undirected(graph.arcs, a, b) and is_compelled(graph, a, b):
                    graph.arcs[b, a] = False
                    changed = True


@inner
def is_compelled(graph: Pdag, a: int, b: int) -> bool:
    """Whether one of Meek's four rules turns a — b into a → b."""
    arcs, around = graph.arcs, graph.adjacent[a, : graph.degree[a]]
    for c in around:
        if is_directed(arcs, c, a) and not is_adjacent(arcs, c, b):
            return True
        if not is_directed(arcs, c, b):
            continue
        if is_directed(arcs, a, c):
            return True
        for d in around:
            if d in (b, c) or not is_undirected(arcs, a, d):
                continue
            if is_undirected(arcs, a, c) and is_directed(arcs, d, b) and not is_adjacent(arcs, c, d):
                return True
            if is_directed(arcs, d, c) and not is_adjacent(arcs, d, b):
                return True
    return False


@inner
def _can_be_last(graph: Pdag, node: int, removed: Bools) -> bool:
    around = graph.adjacent[node, : graph.degree[node]]
    for other in around:
        if removed[other] or not graph.arcs[node, other]:
            continue
        if not graph.arcs[other, node]:
            return False
        for third in around:
            if third != other and not removed[third] and not is_adjacent(graph.arcs, other, third):
                return False
    return True
