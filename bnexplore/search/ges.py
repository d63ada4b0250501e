"""Greedy equivalence search: Chickering (2002), "Optimal structure identification with greedy search".

Both operators are described here by the clique of y's neighbours that become its parents: NA ∪ T for Insert(x, y, T),
and NA − H for Delete(x, y, H). All members of a class have the same largest parent count, so the limit is checked on
y alone. Under knowledge, an operator applies only if the class that it leads to has a member that obeys it.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner, kernel
from bnexplore.graphs.equivalence import complete, extend, impose
from bnexplore.graphs.knowledge import Constraints
from bnexplore.graphs.pdag import (
    Pdag,
    copy_into,
    disconnect,
    empty_pdag,
    has_indirect_path,
    is_adjacent,
    is_undirected,
    list_parents,
    pdag_from,
    set_arc,
)
from bnexplore.scores.scorer import Scorer, estimating
from bnexplore.search.delta_scores import DeltaScores, delta_row, new_delta_scores, run_stoppably
from bnexplore.search.problem import Algorithm, Found, Problem


class Operator(NamedTuple):
    delta: float
    x: int
    y: int
    clique_size: int


class Phase(NamedTuple):
    forward: bool
    constrained: bool
    ceiling: Floats  # each y's largest delta score, valid or not, which holds until its surroundings change
    surroundings: Ints  # a hash of those
    chosen: Ints  # the clique of the best operator so far
    neighbours: Ints  # scratch, like the rest
    picks: Ints
    family: Ints


def ges(problem: Problem) -> Found:
    n, constraints = len(problem.names), problem.constraints
    constrained = bool(np.count_nonzero(constraints.allowed) < n * (n - 1))
    graph, trial, deltas = pdag_from(constraints.required), empty_pdag(n), problem.deltas or new_delta_scores(n)
    complete(graph)
    scorer = estimating(problem.scorer, 0.0)
    for forward in (True, False):
        phase = Phase(forward, constrained, np.full(n, np.inf), *np.zeros((5, n), np.int64))
        run_stoppably(deltas, scorer, _run_phase, phase, graph, trial, deltas, scorer, constraints)
    impose(graph, constraints.allowed)
    extend(graph)
    return Found(graph.arcs)


@kernel
def _run_phase(
    phase: Phase, graph: Pdag, trial: Pdag, deltas: DeltaScores, scorer: Scorer, constraints: Constraints
) -> None:
    tolerance = scorer.tolerance
    while True:
        best = Operator(0.0, -1, -1, 0)
        for y in range(len(phase.ceiling)):
            surroundings = _hash_surroundings(graph, y)
            if surroundings == phase.surroundings[y] and phase.ceiling[y] <= best.delta + tolerance:
                continue
            phase.surroundings[y], phase.ceiling[y] = surroundings, -np.inf
            neighbours = phase.neighbours[: _list_neighbours(graph, y, phase.neighbours)]
            n_parents, size = list_parents(graph, y, phase.family), 0
            while size >= 0:
                for place in range(size):
                    phase.family[n_parents + place] = neighbours[phase.picks[place]]
                row = deltas.rows[delta_row(deltas, scorer, constraints, y, phase.family[: n_parents + size])]
                clique = phase.family[n_parents : n_parents + size]
                best = _best_operator(phase, graph, trial, constraints, y, clique, row, best, tolerance)
                room = constraints.max_parents - n_parents - phase.forward
                size = _next_clique(graph.arcs, neighbours, phase.picks, size, room)
        if best.y < 0:
            return
        _apply(graph, phase.forward, best.x, best.y, phase.chosen[: best.clique_size])


@inner
def _best_operator(
    phase: Phase,
    graph: Pdag,
    trial: Pdag,
    constraints: Constraints,
    y: int,
    clique: Ints,
    row: Floats,
    best: Operator,
    tolerance: float,
) -> Operator:
    """The best of `best` and the valid operators on y with this clique. `row` has the delta score for each x."""
    for x in range(len(row)):
        if row[x] <= 0:
            continue
        if not (_can_insert(graph, x, y, clique) if phase.forward else _can_delete(graph.arcs, x, y, clique)):
            continue
        phase.ceiling[y] = max(phase.ceiling[y], row[x])
        if row[x] <= best.delta + tolerance or (phase.forward and has_indirect_path(graph, y, x, clique)):
            continue
        if phase.constrained:
            copy_into(trial, graph)
            _apply(trial, phase.forward, x, y, clique)
            if constraints.required[y, x] or not impose(trial, constraints.allowed):
                continue
        best = Operator(row[x], x, y, len(clique))
        for place in range(len(clique)):
            phase.chosen[place] = clique[place]
    return best


@inner
def _can_insert(graph: Pdag, x: int, y: int, clique: Ints) -> bool:
    """x is not yet adjacent to y, and the clique holds all of NA: y's neighbours that are adjacent to x."""
    missing = 0
    for other in graph.adjacent[y, : graph.degree[y]]:
        missing += is_undirected(graph.arcs, other, y) and is_adjacent(graph.arcs, other, x)
    for member in clique:
        missing -= is_adjacent(graph.arcs, member, x)
    return missing == 0 and not is_adjacent(graph.arcs, x, y)


@inner
def _can_delete(arcs: Bools, x: int, y: int, clique: Ints) -> bool:
    """x is a parent of y or in the clique, and the rest of the clique lies within NA."""
    present = not arcs[y, x]
    for member in clique:
        present |= member == x
        if member != x and not is_adjacent(arcs, member, x):
            return False
    return present and arcs[x, y]


@inner
def _apply(graph: Pdag, forward: bool, x: int, y: int, clique: Ints) -> None:
    if forward:
        insert(graph, x, y, clique)
    else:
        delete(graph, x, y, clique)
    complete(graph)


@inner
def insert(graph: Pdag, x: int, y: int, clique: Ints) -> None:
    for member in clique:
        if not is_adjacent(graph.arcs, member, x):
            set_arc(graph, member, y)
    set_arc(graph, x, y)


@inner
def delete(graph: Pdag, x: int, y: int, clique: Ints) -> None:
    disconnect(graph, x, y)
    for h in graph.adjacent[y, : graph.degree[y]]:
        released = is_undirected(graph.arcs, h, y) and is_adjacent(graph.arcs, h, x)
        for member in clique:
            released &= member != h
        if released:
            set_arc(graph, y, h)
            if is_undirected(graph.arcs, x, h):
                set_arc(graph, x, h)


@inner
def _list_neighbours(graph: Pdag, y: int, neighbours: Ints) -> int:
    count = 0
    for other in graph.adjacent[y, : graph.degree[y]]:
        if is_undirected(graph.arcs, other, y):
            neighbours[count] = other
            count += 1
    return count


@inner
def _next_clique(arcs: Bools, pool: Ints, picks: Ints, size: int, largest: int) -> int:
    """Step `picks[:size]`, places in `pool`, to the next clique in dictionary order. Its size, or −1 at the end."""
    place = picks[size - 1] + 1 if size else 0
    while True:
        if size < largest and place < len(pool):
            fits = True
            for pick in picks[:size]:
                fits &= is_adjacent(arcs, pool[pick], pool[place])
            if fits:
                picks[size] = place
                return size + 1
            place += 1
        elif size == 0:
            return -1
        else:
            size -= 1
            place = picks[size] + 1


@inner
def _hash_surroundings(graph: Pdag, y: int) -> int:
    """Changes with y's edges and with its neighbours' degrees, which move only one way within a phase."""
    n, key = len(graph.degree), 0
    for other in graph.adjacent[y, : graph.degree[y]]:
        kind = 2 + graph.degree[other] if is_undirected(graph.arcs, other, y) else np.int64(graph.arcs[other, y])
        key ^= scramble(kind * n + other)
    return key


ALGORITHM = Algorithm(
    "GES",
    "Greedy equivalence search adds links, then removes some, without fixing directions too early.",
    ges,
    needs_equivalent_score=True,
)
