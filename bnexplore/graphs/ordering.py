"""Orders of the variables that put parents first."""

import heapq

import numpy as np

from bnexplore.core.arrays import Bools, Ints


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
