"""Iterated local search over orders (Teyssier and Koller, 2005; Lee and van Beek, 2017).

Each variable takes its best parents among those before it. A descent moves one variable at a time to its best place.
A restart shuffles one connected patch of the network and descends again, and is kept unless it ends lower.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.jit import inlined, inner, kernel
from bnexplore.core.tasks import report
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.scorer import Scorer, estimating
from bnexplore.search.delta_scores import DeltaScores, new_delta_scores, run_stoppably
from bnexplore.search.family_pool import Pool, add_family_of, best_before, explore, explore_near_misses, new_pool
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
from bnexplore.search.problem import Problem

_MOST_CELL_VISITS = 2e10  # Restarts end early once exploring has read this many cells, in a few seconds.


class Context(NamedTuple):
    pool: Pool
    deltas: DeltaScores
    scorer: Scorer
    constraints: Constraints


def order_search(problem: Problem, starts: list[Bools], restarts: int) -> Bools:
    """A DAG at least as good as `starts[0]`. The families of the other starts are known from the outset."""
    n, limit = len(problem.names), problem.constraints.max_parents
    deltas = problem.deltas or new_delta_scores(n)
    context = Context(new_pool(n, limit), deltas, estimating(problem.scorer, 0.0), problem.constraints)
    best, agenda = new_ordering(starts[0], limit), new_agenda(n, problem.settings.seed)
    current = deepcopy(best)
    seeds = np.array([problem.constraints.required, *starts])
    for done in range(0, restarts + 1, RESTARTS_BETWEEN_REPORTS):
        report(done, restarts, "restarts")
        if context.pool.explorations[0] * n * problem.scorer.n_rows > _MOST_CELL_VISITS:
            break
        count = min(RESTARTS_BETWEEN_REPORTS, restarts + 1 - done)
        run_stoppably(context.deltas, problem.scorer, _restart, context, current, best, agenda, seeds, count)
    return matrix_of(best)


@kernel
def _restart(context: Context, current: Ordering, best: Ordering, agenda: Agenda, seeds: Bools, count: int) -> None:
    n = len(best.order)
    for _ in range(count):
        if context.pool.size[0] == 0:
            for dag in seeds:
                for child in range(n):
                    add_family_of(context.pool, context.deltas, context.scorer, context.constraints, child, dag)
            for child in range(n):
                explore_near_misses(context.pool, context.deltas, context.scorer, context.constraints, child)
            first, last = 0, n - 1
        else:
            first, last = shuffle_patch(current, agenda)
        for place in range(first, last + 1):
            _update(context, current, agenda, current.order[place])
        _descend(context, current, agenda)
        change = 0.0
        for child in range(n):
            change += current.scores[child] - best.scores[child]
        source, target = (current, best) if change > -context.scorer.tolerance else (best, current)
        copy_ordering(target, source)


@inner
def _descend(context: Context, current: Ordering, agenda: Agenda) -> None:
    n, calm = len(current.order), 0
    node = draw(agenda, n)
    while calm < n:
        node, calm = (node + 1) % n, calm + 1
        if agenda.unsettled[node]:
            origin, target = current.position[node], _best_place(context, current, node)
            step = 1 if target > origin else -1
            for place in range(origin, target, step):
                swap(current, node, current.order[place + step])
            for place in range(min(origin, target), max(origin, target) + (target != origin)):
                other = current.order[place]
                if other == node or context.pool.wanted[node, other]:
                    _update(context, current, agenda, other)
            agenda.unsettled[node], calm = False, 0


@inlined
def _best_place(context: Context, current: Ordering, node: int) -> int:
    """Slides the node to each end, adding up what it and each variable that it passes gain or lose."""
    pool, order, position, tolerance = context.pool, current.order, current.position, context.scorer.tolerance
    origin = best_place = position[node]
    best_delta = 0.0
    for step, end in ((-1, -1), (1, len(order))):
        position[node] = end
        own, others, latest = current.scores[node], 0.0, origin
        for place in range(origin + step, end, step):
            other = order[place]
            if step < 0:
                if place <= latest:
                    rank = _choose(context, node, position, place, -np.inf)
                    own, latest = _score(pool, node, rank), -1
                    for parent in pool.parents[node, max(rank, 0)]:
                        latest = max(latest, position[parent] if rank >= 0 else -1)
                if pool.wanted[node, other]:
                    rank = _choose(context, other, position, place, current.scores[other] + tolerance)
                    others += max(_score(pool, other, rank) - current.scores[other], 0.0)
            else:
                if pool.wanted[other, node]:
                    own = max(own, _score(pool, node, _choose(context, node, position, place + 1, own + tolerance)))
                if is_parent(current, node, other):
                    rank = _choose(context, other, position, place, -np.inf)
                    others += _score(pool, other, rank) - current.scores[other]
            delta = own - current.scores[node] + others
            if delta > best_delta + tolerance:
                best_delta, best_place = delta, place
    position[node] = origin
    return best_place


@inlined
def _choose(context: Context, child: int, position: Ints, limit: int, floor: float) -> int:
    """Like `best_before`, but only once no single change of the answer improves it."""
    while True:
        rank = best_before(context.pool, child, position, limit, floor)
        if rank < 0 or context.pool.explored[child, rank]:
            return rank
        explore(context.pool, context.deltas, context.scorer, context.constraints, child, rank)


@inlined
def _score(pool: Pool, child: int, rank: int) -> float:
    return pool.scores[child, rank] if rank >= 0 else -BROKEN_ORDER


@inner
def _update(context: Context, current: Ordering, agenda: Agenda, child: int) -> None:
    """Give the child its best parents. If they change, it and its old and new parents are looked at again."""
    pool, n = context.pool, len(current.order)
    rank = _choose(context, child, current.position, current.position[child], -np.inf)
    score = _score(pool, child, rank)
    changed = abs(score - current.scores[child]) > context.scorer.tolerance
    for place in range(current.parents.shape[1]):
        new = pool.parents[child, rank if rank >= 0 else pool.size[child] - 1, place]
        for parent in (np.int64(new), current.parents[child, place]):
            if changed and parent < n:
                agenda.unsettled[parent] = True
        current.parents[child, place] = new
    current.scores[child] = score
    agenda.unsettled[child] |= changed
