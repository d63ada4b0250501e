"""Which variables to adjust for, to estimate the total effect of x on y in a known DAG.

A set is valid if it holds no descendant of a variable on a directed path from x to y, other than through x, and blocks
every other path between them (Shpitser, VanderWeele and Robins, 2010). The parents of the variables on those paths are
the valid set of least variance (Henckel, Perković and Maathuis, 2022), and the parents of x are valid too (Pearl).

Sets of variables are masks.
"""

import numpy as np

from bnexplore.core.arrays import Bools


def reached(arcs: Bools, start: Bools | int, barred: Bools | None = None) -> Bools:
    """`start`, and all that it leads to without entering a `barred` variable."""
    found = np.zeros(len(arcs), np.bool_)
    found[start] = True
    fresh = found
    while fresh.any():
        fresh = arcs[fresh].any(axis=0) & ~found
        if barred is not None:
            fresh &= ~barred
        found = found | fresh
    return found


def causal_nodes(dag: Bools, x: int, y: int) -> Bools:
    """Those on a directed path from x to y, with y and without x."""
    on_paths = reached(dag, x) & reached(dag.T, y)
    on_paths[x] = False
    return on_paths


def adjustment_set(dag: Bools, x: int, y: int) -> Bools:
    """The optimal set with x's parents, so that a confounder stays in even if the DAG misses one of its two arcs.

    x must have an arc or a path to y.
    """
    return (dag[:, causal_nodes(dag, x, y)].any(axis=1) | dag[:, x]) & ~reached(dag, x)


def is_valid(dag: Bools, x: int, y: int, adjusted: Bools) -> bool:
    causal = causal_nodes(dag, x, y)
    if adjusted[[x, y]].any() or (adjusted & reached(dag, causal)).any():
        return False
    back_doors, ends = dag.copy(), adjusted.copy()
    back_doors[x, causal], ends[[x, y]] = False, True
    # They are d-separated if the set divides them in the moral graph of their ancestors (Lauritzen et al., 1990).
    ancestral = back_doors & reached(back_doors.T, ends)
    moral = ancestral | ancestral.T | ancestral @ ancestral.T
    return not reached(moral, x, adjusted)[y]


def colliders(dag: Bools, x: int, y: int) -> Bools:
    """The variables off the causal paths at which a path from x meets one from y, or from another cause of y."""
    places, later = np.arange(len(dag)), reached(dag, x)
    causal, from_x = causal_nodes(dag, x, y), reached(dag, x, places == y)
    other_causes = reached(dag.T, y, places == x) & ~later
    from_y = reached(dag, other_causes | (places == y), places == x)
    return from_x & from_y & ~causal & (places != x)
