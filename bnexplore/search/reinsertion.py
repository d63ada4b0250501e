"""The search over orders for scores without bins, in the manner of BOSS (Andrews et al., 2023) and FLOP.

Such a score lets a variable have many parents, too many sets for `family_pool` to rank. So each variable keeps one set,
and when the variables before it change, it grows and shrinks that set greedily from where it stands. Descents and
restarts are those of `order_search`.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.jit import inlined, inner, kernel
from bnexplore.core.tasks import report
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.scorer import Scorer, estimating
from bnexplore.search.delta_scores import DeltaScores, delta_row, exact_delta, new_delta_scores, run_stoppably
from bnexplore.search.orders import (
    BROKEN_ORDER,
    RESTARTS_BETWEEN_REPORTS,
    Agenda,
    Ordering,
    copy_ordering,
    draw,
    is_parent,
    matrix_of,
    new_agenda,
    new_ordering,
    shuffle_patch,
    swap,
)

_ROWS_A_VARIABLE = 128
_MARGIN = 2  # times the price of one coefficient


class GrowShrink(NamedTuple):
    deltas: DeltaScores
    scorer: Scorer
    constraints: Constraints
    margin: float  # A slide ends once it has lost this much.
    barred: Ints  # two variables that may not be linked, though their delta scores are kept
    wanted: Bools  # [parent, child]: whether the child's present set would gain by that parent, or must have it
    stale: Bools  # the children whose `wanted` is that of an ordering that was given up
    own: Ints  # scratch: sets of parents, padded with n
    other: Ints


class Reinsertion:
    """A search from `start`. It keeps its delta scores, so that asking for the best DAG without a link costs little."""

    def __init__(self, scorer: Scorer, constraints: Constraints, start: Bools, seed: int = 0) -> None:
        n, limit = len(start), constraints.max_parents
        self._best, self._agenda = new_ordering(start, limit), new_agenda(n, seed)
        for child in range(n):
            self._best.parents[child, : start[:, child].sum()] = np.flatnonzero(start[:, child])
        self._context = GrowShrink(
            new_delta_scores(n, _ROWS_A_VARIABLE),
            estimating(scorer, np.inf),
            constraints,
            _MARGIN * math.log(scorer.n_rows) / 2,
            np.full(2, -1),
            np.zeros((n, n), np.bool_),
            np.zeros(n, np.bool_),
            *np.empty((2, limit + 1), np.int64),
        )

    def run(self, restarts: int, most_families: float = np.inf) -> Bools:
        """A DAG at least as good as the start. Restarts end early once so many families have had their delta scores."""
        current = _copied(self._best)
        for done in range(0, restarts + 1, RESTARTS_BETWEEN_REPORTS):
            report(done, restarts, "restarts")
            self._restart(current, self._best, min(RESTARTS_BETWEEN_REPORTS, restarts + 1 - done), most_families)
        return matrix_of(self._best)

    def without(self, a: int, b: int) -> tuple[float, Bools]:
        """After `run`: the score that is lost if a and b may not be linked, and the DAG that a descent then finds."""
        current, found, n = _copied(self._best), _copied(self._best), len(self._best.order)
        found.scores[:], self._context.barred[:] = -np.inf, (a, b)
        near = np.zeros(n + 1, np.bool_)
        near[self._best.parents[[a, b]]] = near[[a, b]] = True
        self._agenda.unsettled[:] = near[:n] | ((current.parents == a) | (current.parents == b)).any(axis=1)
        self._restart(current, found, 1, np.inf)
        return float(self._best.scores.sum() - found.scores.sum()), matrix_of(found)

    def _restart(self, current: Ordering, best: Ordering, count: int, most: float) -> None:
        context = self._context
        run_stoppably(
            context.deltas, context.scorer, _restart, context, current, best, self._agenda, count, float(most)
        )


def _copied(ordering: Ordering) -> Ordering:
    return Ordering._make(array.copy() for array in ordering)


@kernel
def _restart(context: GrowShrink, current: Ordering, best: Ordering, agenda: Agenda, count: int, most: float) -> None:
    n = len(best.order)
    for _ in range(count):
        first, last = 0, n - 1
        if best.scores[0] > -np.inf:
            if context.deltas.scored[0] > most:
                return
            first, last = shuffle_patch(current, agenda)
        for place in range(n):
            child = current.order[place]
            if context.stale[child] or first <= place <= last:
                _update(context, current, agenda, child)
        _descend(context, current, agenda)
        change = 0.0
        for child in range(n):
            change += current.scores[child] - best.scores[child]
        kept = change > -context.scorer.tolerance
        for child in range(n):
            context.stale[child] = not kept and current.scores[child] != best.scores[child]
        source, target = (current, best) if kept else (best, current)
        copy_ordering(target, source)


@inner
def _descend(context: GrowShrink, current: Ordering, agenda: Agenda) -> None:
    n, calm, moves = len(current.order), 0, 0
    node = draw(agenda, n)
    while calm < n and moves < 50 * n:  # A move may gain less than it promised, so circles are not ruled out.
        node, calm = (node + 1) % n, calm + 1
        if agenda.unsettled[node]:
            origin, target = current.position[node], _best_place(context, current, node)
            step = 1 if target > origin else -1
            for place in range(origin, target, step):
                other = current.order[place + step]
                swap(current, node, other)
                earlier, later = (other, node) if step > 0 else (node, other)
                if is_parent(current, later, earlier) or context.wanted[later, earlier]:
                    _update(context, current, agenda, earlier)
                if context.wanted[earlier, later]:
                    _update(context, current, agenda, later)
            agenda.unsettled[node], calm, moves = False, 0, moves + (target != origin)


@inlined
def _best_place(context: GrowShrink, current: Ordering, node: int) -> int:
    """Slides the node to each end, adding up what it and each variable that it passes gain or lose."""
    order, position, own, tolerance = current.order, current.position, context.own, context.scorer.tolerance
    origin = best_place = position[node]
    best_delta = 0.0
    for step, end in ((-1, -1), (1, len(order))):
        position[node] = end
        _load(own, current.parents[node])
        score, row = _grow_shrink(context, node, own, position, origin)
        others = 0.0
        for place in range(origin + step, end, step):
            other = order[place]
            if context.wanted[node, other] if step < 0 else is_parent(current, node, other):
                _load(context.other, current.parents[other])
                others += _grow_shrink(context, other, context.other, position, place)[0] - current.scores[other]
                row = -1
            if row < 0 or (_holds(own, other) if step < 0 else _would_add(context, row, other, node)):
                score, row = _grow_shrink(context, node, own, position, place + (step > 0))
            delta = score - current.scores[node] + others
            if delta > best_delta + tolerance:
                best_delta, best_place = delta, place
            elif delta < -context.margin:
                break
    position[node] = origin
    return best_place


@inner
def _update(context: GrowShrink, current: Ordering, agenda: Agenda, child: int) -> None:
    """Give the child its best parents. If they change, it and its old and new parents are looked at again."""
    n, parents = len(current.order), context.other
    _load(parents, current.parents[child])
    score, row = _grow_shrink(context, child, parents, current.position, current.position[child])
    changed = abs(score - current.scores[child]) > context.scorer.tolerance
    for place in range(current.parents.shape[1]):
        for parent in (parents[place], current.parents[child, place]):
            if changed and parent < n:
                agenda.unsettled[parent] = True
        current.parents[child, place] = parents[place]
    for other in range(n):
        context.wanted[other, child] = _would_add(context, row, other, child)
    current.scores[child] = score
    agenda.unsettled[child] |= changed


@inlined
def _would_add(context: GrowShrink, row: int, parent: int, child: int) -> bool:
    return context.deltas.rows[row, parent] > 0 or context.constraints.required[parent, child]


@inner
def _grow_shrink(context: GrowShrink, child: int, parents: Ints, position: Ints, limit: int) -> tuple[float, int]:
    """Improve `parents` among the variables before `limit`, until no one change helps. Returns its score and row."""
    deltas, scorer, constraints, n = context.deltas, context.scorer, context.constraints, len(position) - 1
    size, broken = 0, 0
    barred = (
        context.barred[1] if child == context.barred[0] else context.barred[0] if child == context.barred[1] else -1
    )
    for place in range(len(parents) - 1):
        parent, parents[place] = parents[place], n
        late = position[parent] >= limit
        if parent < n and parent != barred and (constraints.required[parent, child] or not late):
            parents[size] = parent
            size, broken = size + 1, broken + late
    while True:
        row = delta_row(deltas, scorer, constraints, child, parents[:size])
        entries, best, best_delta = deltas.rows[row], -1, 0.0
        for other in range(n):
            if entries[other] > best_delta + scorer.tolerance and position[other] < limit and other != barred:
                best, best_delta = other, entries[other]
        if best < 0:
            return deltas.local_score[row] - BROKEN_ORDER * broken, row
        if exact_delta(deltas, scorer, row, child, parents[:size], best) <= scorer.tolerance:
            continue
        if _holds(parents, best):
            size -= 1
            for place in range(size):
                parents[place] = parents[size] if parents[place] == best else parents[place]
            parents[size] = n
        else:
            parents[size], size = best, size + 1


@inlined
def _load(parents: Ints, source: Ints) -> None:
    for place in range(len(source)):
        parents[place] = source[place]


@inlined
def _holds(parents: Ints, other: int) -> bool:
    found = False
    for place in range(len(parents) - 1):
        found |= parents[place] == other
    return found
