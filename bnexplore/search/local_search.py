"""Search by adding, deleting or reversing one arc at a time: the engine of hill climbing and tabu search.

A move changes the score by one delta score, or by two for a reversal (Heckerman, Geiger and Chickering, 1995).
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.jit import inlined, inner, kernel
from bnexplore.graphs.knowledge import Constraints
from bnexplore.graphs.pdag import (
    Pdag,
    copy_into,
    disconnect,
    has_indirect_path,
    is_adjacent,
    list_parents,
    pdag_from,
    set_arc,
)
from bnexplore.scores.questions import HOPELESS
from bnexplore.scores.scorer import Scorer, estimating
from bnexplore.search.delta_scores import DeltaScores, delta_row, exact_delta, new_delta_scores, run_stoppably


class Move(NamedTuple):
    """Leaves the pair as parent → child or, if not `linked`, unconnected."""

    delta: float
    parent: int
    child: int
    linked: bool


class Walk(NamedTuple):
    graph: Pdag
    delta: Floats  # [child, other], from adding or removing that parent
    ceiling: Floats  # each child's largest delta score from a new link, so that most children need no look
    recent: Ints  # the connections that the last moves did away with
    parents: Ints  # scratch


def local_search(
    scorer: Scorer, constraints: Constraints, memory: int = 0, patience: int = 0, deltas: DeltaScores | None = None
) -> Bools:
    """The best DAG seen. The last `memory` moves may not be undone, and `patience` moves in a row may fail."""
    start, n = constraints.required, len(constraints.required)
    walk = Walk(pdag_from(start), np.empty((n, n)), np.empty(n), np.full(memory, -1), np.empty(n, np.int64))
    best, deltas = pdag_from(start), deltas or new_delta_scores(n)
    run_stoppably(deltas, scorer, _search, walk, best, deltas, estimating(scorer, np.inf), constraints, patience)
    return best.arcs


@kernel
def _search(
    walk: Walk, best: Pdag, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, patience: int
) -> None:
    tolerance = scorer.tolerance
    for child in range(len(walk.ceiling)):
        _rescore(walk, deltas, scorer, constraints, child)
    below_best, failures, step = 0.0, 0, 0
    while True:
        record = below_best + tolerance
        move = _best_move(walk, record if failures >= patience else -np.inf, record, tolerance)
        if move.child < 0:
            return
        parent, child = move.parent, move.child
        estimated = not scorer.binned or walk.delta[child, parent] < HOPELESS
        if estimated and _revise(walk, deltas, scorer, constraints, move):
            continue
        if len(walk.recent):
            walk.recent[step % len(walk.recent)] = _current_connection(walk.graph.arcs, parent, child)
        if move.linked:
            set_arc(walk.graph, parent, child)
        else:
            disconnect(walk.graph, parent, child)
        for changed in (child, parent):
            _rescore(walk, deltas, scorer, constraints, changed)
        below_best, failures, step = below_best - move.delta, failures + 1, step + 1
        if move.delta > record:
            below_best, failures = 0.0, 0
            copy_into(best, walk.graph)


@inner
def _revise(walk: Walk, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, move: Move) -> bool:
    """Put the move's exact delta scores in place of their estimates, until one differs. Says whether one did."""
    child, other = move.child, move.parent
    for _ in range(2 if walk.graph.arcs[child, other] else 1):
        parents = walk.parents[: list_parents(walk.graph, child, walk.parents)]
        delta = exact_delta(
            deltas, scorer, delta_row(deltas, scorer, constraints, child, parents), child, parents, other
        )
        estimate, walk.delta[child, other] = walk.delta[child, other], delta
        walk.ceiling[child] = max(walk.ceiling[child], delta)
        if abs(delta - estimate) > scorer.tolerance:
            return True
        child, other = other, child
    return False


@inner
def _rescore(walk: Walk, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int) -> None:
    parents = walk.parents[: list_parents(walk.graph, child, walk.parents)]
    row = deltas.rows[delta_row(deltas, scorer, constraints, child, parents)]
    walk.ceiling[child] = -np.inf
    for other in range(len(row)):
        walk.delta[child, other] = row[other]
        if row[other] > walk.ceiling[child] and not is_adjacent(walk.graph.arcs, other, child):
            walk.ceiling[child] = row[other]


@inlined
def _best_move(walk: Walk, floor: float, record: float, tolerance: float) -> Move:
    """The best legal move that gains more than `floor`. Its child is −1 if there is none."""
    graph, best = walk.graph, Move(floor, -1, -1, False)
    for child in range(len(walk.ceiling)):
        if walk.ceiling[child] > best.delta + tolerance:
            for other in range(len(walk.ceiling)):
                delta = walk.delta[child, other]
                if delta > best.delta + tolerance and not is_adjacent(graph.arcs, child, other):
                    best = _prefer(walk, Move(delta, other, child, True), best, record)
        for parent in graph.adjacent[child, : graph.degree[child]]:
            if graph.arcs[parent, child]:
                deletion = Move(walk.delta[child, parent], parent, child, False)
                reversal = Move(deletion.delta + walk.delta[parent, child], child, parent, True)
                for move in (deletion, reversal):
                    if move.delta > best.delta + tolerance:
                        best = _prefer(walk, move, best, record)
    return best


@inlined
def _prefer(walk: Walk, move: Move, best: Move, record: float) -> Move:
    """`move`, unless it closes a cycle or is tabu. A move that sets a record is never tabu."""
    if move.delta <= record:
        connection = _connection(len(walk.ceiling), move.parent, move.child, move.linked)
        for barred in walk.recent:
            if barred == connection:
                return best
    if move.linked and has_indirect_path(walk.graph, move.child, move.parent, walk.parents[:0]):
        return best
    return move


@inner
def _connection(n: int, parent: int, child: int, linked: bool) -> int:
    """A number for one state of one pair."""
    return parent * n + child if linked else (n + min(parent, child)) * n + max(parent, child)


@inner
def _current_connection(arcs: Bools, a: int, b: int) -> int:
    return _connection(len(arcs), b, a, True) if arcs[b, a] else _connection(len(arcs), a, b, arcs[a, b])
