"""Iterated local search over orders (Teyssier and Koller, 2005; Lee and van Beek, 2017).

Each variable takes its best parents among those before it. A descent moves one variable at a time to its best place.
A restart shuffles one connected patch of the network and descends again, and is kept unless it ends lower.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inlined, inner, kernel
from bnexplore.core.tasks import report
from bnexplore.graphs.dag import topological_order
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.scorer import Scorer, estimating
from bnexplore.search.delta_scores import DeltaScores, new_delta_scores, run_stoppably
from bnexplore.search.family_pool import Pool, add_family_of, best_before, explore, explore_near_misses, new_pool
from bnexplore.search.problem import Problem

_LARGEST_PATCH = 12
_BROKEN_ORDER = 1e11  # The penalty for a variable placed before a parent that it requires.
_RESTARTS_BETWEEN_REPORTS = 8
_MOST_CELL_VISITS = 2e10  # Restarts end early once exploring has read this many cells, in a few seconds.


class Ordering(NamedTuple):
    order: Ints
    position: Ints  # has one more place, −1, for the padding of parent sets
    parents: Ints  # [child, place], padded with n
    scores: Floats


class Context(NamedTuple):
    pool: Pool
    deltas: DeltaScores
    scorer: Scorer
    constraints: Constraints


class Agenda(NamedTuple):
    unsettled: Bools  # the variables that may have a better place
    patch: Ints  # scratch
    draws: Ints  # the state of the random generator


def order_search(problem: Problem, starts: list[Bools], restarts: int) -> Bools:
    """A DAG at least as good as `starts[0]`. The families of the other starts are known from the outset."""
    n, limit = len(problem.names), problem.constraints.max_parents
    context = Context(
        new_pool(n, limit), problem.deltas or new_delta_scores(n), estimating(problem.scorer, 0.0), problem.constraints
    )
    order = topological_order(starts[0])
    best = Ordering(order, np.append(order.argsort(), -1), np.full((n, limit), n), np.full(n, -np.inf))
    current = deepcopy(best)
    agenda = Agenda(np.ones(n, np.bool_), np.empty(n, np.int64), np.array([problem.settings.seed << 31]))
    seeds = np.array([problem.constraints.required, *starts])
    for done in range(0, restarts + 1, _RESTARTS_BETWEEN_REPORTS):
        report(done, restarts, "restarts")
        if context.pool.explorations[0] * n * problem.scorer.formula.cost > _MOST_CELL_VISITS:
            break
        count = min(_RESTARTS_BETWEEN_REPORTS, restarts + 1 - done)
        run_stoppably(context.deltas, problem.scorer, _restart, context, current, best, agenda, seeds, count)
    dag = np.zeros((n + 1, n), np.bool_)
    dag[best.parents, np.arange(n)[:, None]] = True
    return dag[:n]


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
            first, last = _shuffle_patch(current, agenda)
        for place in range(first, last + 1):
            _update(context, current, agenda, current.order[place])
        _descend(context, current, agenda)
        change = 0.0
        for child in range(n):
            change += current.scores[child] - best.scores[child]
        source, target = (current, best) if change > -context.scorer.formula.tolerance else (best, current)
        _copy(target, source)


@inner
def _descend(context: Context, current: Ordering, agenda: Agenda) -> None:
    n, calm = len(current.order), 0
    node = _draw(agenda, n)
    while calm < n:
        node, calm = (node + 1) % n, calm + 1
        if agenda.unsettled[node]:
            origin, target = current.position[node], _best_place(context, current, node)
            step = 1 if target > origin else -1
            for place in range(origin, target, step):
                _swap(current, node, current.order[place + step])
            for place in range(min(origin, target), max(origin, target) + (target != origin)):
                other = current.order[place]
                if other == node or context.pool.wanted[node, other]:
                    _update(context, current, agenda, other)
            agenda.unsettled[node], calm = False, 0


@inlined
def _best_place(context: Context, current: Ordering, node: int) -> int:
    """Slides the node to each end, adding up what it and each variable that it passes gain or lose."""
    pool, order, position, tolerance = context.pool, current.order, current.position, context.scorer.formula.tolerance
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
                if _is_parent(current, node, other):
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
    return pool.scores[child, rank] if rank >= 0 else -_BROKEN_ORDER


@inner
def _update(context: Context, current: Ordering, agenda: Agenda, child: int) -> None:
    """Give the child its best parents. If they change, it and its old and new parents are looked at again."""
    pool, n = context.pool, len(current.order)
    rank = _choose(context, child, current.position, current.position[child], -np.inf)
    score = _score(pool, child, rank)
    changed = abs(score - current.scores[child]) > context.scorer.formula.tolerance
    for place in range(current.parents.shape[1]):
        new = pool.parents[child, rank if rank >= 0 else pool.size[child] - 1, place]
        for parent in (np.int64(new), current.parents[child, place]):
            if changed and parent < n:
                agenda.unsettled[parent] = True
        current.parents[child, place] = new
    current.scores[child] = score
    agenda.unsettled[child] |= changed


@inner
def _shuffle_patch(current: Ordering, agenda: Agenda) -> tuple[int, int]:
    """Shuffle a random connected set of variables among their places, and return the first and last of those."""
    n, patch, size = len(current.order), agenda.patch, 1
    patch[0] = _draw(agenda, n)
    agenda.unsettled[patch[0]] = True
    for _ in range(1 + _draw(agenda, _LARGEST_PATCH - 1)):
        member, start = patch[_draw(agenda, size)], _draw(agenda, n)
        for offset in range(n):
            other = (start + offset) % n
            if not agenda.unsettled[other] and (
                _is_parent(current, other, member) or _is_parent(current, member, other)
            ):
                patch[size], agenda.unsettled[other] = other, True
                size += 1
                break
    first, last = n, 0
    for place in range(size):
        first, last = min(first, current.position[patch[place]]), max(last, current.position[patch[place]])
    for place in range(1, size):
        _swap(current, patch[place], patch[_draw(agenda, place + 1)])
    return first, last


@inner
def _is_parent(current: Ordering, parent: int, child: int) -> bool:
    found = False
    for place in range(current.parents.shape[1]):
        found |= current.parents[child, place] == parent
    return found


@inner
def _swap(current: Ordering, a: int, b: int) -> None:
    current.position[a], current.position[b] = current.position[b], current.position[a]
    current.order[current.position[a]], current.order[current.position[b]] = a, b


@inner
def _copy(target: Ordering, source: Ordering) -> None:
    for node in range(len(source.order)):
        target.order[node], target.position[node] = source.order[node], source.position[node]
        target.scores[node] = source.scores[node]
        for place in range(source.parents.shape[1]):
            target.parents[node, place] = source.parents[node, place]


@inner
def _draw(agenda: Agenda, below: int) -> int:
    agenda.draws[0] += 1
    return scramble(agenda.draws[0]) % below
