"""A directed acyclic graph (DAG) over named variables, and the orders that put its parents first."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.errors import InputError, check_names
from bnexplore.graphs.equivalence import dag_to_cpdag
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Arc, Knowledge, arc_matrix, find_cycle


@dataclass(frozen=True, eq=False, repr=False)
class Dag:
    variables: Sequence[str]
    matrix: Bools
    knowledge: Knowledge = NO_KNOWLEDGE

    @property
    def arcs(self) -> list[Arc]:
        """[(parent, child), ...], sorted by name."""
        return sorted((self.variables[a], self.variables[b]) for a, b in np.argwhere(self.matrix))

    @cached_property
    def cpdag(self) -> Bools:
        """The equivalence class with the knowledge applied. An unsettled link is set in both directions."""
        return dag_to_cpdag(self.matrix, self._allowed if self.knowledge else None)

    @cached_property
    def known_directions(self) -> Bools:
        """The directed links of `cpdag` that owe their direction to the knowledge rather than to the data."""
        return self.cpdag & ~self.cpdag.T & (dag_to_cpdag(self.matrix) | ~self._allowed).T

    @property
    def links(self) -> pd.DataFrame:
        """One row a link. `direction` says what settles a → b: "data", "knowledge" or nothing ("unsettled")."""
        a, b = np.nonzero(self.matrix)
        source = np.select([self.cpdag[b, a], self.known_directions[a, b]], ["unsettled", "knowledge"], "data")
        names = np.array(self.variables, dtype=object)
        return pd.DataFrame({"a": names[a], "b": names[b], "direction": source})

    @property
    def _allowed(self) -> Bools:
        return self.knowledge.constraints(self.variables, len(self.variables)).allowed

    def __repr__(self) -> str:
        return f"Dag({len(self.variables)} variables, {self.matrix.sum()} arcs)"


def dag_from_arcs(arcs: Iterable[Any], variables: Sequence[str] | None = None) -> Dag:
    """Check a list of (parent, child) pairs. Without `variables`, the DAG is over those that the arcs name."""
    try:
        # Text is wrapped, or a name of two letters would pass for a pair.
        pairs = [(str(a), str(b)) for a, b in ([arc] if isinstance(arc, str) else arc for arc in arcs)]
    except (TypeError, ValueError):
        raise InputError("Give the arcs as a list of (parent, child) pairs.") from None
    named = list(dict.fromkeys(name for pair in pairs for name in pair))
    variables = named if variables is None else variables
    check_names(named, variables)
    if cycle := find_cycle(pairs):
        raise InputError(f"The arcs form a cycle: {cycle}. Remove or reverse one of them.")
    return Dag(variables, arc_matrix(pairs, variables))


def topological_order(dag: Bools, rank: Ints | None = None) -> Ints:
    """Of the nodes whose parents are all placed, the one of lowest `rank` (by default, of lowest number) comes next."""
    keys = list(range(len(dag))) if rank is None else rank.tolist()
    waiting = dag.sum(axis=0).tolist()
    children: list[list[int]] = [[] for _ in keys]
    for parent, child in np.argwhere(dag).tolist():
        children[parent].append(child)
    ready = sorted((keys[node], node) for node, count in enumerate(waiting) if count == 0)
    order = []
    while ready:
        order.append(heapq.heappop(ready)[1])
        for child in children[order[-1]]:
            waiting[child] -= 1
            if waiting[child] == 0:
                heapq.heappush(ready, (keys[child], child))
    return np.array(order, dtype=np.int64)
