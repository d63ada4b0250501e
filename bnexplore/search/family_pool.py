"""Each variable's promising parent sets, best first, discovered as a search asks for them.

When a parent set is first the best that an order allows, its one-parent changes are scored, and those worth having join
the pool. So the pool grows towards the orders that are visited, and never holds all parent sets.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.jit import inlined, inner
from bnexplore.graphs.knowledge import Constraints
from bnexplore.graphs.pdag import list_column
from bnexplore.scores.scorer import Scorer
from bnexplore.search.delta_scores import DeltaScores, delta_row

_CAPACITY = 2048
_NEAR_MISSES = 8


class Pool(NamedTuple):
    """Entries are [child, rank]. A child's last entry is its required parents, which all the others beat."""

    parents: NDArray[np.int16]  # ascending, padded with n, whose position in an order is −1
    scores: Floats
    explored: Bools
    size: Ints
    wanted: Bools  # [parent, child]: whether some entry has that parent
    explorations: Ints
    entry: Ints  # scratch, like the rest
    changed: Ints
    required: Ints


def new_pool(n: int, max_parents: int) -> Pool:
    return Pool(
        np.empty((n, _CAPACITY, max_parents), np.int16),
        np.empty((n, _CAPACITY)),
        np.empty((n, _CAPACITY), np.bool_),
        np.zeros(n, np.int64),
        np.zeros((n, n), np.bool_),
        np.zeros(1, np.int64),
        *np.empty((3, max_parents + 1), np.int64),
    )


@inner
def add_family_of(
    pool: Pool, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int, dag: Bools
) -> None:
    size = list_column(dag, child, pool.entry)
    row = delta_row(deltas, scorer, constraints, child, pool.entry[:size])
    _add(pool, child, pool.entry[:size], deltas.local_score[row], scorer.tolerance)


@inlined
def best_before(pool: Pool, child: int, position: Ints, limit: int, floor: float) -> int:
    """The rank of the best known parent set that lies before `limit` in the order, or −1 if none beats `floor`."""
    parents, scores = pool.parents[child], pool.scores[child]
    for rank in range(pool.size[child]):
        if scores[rank] <= floor:
            break
        for place in range(parents.shape[1]):
            if position[np.uint64(parents[rank, place])] >= limit:
                break
        else:
            return rank
    return -1


@inner
def explore(pool: Pool, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int, rank: int) -> None:
    """Add the entry's subsets, and the supersets that beat it."""
    n, size = len(pool.size), 0
    pool.explored[child, rank] = True
    pool.explorations[0] += 1
    for parent in pool.parents[child, rank]:
        pool.entry[size] = parent
        size += parent < n
    _add_changes(pool, deltas, scorer, constraints, child, pool.entry[:size])


@inner
def explore_near_misses(pool: Pool, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int) -> None:
    """Two parents may help only together, so those that come closest to helping alone are tried with a second."""
    required = pool.required[: list_column(constraints.required, child, pool.required)]
    below, tolerance = 0.0, scorer.tolerance
    for _ in range(_NEAR_MISSES):
        row = deltas.rows[delta_row(deltas, scorer, constraints, child, required)]
        nearest, best_delta = -1, -np.inf
        for other in range(len(row)):
            if best_delta + tolerance < row[other] < below - tolerance:
                nearest, best_delta = other, row[other]
        if nearest < 0:
            return
        below = best_delta
        _add_changes(pool, deltas, scorer, constraints, child, pool.entry[: _toggle(required, nearest, pool.entry)])


@inner
def _add_changes(
    pool: Pool, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int, parents: Ints
) -> None:
    row, tolerance = delta_row(deltas, scorer, constraints, child, parents), scorer.tolerance
    for other in range(len(pool.size)):
        delta = deltas.rows[row, other]
        if delta > tolerance or (delta > -np.inf and _holds(parents, other)):
            changed = pool.changed[: _toggle(parents, other, pool.changed)]
            _add(pool, child, changed, deltas.local_score[row] + delta, tolerance)


@inner
def _holds(parents: Ints, other: int) -> bool:
    found = False
    for parent in parents:
        found |= parent == other
    return found


@inner
def _toggle(parents: Ints, other: int, changed: Ints) -> int:
    """Write the ascending `parents` with `other` added or removed, and return their number."""
    size, pending = 0, True
    for parent in parents:
        if pending and other < parent:
            changed[size] = other
            size += 1
        pending &= parent < other
        changed[size] = parent
        size += parent != other
    changed[size] = other
    return size + pending


@inner
def _add(pool: Pool, child: int, parents: Ints, score: float, tolerance: float) -> None:
    n, size, scores, entries = len(pool.size), pool.size[child], pool.scores[child], pool.parents[child]
    if size and score <= scores[size - 1] + tolerance:
        return
    rank, high = 0, size
    while rank < high:
        middle = (rank + high) >> 1
        rank, high = (middle + 1, high) if scores[middle] > score + tolerance else (rank, middle)
    while rank < size and scores[rank] >= score - tolerance:
        same = True
        for place in range(entries.shape[1]):
            same &= entries[rank, place] == (parents[place] if place < len(parents) else n)
        if same:
            return
        rank += 1
    if size == len(scores) and rank == size - 1:
        return
    # A full pool drops its worst entry but the required parents.
    end = size if size < len(scores) else size - 2
    _shift_down(scores, rank, end)
    _shift_down(pool.explored[child], rank, end)
    _shift_down(entries, rank, end)
    scores[rank], pool.explored[child, rank], pool.size[child] = score, False, min(size + 1, len(scores))
    for place in range(entries.shape[1]):
        entries[rank, place] = parents[place] if place < len(parents) else n
    for parent in parents:
        pool.wanted[parent, child] = True


@intrinsic
def _shift_down(typing_context: Any, rows: Any, start: Any, end: Any) -> Any:
    """`rows[start + 1 : end + 1] = rows[start:end]`, which Numba would do through a temporary copy."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array = context.make_array(rows)(context, builder, args[0])
        size = builder.extract_value(array.strides, 0)
        source = cgutils.pointer_add(builder, array.data, builder.mul(args[1], size))
        target = cgutils.pointer_add(builder, source, size)
        cgutils.raw_memmove(builder, target, source, builder.sub(args[2], args[1]), size)

    return types.void(rows, types.int64, types.int64), generate
